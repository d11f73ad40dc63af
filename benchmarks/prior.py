"""Whether the prior that is estimated from steps is that of exact Bayesian observers.

Run it as ``python -m benchmarks.prior [--sets N] [--seed S]``.
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks import planted
from benchmarks.bayesian import Observers, on_faces
from viewchain.app.cli.common import print_table, track
from viewchain.models import Circle
from viewchain.models.resampling import Estimate
from viewchain.simulations.views import AnalysisOptions, analyze_views
from viewchain.simulations.workers import Workers

_FRONT = on_faces(0.7)
_QUARTERS = Circle().lattice(4)
CASES = {
    "70% on the front": (_FRONT, 500),
    "... 100 chains": (_FRONT, 100),
    "... a sharper prior (SD 10°)": (replace(_FRONT, prior_sd_deg=10), 500),
    "... a broader prior (SD 25°)": (replace(_FRONT, prior_sd_deg=25), 500),
    "... precise people (SD 5°)": (replace(_FRONT, people=planted.People(noise_deg=5)), 500),
    "... imprecise people (SD 14°)": (replace(_FRONT, people=planted.People(noise_deg=14)), 500),
    "... both sharp and imprecise": (
        replace(_FRONT, prior_sd_deg=8, people=planted.People(noise_deg=12)),
        500,
    ),
    "Equal faces": (on_faces(1 / 6), 500),
    "A circle, 70% on one of four": (
        Observers(_QUARTERS, np.array([7, 1, 1, 1]), space=Circle()),
        500,
    ),
}


@dataclass(frozen=True)
class Recovery:
    """The first of each list is the mode around the observers' first centre."""

    truths: list[float]  # the prior's mass in each mode's region
    estimates: list[Estimate]
    late_share: float
    mixed: bool
    observer_fits: bool


def recover(observers: Observers, chains: int, seed: int) -> Recovery:
    data = observers.data(np.random.default_rng(seed), chains)
    options = AnalysisOptions(modes=len(observers.centres), bootstrap=100, rotations=100)
    found = analyze_views(data, options, workers=Workers(1)).objects["object"]
    assert found.landmarks and found.prior and found.mixing
    points = observers.space.lattice(20_000)
    truths = np.bincount(found.landmarks.mode_of(points), observers.prior(points))
    first = found.landmarks.mode_of(observers.centres[:1])[0]
    order = np.roll(np.arange(len(truths)), -first)
    return Recovery(
        truths=truths[order].tolist(),
        estimates=[found.prior.weights[number] for number in order],
        late_share=found.landmarks.modes[first].weight,
        mixed=found.mixing.mixed,
        observer_fits=found.prior.prior.observer_fits,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=40, help="for each row")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.sets)
    rows = []
    for name, case in CASES.items():
        found = Workers(track=track).map(partial(recover, *case), seeds, name, pure_python=True)
        covered = np.array(
            [list(map(Estimate.covers, each.estimates, each.truths)) for each in found]
        )
        firsts = [
            (each.truths[0], each.late_share, *vars(each.estimates[0]).values()) for each in found
        ]
        truth, late, value, low, high = (f"{mean:.0%}" for mean in np.mean(firsts, axis=0))
        shares = (
            covered[:, 0].mean(),
            covered.mean(),
            *np.mean([(each.mixed, each.observer_fits) for each in found], axis=0),
        )
        rows.append(
            (name, truth, late, f"{value} ({low} to {high})", *(f"{s:.0%}" for s in shares))
        )
    header = (
        "Observers",
        "Truth",
        "Late share",
        "Estimate",
        "Covered",
        "All modes covered",
        "Mixed",
        "Observer fits",
    )
    print_table(header, rows)


if __name__ == "__main__":
    main()
