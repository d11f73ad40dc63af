"""The chains of serial reproduction, from memory.csv."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewchain.experiments.dataset.columns import (
    check_chain_limit,
    combined,
    count_known,
    first_of_kind,
    id_numbers,
    read_steps,
    required_ids,
    responses_by_person,
)
from viewchain.experiments.dataset.conditions import Label, by_condition
from viewchain.experiments.dataset.views import ViewReader
from viewchain.models.arrays import Floats
from viewchain.models.resampling import Nodes


@dataclass(frozen=True)
class MemoryData:
    """One object's chains, a row a node."""

    nodes: Nodes
    views: Floats  # (nodes, 4), or on a circle (nodes, 1)
    provenance: frozenset[str]
    by_person: dict[str, int] = field(default_factory=dict)  # how many responses each gave

    @property
    def participants(self) -> int | None:
        return count_known(self.nodes.participants[self.nodes.iterations > 0])


def read_memory(path: Path, reader: ViewReader) -> Iterator[tuple[Label, MemoryData]]:
    """Yield the chains of each object in each condition."""
    optional = ("participant", "provenance", "condition")
    table = reader.table(path, ("object", "chain", "iteration"), optional)
    views = reader.views(table)
    iterations = read_steps(table, "iteration")
    chains = required_ids(table, "chain")
    people = id_numbers(table)
    for (name, condition), rows in by_condition(table):
        check_chain_limit(table, chains[rows], f"chains of {name}")
        first = first_of_kind(rows, combined(chains[rows], iterations[rows]))
        for at in np.flatnonzero(first != rows):
            row = rows[at]
            table.fail(
                row,
                f"chain {table.cells['chain'][row]} of {name} has iteration {iterations[row]:g} "
                f"on line {table.lines[first[at]]} too; keep only the response that was passed on",
            )
        numbered = np.unique(chains[rows], return_inverse=True)[1]
        memory = MemoryData(
            Nodes(numbered, iterations[rows], people[rows]),
            views[rows],
            provenance=table.stated("provenance", rows),
            by_person=responses_by_person(table, rows[iterations[rows] > 0]),
        )
        yield (name, condition), memory
