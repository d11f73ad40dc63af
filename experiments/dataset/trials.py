"""Every answered memory trial, passed on or not, from trials.csv."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from experiments.dataset.columns import by_object, id_numbers
from experiments.dataset.tables import MISSING, Table
from experiments.dataset.views import ViewReader
from models.arrays import Floats, Ints
from models.errors import InputError

_PREFIXES = ("stimulus_", "response_")
_OPTIONAL = ("participant", "chain", "task", "kind", "status", "excluded")
# Each keyword of the codebook, and whether such a trial counts.
_KINDS = {"chain": True, "filler": True, "practice": False}
_STATUSES = {
    "accepted": True,
    "rejected": True,
    "expired": False,
    "interrupted": False,
    "late": False,
    "live": False,
}


@dataclass(frozen=True)
class Trials:
    """One object's answered memory trials. A participant or chain of −1 is unknown."""

    stimuli: Floats  # views, one a row
    responses: Floats
    participants: Ints
    chains: Ints
    provenance: frozenset[str]
    conditions: frozenset[str] = frozenset()
    # Which trials were judged against a margin to enter a chain, and which of those failed.
    judged: np.ndarray | None = None
    rejected: np.ndarray | None = None


def read_trials(path: Path, reader: ViewReader) -> Iterator[tuple[str, Trials]]:
    """Read each object's trials, without practice, interrupted trials or excluded people."""
    table = reader.table(path, ["object"], [*_OPTIONAL, "provenance", "condition"], _PREFIXES)
    answered = np.ones(len(table.lines), bool)
    for prefix in _PREFIXES:  # A stimulus is erased if the person who gave it withdraws.
        answered &= ~reader.is_empty(table, prefix)
    table = table.only(answered)
    table = table.only(_of_memory(table))
    counted = _counted(table, "kind", _KINDS) & _counted(table, "status", _STATUSES)
    table = table.only(counted & ~table.switches("excluded"))

    stimuli, responses = (reader.views(table, prefix) for prefix in _PREFIXES)
    people = id_numbers(table)
    chains = id_numbers(table, "chain")
    status = _keywords(table, "status")
    judged = (status != "") & (_keywords(table, "kind") != "filler")
    for name, rows in by_object(table):
        yield (
            name,
            Trials(
                stimuli=stimuli[rows],
                responses=responses[rows],
                participants=people[rows],
                chains=chains[rows],
                provenance=table.stated("provenance", rows),
                conditions=table.stated("condition", rows),
                judged=judged[rows],
                rejected=(judged & (status == "rejected"))[rows],
            ),
        )


def _of_memory(table: Table) -> np.ndarray:
    """Find the memory task's rows. A table of one task is taken to be of memory, by any name."""
    tasks = _keywords(table, "task")
    names = sorted(set(tasks.tolist()))
    if "memory" in names:
        return tasks == "memory"
    if len(names) > 1:
        raise InputError(
            f"{table.path} has trials of several tasks ({', '.join(names)[:200]}); call the one to "
            "be fitted memory, or remove the task column to pool them"
        )
    return np.ones(len(tasks), bool)


def _counted(table: Table, column: str, meanings: dict[str, bool]) -> np.ndarray:
    """Find the rows whose keyword counts. An unknown one could mean either, so it is refused."""
    keywords = _keywords(table, column)
    for row in np.flatnonzero(~np.isin(keywords, ["", *meanings])):
        table.fail(
            row,
            f"{column} is {table.cells[column][row]!r}; give one of {', '.join(meanings)}, or "
            "remove the column so that every row counts",
        )
    return ~np.isin(keywords, [word for word, counts in meanings.items() if not counts])


def _keywords(table: Table, column: str) -> np.ndarray:
    """Return an optional column in lower case, with "" for a missing value."""
    cells = np.strings.lower(np.array(table.cells.get(column, [""] * len(table.lines)), str))
    return np.where(np.isin(cells, MISSING), "", cells)
