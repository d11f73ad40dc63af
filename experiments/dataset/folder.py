"""Reading and checking a data set folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from experiments.dataset.files import file_hash, file_name
from experiments.dataset.names import choose, fold
from experiments.dataset.tables import MISSING, Table
from experiments.dataset.views import read_view_table
from models.arrays import Floats, Ints
from models.errors import InputError
from models.resampling import Nodes
from models.rotations import angle_between

FORMAT = 1
MAX_ITERATION = 500
_SAME_VIEW_DEG = 3
_WHO = ("participant", "provenance")

T = TypeVar("T")


@dataclass(frozen=True)
class MemoryData:
    """One object's chains, a row a node."""

    nodes: Nodes
    views: Floats  # (nodes, 4)
    provenance: frozenset[str]
    conditions: frozenset[str] = frozenset()  # "matching" marks the control

    @property
    def participants(self) -> int | None:
        return _count(self.nodes.participants[self.nodes.iterations > 0])


@dataclass(frozen=True)
class NamingData:
    """How often each word was chosen for each of one object's views."""

    views: Floats  # (views, 4)
    words: list[str]
    counts: Floats  # (views, words)
    provenance: frozenset[str]
    participants: int | None = None


@dataclass(frozen=True)
class ViewList:
    """Views of one object that were chosen, or counted."""

    views: Floats  # (views, 4)
    provenance: frozenset[str]
    participants: int | None = None
    weights: Floats | None = None


@dataclass(frozen=True)
class DataSet:
    """Each table by object. One that is missing is empty."""

    folder: Path
    memory: dict[str, MemoryData]
    naming: dict[str, NamingData]
    canonical: dict[str, ViewList]
    hashes: dict[str, str]  # SHA-256 of each file read
    convention: str | None = None  # of the views in its tables

    def lacks(self, table: str, name: str) -> str:
        """Why a table has nothing on an object."""
        if getattr(self, table):
            return f"{name} has no rows in {table}.csv"
        return f"{table}.csv is missing or empty"

    def objects(self, wanted: Sequence[str] = ()) -> list[str]:
        """The names of these objects as the data spell them, or of all."""
        known = {*self.memory, *self.naming, *self.canonical}
        return sorted({choose(name, known, f"object in {self.folder}") for name in wanted} or known)


def mesh_path(folder: Path, name: str) -> Path:
    """Where a data set or a study keeps an object's mesh."""
    return folder / "objects" / f"{file_name(name)}.ply"


def read_dataset(
    folder: Path | str, naming_file: Path | None = None, convention: str | None = None
) -> DataSet:
    """Read those of ``memory.csv``, ``naming.csv`` and ``canonical.csv`` that a folder has.

    ``naming_file`` is read in place of its ``naming.csv``. ``convention`` is one of
    `views.CONVENTIONS`, for tables without our quaternions.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the one with memory.csv and naming.csv")
    spellings: dict[str, str] = {}
    hashes = {}

    def read(
        file: str, reader: Callable[[Path, str | None], Iterator[tuple[str, T]]]
    ) -> dict[str, T]:
        if not (path := (file == "naming.csv" and naming_file) or find_table(folder, file)):
            return {}
        found = {
            spellings.setdefault(fold(name), name): rows for name, rows in reader(path, convention)
        }
        hashes[path.name] = file_hash(path)
        return found

    memory, naming = read("memory.csv", _read_memory), read("naming.csv", _read_naming)
    return DataSet(
        folder, memory, naming, read("canonical.csv", read_view_lists), hashes, convention
    )


def find_table(folder: Path, file: str) -> Path | None:
    """Whatever the case of its name, or a table would be left out on some systems only."""
    return max((path for path in folder.iterdir() if path.name.casefold() == file), default=None)


def read_view_lists(
    path: Path, convention: str | None, weighted: bool = False
) -> Iterator[tuple[str, ViewList]]:
    """A table of ``object`` and a view. If ``weighted``, it may have a ``weight``."""
    table, views = read_view_table(path, ["object"], [*_WHO, *["weight"] * weighted], convention)
    people = _people(table)
    weights = table.numbers("weight") if "weight" in table.cells else np.ones(len(views))
    for row in np.flatnonzero(weights < 0):
        table.fail(row, "weight is negative")
    for name, rows in by_object(table):
        if not weights[rows].any():
            table.fail(rows[0], f"every weight of {name} is 0")
        provenance = table.stated("provenance", rows)
        yield name, ViewList(views[rows], provenance, _count(people[rows]), weights[rows])


def _read_memory(path: Path, convention: str | None) -> Iterator[tuple[str, MemoryData]]:
    table, views = read_view_table(
        path, ("object", "chain", "iteration"), [*_WHO, "condition"], convention
    )
    iterations = read_steps(table, "iteration")
    chains, people = np.unique(table.text("chain"), return_inverse=True)[1], _people(table)
    for name, rows in by_object(table):
        first = _first_of_kind(rows, chains[rows] * (MAX_ITERATION + 1) + iterations[rows])
        for at in np.flatnonzero(first != rows):
            row = rows[at]
            table.fail(
                row,
                f"chain {table.cells['chain'][row]} of {name} has iteration {iterations[row]:g} "
                f"on line {table.lines[first[at]]} too; keep only the response that was passed on",
            )
        numbered = np.unique(chains[rows], return_inverse=True)[1]
        nodes = Nodes(numbered, iterations[rows], people[rows])
        stated = table.stated("provenance", rows), table.stated("condition", rows)
        yield name, MemoryData(nodes, views[rows], *stated)


def _read_naming(path: Path, convention: str | None) -> Iterator[tuple[str, NamingData]]:
    table, views = read_view_table(path, ("object", "view", "word"), _WHO, convention)
    words, chosen = table.labels("word")
    ids, people = np.unique(table.text("view"), return_inverse=True)[1], _people(table)
    for name, rows in by_object(table):
        first = _first_of_kind(rows, ids[rows])
        for at in np.flatnonzero(angle_between(views[rows], views[first]) > _SAME_VIEW_DEG):
            table.fail(
                rows[at],
                f"view {table.cells['view'][rows[at]]} of {name} has another rotation on line "
                f"{table.lines[first[at]]}; give different views different names",
            )
        distinct, view = np.unique(first, return_inverse=True)
        used, word = np.unique(chosen[rows], return_inverse=True)
        counts = np.zeros((len(distinct), len(used)))
        np.add.at(counts, (view, word), 1)
        yield (
            name,
            NamingData(
                views[distinct],
                [words[w] for w in used],
                counts,
                table.stated("provenance", rows),
                _count(people[rows]),
            ),
        )


def read_steps(table: Table, column: str) -> Ints:
    """A column of places along a chain."""
    steps = table.numbers(column)
    for row in np.flatnonzero(~np.isin(steps, np.arange(MAX_ITERATION + 1))):
        table.fail(row, f"{column} is {steps[row]:g}, not a whole number from 0 to {MAX_ITERATION}")
    return steps.astype(int)


def by_object(table: Table) -> Iterator[tuple[str, Ints]]:
    names, index = table.labels("object")
    return ((name, np.flatnonzero(index == number)) for number, name in enumerate(names))


def _first_of_kind(rows: Ints, kinds: Ints | Floats) -> Ints:
    """For each row, the first row of the same kind."""
    _, first, kind = np.unique(kinds, return_index=True, return_inverse=True)
    return rows[first[kind]]


def _people(table: Table) -> Ints:
    """Each row's participant by number, or −1."""
    cells = np.array(table.cells.get("participant", [""] * len(table.lines)), str)
    return np.where(
        np.isin(np.strings.lower(cells), MISSING), -1, np.unique(cells, return_inverse=True)[1]
    )


def _count(people: Ints) -> int | None:
    return len(np.unique(people[people >= 0])) or None
