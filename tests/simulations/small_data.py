"""Small simulated data sets on a circle, and of 3D views with no roll."""

from dataclasses import replace

import numpy as np

from benchmarks import planted
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.files.tables import write_table
from viewchain.models import positions, views_at
from viewchain.models.rotations import azimuth_elevation


def on_a_circle(folder, *, period=360):
    """Chains that drift to three angles, each of which has a word."""
    rng = np.random.default_rng(0)
    memory, trials = [], []
    for chain in range(60):
        angle = rng.uniform(0, period)
        memory.append({"chain": chain, "iteration": 0, "angle": angle})
        for iteration in range(1, 9):
            who = {"participant": f"p{rng.integers(30)}"}
            pull = -0.04 * np.sin(6 * np.pi * angle / period)
            response = (angle + period * (pull + rng.normal(0, 0.015))) % period
            status = "rejected" if chain % 9 == 0 else "accepted"
            trials.append(
                {"stimulus_angle": angle, "response_angle": response, "status": status, **who}
            )
            memory.append({"chain": chain, "iteration": iteration, "angle": response, **who})
            angle = response
    naming = [
        {"view": view, "angle": view * period / 60, "word": f"word {round(heard / 20) % 3}"}
        for view in range(60)
        for heard in rng.normal(view, 3, 8)
    ]
    canonical = [{"angle": angle % period} for angle in rng.normal(0, period / 20, 30)]
    tables = {"memory": memory, "trials": trials, "naming": naming, "canonical": canonical}
    for name, rows in tables.items():
        rows = [row | {"object": "line", "provenance": "simulated"} for row in rows]
        write_table(folder / f"{name}.csv", list(rows[-1]), rows)
    return read_dataset(folder, period=period)


def of_3d_views(*, with_roll):
    rng = np.random.default_rng(0)
    memory = planted.chains(planted.toward_positions(planted.AXES), rng, 60, 6)
    if not with_roll:
        memory = replace(memory, views=views_at(*azimuth_elevation(positions(memory.views))))
    naming = planted.names(planted.AXES, rng, views=200)
    return planted.dataset(memory, naming, planted.typical_views(planted.AXES, rng, 20))
