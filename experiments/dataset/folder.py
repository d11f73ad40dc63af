"""Reading and checking a data set folder."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from experiments.dataset.files import file_name
from experiments.dataset.tables import Table, read_table
from models.arrays import Floats, Ints, unit
from models.errors import InputError
from models.rotations import angle_between

FORMAT = 1
QUATERNION = ("qx", "qy", "qz", "qw")
MAX_ITERATION = 500
UNSTATED = "unstated"
_LENGTH_TOLERANCE = 0.02  # allows quaternions rounded to two places
_SAME_VIEW_DEG = 3


@dataclass(frozen=True)
class MemoryData:
    """One object's chains, a row a node."""

    chains: Ints
    iterations: Ints
    views: Floats  # (nodes, 4)
    provenance: frozenset[str]
    conditions: frozenset[str]  # "matching" marks the control


@dataclass(frozen=True)
class NamingData:
    """How often each word was chosen for each of one object's views."""

    views: Floats  # (views, 4)
    words: list[str]
    counts: Floats  # (views, words)
    provenance: frozenset[str]


@dataclass(frozen=True)
class DataSet:
    folder: Path
    memory: dict[str, MemoryData]
    naming: dict[str, NamingData]
    hashes: dict[str, str]  # SHA-256 of each file read


def mesh_path(folder: Path, name: str) -> Path:
    """Where a data set or a study keeps an object's mesh."""
    return folder / "objects" / f"{file_name(name)}.ply"


def read_dataset(folder: Path | str) -> DataSet:
    """Read ``memory.csv`` and ``naming.csv``, each by object."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the one with memory.csv and naming.csv")
    memory, naming = folder / "memory.csv", folder / "naming.csv"
    return DataSet(
        folder,
        dict(_read_memory(memory)),
        dict(_read_naming(naming)),
        {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in (memory, naming)},
    )


def _read_memory(path: Path) -> Iterator[tuple[str, MemoryData]]:
    table = read_table(
        path, ("object", "chain", "iteration", *QUATERNION), ["provenance", "condition"]
    )
    views, iterations = _views(table), table.numbers("iteration")
    for row in np.flatnonzero(~np.isin(iterations, np.arange(MAX_ITERATION + 1))):
        table.fail(
            row, f"iteration is {iterations[row]:g}, not a whole number from 0 to {MAX_ITERATION}"
        )
    chains = np.unique(table.text("chain"), return_inverse=True)[1]
    for name, rows in _by_object(table):
        first = _first_of_kind(rows, chains[rows] * (MAX_ITERATION + 1) + iterations[rows])
        for at in np.flatnonzero(first != rows):
            row = rows[at]
            table.fail(
                row,
                f"chain {table.cells['chain'][row]} of {name} has iteration {iterations[row]:g} "
                f"on line {table.lines[first[at]]} too; keep only the response that was passed on",
            )
        yield (
            name,
            MemoryData(
                chains[rows],
                iterations[rows].astype(int),
                views[rows],
                _stated(table, "provenance", rows),
                _stated(table, "condition", rows),
            ),
        )


def _read_naming(path: Path) -> Iterator[tuple[str, NamingData]]:
    table = read_table(path, ("object", "view", *QUATERNION, "word"), ["provenance"])
    views, (words, chosen) = _views(table), table.labels("word")
    ids = np.unique(table.text("view"), return_inverse=True)[1]
    for name, rows in _by_object(table):
        first = _first_of_kind(rows, ids[rows])
        for at in np.flatnonzero(angle_between(views[rows], views[first]) > _SAME_VIEW_DEG):
            table.fail(
                rows[at],
                f"view {table.cells['view'][rows[at]]} of {name} has another quaternion on line "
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
                _stated(table, "provenance", rows),
            ),
        )


def _views(table: Table) -> Floats:
    views = np.column_stack([table.numbers(column) for column in QUATERNION])
    lengths = np.hypot.reduce(views, axis=1)
    for row in np.flatnonzero(np.abs(lengths - 1) > _LENGTH_TOLERANCE):
        table.fail(row, f"the quaternion qx, qy, qz, qw has length {lengths[row]:.4g}, not 1")
    return unit(views)


def _by_object(table: Table) -> Iterator[tuple[str, Ints]]:
    names, index = table.labels("object")
    return ((name, np.flatnonzero(index == number)) for number, name in enumerate(names))


def _first_of_kind(rows: Ints, kinds: Ints | Floats) -> Ints:
    """For each row, the first row of the same kind."""
    _, first, kind = np.unique(kinds, return_index=True, return_inverse=True)
    return rows[first[kind]]


def _stated(table: Table, column: str, rows: Ints) -> frozenset[str]:
    """The values of an optional column."""
    stated = table.cells.get(column)
    return frozenset({stated[row].casefold() or UNSTATED for row in rows} if stated else [UNSTATED])
