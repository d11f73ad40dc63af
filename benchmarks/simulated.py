"""Simulated data sets, made by the bots without a server."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from viewchain.experiments.files.tables import write_table
from viewchain.experiments.tasks import Json, Task
from viewchain.experiments.tasks.bot import Bot


def write_dataset(folder: Path, seed: int, tasks: Mapping[str, Sequence[Task]]) -> Path:
    """Run every chain of each object's tasks to its end. All list the same kinds, in one order."""
    rng = np.random.default_rng(seed)
    bots = [Bot.draw(rng) for _ in range(100)]
    folder.mkdir(parents=True, exist_ok=True)
    for index, kind in enumerate(next(iter(tasks.values()))):
        rows = [
            row | {"object": name, "provenance": "simulated"}
            for name, own in tasks.items()
            for row in _rows(own[index], bots, rng)
        ]
        write_table(
            folder / f"{kind.name}.csv",
            ("object", *kind.table_columns(), "participant", "provenance"),
            rows,
        )
    return folder


def _rows(task: Task, bots: list[Bot], rng: np.random.Generator) -> list[Json]:
    rows = []
    for chain, seed in enumerate(task.seeds(rng)):
        nodes, givers = [seed], [""]
        while len(nodes) <= task.chain_length:
            stimulus, who = task.stimulus(nodes[-1], rng), int(rng.integers(len(bots)))
            if payload := task.judge(stimulus, task.simulate(bots[who], stimulus)).payload:
                nodes.append(payload)
                givers.append(f"bot {who}")
        for at in range(task.first_row, len(nodes)):
            rows += [row | {"participant": givers[at]} for row in task.rows(chain, at, nodes[at])]
    return rows
