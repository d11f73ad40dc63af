"""Reading and checking a data set folder."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from experiments.dataset.angle_colors import AngleColors, read_angle_colors
from experiments.dataset.columns import by_object, count_known, id_numbers
from experiments.dataset.files import file_hash, file_name, read_text
from experiments.dataset.names import choose, fold
from experiments.dataset.tables import MissingColumnError, Table
from experiments.dataset.trials import Trials, read_trials
from experiments.dataset.views import ViewReader
from models.arrays import Floats, Ints
from models.errors import InputError
from models.resampling import Nodes
from models.spaces import SO3, Circle, Space

FORMAT = 1
MAX_ITERATION = 500
_SAME_VIEW_DEG = 3
_WHO = ("participant", "provenance")

T = TypeVar("T")


@dataclass(frozen=True)
class MemoryData:
    """One object's chains, a row a node."""

    nodes: Nodes
    views: Floats  # (nodes, 4), or on a circle (nodes, 1)
    provenance: frozenset[str]
    conditions: frozenset[str] = frozenset()  # "matching" marks the control

    @property
    def participants(self) -> int | None:
        return count_known(self.nodes.participants[self.nodes.iterations > 0])


@dataclass(frozen=True)
class NamingData:
    """How often each word was chosen for each of one object's views."""

    views: Floats
    words: list[str]
    counts: Floats  # (views, words)
    provenance: frozenset[str]
    participants: int | None = None


@dataclass(frozen=True)
class ViewList:
    """Views of one object that were chosen, or counted."""

    views: Floats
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
    _: KW_ONLY
    trials: dict[str, Trials] = field(default_factory=dict)
    space: Space = SO3  # of its views: whole 3D views, or a circle
    colors: AngleColors | None = None  # of a circle's stimuli
    unread: dict[str, str] = field(default_factory=dict)  # files of another kind, and why

    def lacks(self, table: str, name: str) -> str:
        """Why a table has nothing on an object."""
        if reason := self.unread.get(f"{table}.csv"):
            return reason
        if getattr(self, table):
            return f"{name} has no rows in {table}.csv"
        return f"{table}.csv is missing or empty"

    def objects(self, wanted: Sequence[str] = ()) -> list[str]:
        """The names of these objects as the data spell them, or of all."""
        known = {*self.memory, *self.trials, *self.naming, *self.canonical}
        return sorted({choose(name, known, f"object in {self.folder}") for name in wanted} or known)


def mesh_path(folder: Path, name: str) -> Path:
    """Where a data set or a study keeps an object's mesh."""
    return folder / "objects" / f"{file_name(name)}.ply"


def read_dataset(
    folder: Path | str,
    naming_file: Path | None = None,
    convention: str | None = None,
    *,
    period: float | None = None,
    with_trials: bool = True,
) -> DataSet:
    """Read and check the tables of a data set folder.

    Parameters
    ----------
    folder : path
        With any of ``memory.csv``, ``trials.csv``, ``naming.csv`` and ``canonical.csv``.
    naming_file : path, optional
        A table to read in place of the folder's ``naming.csv``.
    convention : {"wxyz", "xyzw", "matrix", "degrees", "radians"}, optional
        How views are written in tables that lack our quaternions.
    period : float, optional
        For a circle, the degrees after which the stimulus repeats. By default it is ``period``
        in the folder's ``study.json``, or else 360.
    with_trials : bool
        False skips ``trials.csv``, the largest table.

    Returns
    -------
    DataSet

    Raises
    ------
    InputError
        If a table cannot be used. The message names the file, the line and the cause.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the one with memory.csv and naming.csv")
    reader = ViewReader(convention, _stated_period(folder) if period is None else period)
    spellings: dict[str, str] = {}
    hashes = {}

    def read(
        file: str, parse: Callable[[Path, ViewReader], Iterator[tuple[str, T]]]
    ) -> dict[str, T]:
        if not (path := (file == "naming.csv" and naming_file) or find_table(folder, file)):
            return {}
        found = {spellings.setdefault(fold(name), name): rows for name, rows in parse(path, reader)}
        hashes[path.name] = file_hash(path)
        return found

    memory = read("memory.csv", _read_memory)
    naming = read("naming.csv", _read_naming)
    canonical = read("canonical.csv", read_view_lists)
    trials, colors, unread = {}, None, {}
    # Other platforms have files of these names too. Without our columns, they are not ours.
    try:
        trials = read("trials.csv", read_trials) if with_trials else {}
    except MissingColumnError as error:
        unread["trials.csv"] = str(error)
    reader.check_period(folder)
    if isinstance(reader.space, Circle) and (path := find_table(folder, "colors.csv")):
        try:
            colors = read_angle_colors(path, reader.space, radians=reader.convention == "radians")
            hashes[path.name] = file_hash(path)
        except MissingColumnError as error:
            unread["colors.csv"] = str(error)
    if period is not None and reader.space == SO3:
        raise InputError(f"{folder} has 3D views, which have no period; leave out --period")
    return DataSet(
        folder,
        memory,
        naming,
        canonical,
        hashes,
        convention,
        trials=trials,
        space=reader.space or SO3,
        colors=colors,
        unread=unread,
    )


def _stated_period(folder: Path) -> float | None:
    """Return the period that a data set's own description gives, if it gives one."""
    path = find_table(folder, "study.json")
    if not path:
        return None
    try:
        description = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}); correct it, or remove it") from None
    period = description.get("period") if isinstance(description, dict) else None
    if isinstance(period, bool) or not isinstance(period, int | float | None):
        raise InputError(f"{path}: period is {period!r}; give a number of degrees, such as 180")
    return period


def find_table(folder: Path, file: str) -> Path | None:
    """Whatever the case of its name, or a table would be left out on some systems only."""
    return max((path for path in folder.iterdir() if path.name.casefold() == file), default=None)


def read_view_lists(
    path: Path, reader: ViewReader, *, weighted: bool = False
) -> Iterator[tuple[str, ViewList]]:
    """A table of ``object`` and a view. If ``weighted``, it may have a ``weight``."""
    table = reader.table(path, ["object"], [*_WHO, "weight"] if weighted else _WHO)
    views = reader.views(table)
    people = id_numbers(table)
    weights = table.numbers("weight") if "weight" in table.cells else np.ones(len(views))
    for row in np.flatnonzero(weights < 0):
        table.fail(row, "weight is negative")
    for name, rows in by_object(table):
        if not weights[rows].any():
            table.fail(rows[0], f"every weight of {name} is 0")
        provenance = table.stated("provenance", rows)
        yield name, ViewList(views[rows], provenance, count_known(people[rows]), weights[rows])


def _read_memory(path: Path, reader: ViewReader) -> Iterator[tuple[str, MemoryData]]:
    table = reader.table(path, ("object", "chain", "iteration"), [*_WHO, "condition"])
    views = reader.views(table)
    iterations = read_steps(table, "iteration")
    chains, people = np.unique(table.text("chain"), return_inverse=True)[1], id_numbers(table)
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


def _read_naming(path: Path, reader: ViewReader) -> Iterator[tuple[str, NamingData]]:
    table = reader.table(path, ("object", "view", "word"), _WHO)
    views = reader.views(table)
    space = reader.space or SO3
    points = space.locate(views)
    kind = "rotation" if space == SO3 else "angle"
    words, chosen = table.labels("word")
    ids, people = np.unique(table.text("view"), return_inverse=True)[1], id_numbers(table)
    for name, rows in by_object(table):
        first = _first_of_kind(rows, ids[rows])
        for at in np.flatnonzero(space.angles_deg(points[rows], points[first]) > _SAME_VIEW_DEG):
            table.fail(
                rows[at],
                f"view {table.cells['view'][rows[at]]} of {name} has another {kind} on line "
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
                count_known(people[rows]),
            ),
        )


def read_steps(table: Table, column: str) -> Ints:
    """A column of places along a chain."""
    steps = table.numbers(column)
    for row in np.flatnonzero(~np.isin(steps, np.arange(MAX_ITERATION + 1))):
        table.fail(row, f"{column} is {steps[row]:g}, not a whole number from 0 to {MAX_ITERATION}")
    return steps.astype(int)


def _first_of_kind(rows: Ints, kinds: Ints | Floats) -> Ints:
    """For each row, the first row of the same kind."""
    _, first, kind = np.unique(kinds, return_index=True, return_inverse=True)
    return rows[first[kind]]
