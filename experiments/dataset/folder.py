"""Reading and checking a data set folder."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from viewchain.experiments.dataset.angle_colors import AngleColors, read_angle_colors
from viewchain.experiments.dataset.conditions import (
    MEMORY_TABLES,
    Group,
    Label,
    arrange,
    condition_key,
)
from viewchain.experiments.dataset.description import Description, read_description
from viewchain.experiments.dataset.flags import Flag
from viewchain.experiments.dataset.memory import MemoryData, read_memory
from viewchain.experiments.dataset.naming import NamingData, read_naming
from viewchain.experiments.dataset.trials import Trials, read_trials
from viewchain.experiments.dataset.view_lists import ViewList, read_canonical
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.files.headings import MissingColumnError
from viewchain.experiments.files.names import choose, label_key
from viewchain.experiments.files.tables import read_table
from viewchain.experiments.files.text import file_hash, file_name
from viewchain.models.errors import InputError
from viewchain.models.spaces import SO3, Circle, Space

FORMAT = 1
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class DataSet:
    """Each table by key: an object's name, or ``NAME/CONDITION`` if it has several conditions.

    A table that is missing is empty. Rows that serve all conditions are under each of their keys.
    """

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
    answer_flags: list[Flag] | None = None  # None unless trials.csv has a column of them
    groups: dict[str, Group] = field(default_factory=dict)  # what each key stands for
    # By file and object, why rows that are there serve none of the object's conditions.
    unused: dict[tuple[str, str], str] = field(default_factory=dict)
    # After `join_datasets`: the two data sets by label, and what each key was in its own.
    parts: dict[str, "DataSet"] = field(default_factory=dict)
    own_keys: dict[str, str] = field(default_factory=dict)

    def group(self, key: str) -> Group:
        """Return the object and the condition that a key stands for."""
        return self.groups.get(key) or Group(key)

    def origin(self, key: str) -> tuple["DataSet", str]:
        """Return the data set that a key was read from, and its key there."""
        if key in self.own_keys:
            return self.parts[self.group(key).source], self.own_keys[key]
        return self, key

    def lacks(self, table: str, name: str) -> str:
        """Why a table has nothing under a key."""
        data, key = self.origin(name)
        file = f"{table}.csv"
        if reason := data.unread.get(file) or data.unused.get((file, data.group(key).object)):
            return reason
        if getattr(self, table):
            return f"{name} has no rows in {file}"
        return f"{file} is missing or empty"

    def objects(self, wanted: Sequence[str] = ()) -> list[str]:
        """Return all keys, or those that are wanted. An object's name means all its conditions."""
        keys = sorted({*self.memory, *self.trials, *self.naming, *self.canonical})
        names = {key: self._names_for(key) for key in keys}
        known = {name for own in names.values() for name in own}
        chosen = {choose(name, known, f"object in {self.folder}") for name in wanted} or known
        return [key for key in keys if names[key] & chosen]

    def _names_for(self, key: str) -> set[str]:
        """Where naming has conditions of its own, one of memory stands for all its keys."""
        group = self.group(key)
        names = {key, group.object}
        if group.memory_condition:
            names.add(f"{group.object}/{group.memory_condition}")
        return names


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
        Their names may also end in ``.tsv`` or ``.txt``.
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
    descriptions = _files_called(folder, ["study.json"])
    description = read_description(descriptions[0]) if descriptions else Description()
    reader = ViewReader(convention, description.period if period is None else period)
    tables = _Tables()
    if path := find_table(folder, "memory.csv"):
        tables.add("memory.csv", path, read_memory(path, reader))
    if path := naming_file or find_table(folder, "naming.csv"):
        path = Path(path)
        tables.add("naming.csv", path, read_naming(path, reader, offered=_offered_words(folder)))
    if path := find_table(folder, "canonical.csv"):
        tables.add("canonical.csv", path, read_canonical(path, reader))

    # Other platforms have files of the next two names too. Without our columns, they are not ours.
    unread = _spreadsheets(folder)
    answer_flags = None
    if with_trials and (path := find_table(folder, "trials.csv")):
        try:
            found, answer_flags = read_trials(path, reader)
            tables.add("trials.csv", path, found.items())
        except MissingColumnError as error:
            unread["trials.csv"] = str(error)
    reader.check_period(folder)
    colors = None
    if isinstance(reader.space, Circle) and (path := find_table(folder, "colors.csv")):
        try:
            colors = read_angle_colors(path, reader.space, radians=reader.convention == "radians")
            tables.hashes["colors.csv"] = file_hash(path)
        except MissingColumnError as error:
            unread["colors.csv"] = str(error)
    if period is not None and reader.space == SO3:
        raise InputError(f"{folder} has 3D views, which have no period; leave out --period")
    data = DataSet(
        folder,
        memory={},
        naming={},
        canonical={},
        hashes=tables.hashes,
        convention=convention,
        space=reader.space or SO3,
        colors=colors,
        unread=unread,
        answer_flags=answer_flags,
    )
    for name, by_file in tables.rows.items():
        _add_object(data, name, by_file, description)
    return data


@dataclass
class _Tables:
    """The rows read so far. Objects and conditions are spelt as the first table spelt them."""

    # By object, file and condition.
    rows: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    _objects: dict[str, str] = field(default_factory=dict)
    _conditions: dict[str, str] = field(default_factory=dict)

    def add(self, file: str, path: Path, found: Iterable[tuple[Label, Any]]) -> None:
        for (name, condition), rows in found:
            name = self._objects.setdefault(label_key(name), name)
            condition = self._conditions.setdefault(condition_key(condition), condition)
            self.rows.setdefault(name, {}).setdefault(file, {})[condition] = rows
        self.hashes[path.name] = file_hash(path)


def _add_object(
    data: DataSet, name: str, by_file: dict[str, dict[str, Any]], description: Description
) -> None:
    """Put an object's rows into a data set, under a key for each of its conditions."""
    arrangement = arrange(data.folder, name, {file: list(rows) for file, rows in by_file.items()})
    data.unused.update({(file, name): why for file, why in arrangement.unused.items()})
    for condition, served_by in arrangement.groups:
        # If only one table of memory names the condition, the other has "".
        of_memory = max(served_by.get(file, "") for file in MEMORY_TABLES)
        group = Group(
            object=name,
            condition=condition or of_memory,
            memory_condition=of_memory,
            matching=description.is_matching(name, of_memory),
        )
        key = group.key(alone=len(arrangement.groups) == 1)
        if key in data.groups:
            raise InputError(
                f"{data.folder}: {key} is both an object and another's condition; rename one"
            )
        data.groups[key] = group
        for file, own in served_by.items():
            getattr(data, file.removesuffix(".csv"))[key] = by_file[file][own]


def _offered_words(folder: Path) -> list[str]:
    """Return the lexicon that an export lists, by which a word NA is told from no answer."""
    paths = _files_called(folder, ["lexicon.csv"])
    try:
        return read_table(paths[0], ["object", "word"]).cells["word"] if paths else []
    except MissingColumnError:
        return []


def find_table(folder: Path, file: str) -> Path | None:
    """Find the table that we call ``file``, such as memory.csv, under any name it is saved with."""
    stem = file.removesuffix(".csv")
    # Windows hides a name's ending, so people type a second one.
    tables = _files_called(folder, [file, f"{stem}.tsv", f"{file}.csv"])
    tables = tables or _files_called(folder, [f"{stem}.txt", f"{file}.txt"])
    if len(tables) > 1:
        names = " and ".join(path.name for path in tables)
        raise InputError(f"{folder} has both {names}; keep only the one that is to be read")
    return tables[0] if tables else None


def _spreadsheets(folder: Path) -> dict[str, str]:
    """Say of each table that is there only as a spreadsheet why it is not read."""
    reasons = {}
    for table in ("memory", "trials", "naming", "canonical", "words"):
        file = f"{table}.csv"
        spreadsheets = _files_called(folder, [table + ending for ending in _SPREADSHEETS])
        if spreadsheets and not find_table(folder, file):
            reasons[file] = f'{spreadsheets[0]} cannot be read until it is saved as "CSV UTF-8"'
    return reasons


def _files_called(folder: Path, names: Sequence[str]) -> list[Path]:
    """Ignore case, or a table would be left out on some systems only."""
    return sorted(path for path in folder.iterdir() if path.name.casefold() in names)
