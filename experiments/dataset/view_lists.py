"""Lists of views: those chosen as most typical, or those that make up a source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewchain.experiments.dataset.answers import ANSWER_COLUMNS, read_counts
from viewchain.experiments.dataset.columns import (
    combined,
    count_known,
    id_numbers,
    responses_by_person,
)
from viewchain.experiments.dataset.conditions import Label, by_condition, condition_numbers
from viewchain.experiments.dataset.limits import MAX_CHAINS
from viewchain.experiments.dataset.pasted import refuse_pasted_rows
from viewchain.experiments.dataset.views import ViewReader
from viewchain.models.arrays import Floats


@dataclass(frozen=True)
class ViewList:
    """Views of one object that were chosen, or counted."""

    views: Floats
    provenance: frozenset[str]
    participants: int | None = None
    weights: Floats | None = None
    by_person: dict[str, int] = field(default_factory=dict)  # how many views each chose


def read_canonical(path: Path, reader: ViewReader) -> Iterator[tuple[Label, ViewList]]:
    """Yield the chosen views by object and condition. A row with a ``count`` is so many choices."""
    table = reader.table(path, ["object"], (*ANSWER_COLUMNS, "condition"))
    views = reader.views(table)
    people = id_numbers(table)
    counts = read_counts(table)
    for row in np.flatnonzero((counts % 1 > 0) | (counts > MAX_CHAINS)):
        table.fail(row, f"count is {counts[row]:g}, not a whole number up to {MAX_CHAINS:,}")
    refuse_pasted_rows(table, combined(table.labels("object")[1], condition_numbers(table)))
    for label, listed in by_condition(table):
        rows = np.repeat(listed, counts[listed].astype(int))
        if len(rows):
            chosen = ViewList(
                views[rows],
                provenance=table.stated("provenance", rows),
                participants=count_known(people[rows]),
                by_person=responses_by_person(table, rows),
            )
            yield label, chosen


def read_weighted_views(path: Path, reader: ViewReader) -> Iterator[tuple[str, ViewList]]:
    """Yield each object's name and views, from a table that may give each a ``weight``."""
    table = reader.table(path, ["object"], ["weight", "participant", "provenance", "condition"])
    views = reader.views(table)
    people = id_numbers(table)
    weights = table.amounts("weight") if "weight" in table.cells else np.ones(len(views))
    seen = set()
    for (name, _), rows in by_condition(table):
        if name in seen:
            table.fail(
                rows[0],
                f"{name} has several conditions, but one source serves them all; keep one, or "
                "remove the column to pool them",
            )
        seen.add(name)
        if not weights[rows].any():
            table.fail(rows[0], f"every weight of {name} is 0")
        provenance = table.stated("provenance", rows)
        yield name, ViewList(views[rows], provenance, count_known(people[rows]), weights[rows])
