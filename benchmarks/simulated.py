"""Simulated data sets, made by the bots without a server."""

from pathlib import Path

import numpy as np

from experiments.bots import Bot
from experiments.dataset.tables import write_table
from experiments.tasks import Json, Memory, Naming, Task


def write_dataset(folder: Path, seed: int, tasks: dict[str, tuple[Memory, Naming]]) -> Path:
    """Run every chain of each object's two tasks to its end."""
    rng = np.random.default_rng(seed)
    bots = [Bot.draw(rng) for _ in range(100)]
    folder.mkdir(parents=True, exist_ok=True)
    kinds: list[type[Task]] = [Memory, Naming]
    for index, kind in enumerate(kinds):
        rows = [
            row | {"object": name, "provenance": "simulated"}
            for name, pair in tasks.items()
            for row in _rows(pair[index], bots, rng)
        ]
        write_table(folder / f"{kind.name}.csv", ("object", *kind.columns, "provenance"), rows)
    return folder


def _rows(task: Task, bots: list[Bot], rng: np.random.Generator) -> list[Json]:
    rows = []
    for chain, seed in enumerate(task.seeds(rng)):
        nodes = [seed]
        while len(nodes) <= task.chain_length:
            stimulus = task.stimulus(nodes[-1], rng)
            response = task.simulate(bots[int(rng.integers(len(bots)))], stimulus)
            if payload := task.judge(stimulus, response).payload:
                nodes.append(payload)
        rows += [
            r for at in range(task.first_row, len(nodes)) for r in task.rows(chain, at, nodes[at])
        ]
    return rows
