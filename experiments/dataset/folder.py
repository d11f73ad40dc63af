"""Reading and checking a data set folder."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TypeVar

from viewchain.experiments.dataset.angle_colors import AngleColors, read_angle_colors
from viewchain.experiments.dataset.flags import Flag
from viewchain.experiments.dataset.memory import MemoryData, read_memory
from viewchain.experiments.dataset.naming import NamingData, read_naming
from viewchain.experiments.dataset.trials import Trials, read_trials
from viewchain.experiments.dataset.view_lists import ViewList, read_canonical
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.files.headings import MissingColumnError
from viewchain.experiments.files.names import choose, label_key
from viewchain.experiments.files.tables import read_table
from viewchain.experiments.files.text import file_hash, file_name, read_text
from viewchain.models.errors import InputError
from viewchain.models.spaces import SO3, Circle, Space

FORMAT = 1
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")

T = TypeVar("T")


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
    answer_flags: list[Flag] | None = None  # None unless trials.csv has a column of them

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
    reader = ViewReader(convention, _stated_period(folder) if period is None else period)
    spellings: dict[str, str] = {}
    hashes = {}

    def by_name(found: Iterable[tuple[str, T]], path: Path) -> dict[str, T]:
        """Spell each object as the first table did, and record the file as read."""
        named = {spellings.setdefault(label_key(name), name): each for name, each in found}
        hashes[path.name] = file_hash(path)
        return named

    memory, naming, canonical, trials = {}, {}, {}, {}
    if path := find_table(folder, "memory.csv"):
        memory = by_name(read_memory(path, reader), path)
    if path := naming_file or find_table(folder, "naming.csv"):
        path = Path(path)
        naming = by_name(read_naming(path, reader, offered=_offered_words(folder)), path)
    if path := find_table(folder, "canonical.csv"):
        canonical = by_name(read_canonical(path, reader), path)

    # Other platforms have files of the next two names too. Without our columns, they are not ours.
    unread = _spreadsheets(folder)
    answer_flags = None
    if with_trials and (path := find_table(folder, "trials.csv")):
        try:
            found, answer_flags = read_trials(path, reader)
            trials = by_name(found.items(), path)
        except MissingColumnError as error:
            unread["trials.csv"] = str(error)
    reader.check_period(folder)
    colors = None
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
        answer_flags=answer_flags,
    )


def _stated_period(folder: Path) -> float | None:
    """Return the period that a data set's own description gives, if it gives one."""
    paths = _files_called(folder, ["study.json"])
    if not paths:
        return None
    path = paths[0]
    try:
        description = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}); correct it, or remove it") from None
    period = description.get("period") if isinstance(description, dict) else None
    if isinstance(period, bool) or not isinstance(period, int | float | None):
        raise InputError(f"{path}: period is {period!r}; give a number of degrees, such as 180")
    return period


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
