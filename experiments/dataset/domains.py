"""The tables of any semantic domain: its items, their names, and how often they are meant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from experiments.dataset.names import fold
from experiments.dataset.tables import THOUSANDS, Table, heading_key, read_table
from models.arrays import Floats, Ints
from models.errors import InputError

MAX_ITEMS = 2000
NO_ANSWER = ("*", "?")


@dataclass(frozen=True)
class Language:
    name: str
    words: list[str]
    counts: Floats  # (items, words)
    provenance: frozenset[str]


@dataclass(frozen=True)
class Items:
    """What a domain's things are called in tables."""

    column: str
    names: Sequence[str]
    aliases: Sequence[str] = ()  # a second name for each

    def find(self, table: Table) -> Ints:
        """The item of each row."""
        known = {
            _key(name): n for names in (self.aliases, self.names) for n, name in enumerate(names)
        }
        cells = table.text(self.column)
        found = {cell: known.get(_key(cell), -1) for cell in set(cells)}
        index = np.array([found[cell] for cell in cells], int)
        for row in np.flatnonzero(index < 0):
            table.fail(
                row,
                f"there is no {self.column} {cells[row]!r}; they go from {self.names[0]} to "
                f"{self.names[-1]}",
            )
        return index

    def require_all(self, present: ArrayLike, problem: str) -> None:
        missing = [self.names[n] for n in np.flatnonzero(np.logical_not(present)).tolist()]
        if missing:
            more = f" and {len(missing) - 10} more" * (len(missing) > 10)
            raise InputError(
                f"{problem} {self.column} {', '.join(missing[:10])}{more}; each needs one"
            )


def read_matrix(path: Path) -> tuple[Items, list[str], Floats]:
    """The items, other headings and numbers of a table of ``item`` and any other columns."""
    table = read_table(path, ("item",), others=True)
    columns, names = [name for name in table.cells if name != "item"], table.text("item")
    if not columns or not 2 <= len(names) <= MAX_ITEMS:
        raise InputError(
            f"{path} has {len(names):,} item(s) and {len(columns)} other column(s); it needs "
            f"from 2 to {MAX_ITEMS:,} items, and a column of numbers"
        )
    items = Items("item", names)
    _refuse_repeats(table, items.find(table), "item")
    return items, columns, np.column_stack([table.numbers(column) for column in columns])


def read_distances(path: Path) -> tuple[Items, Floats]:
    """A table of ``item``, and a column for each item."""
    items, columns, values = read_matrix(path)
    place = {heading_key(_key(column)): n for n, column in enumerate(columns)}
    keys = [heading_key(_key(name)) for name in items.names]
    items.require_all(np.array([key in place for key in keys]), f"{path} has no column for")
    if (values < 0).any():
        raise InputError(f"{path} has a negative distance")
    distances = values[:, [place[key] for key in keys]]
    if (distances.diagonal() > distances.min(axis=1)).any():
        raise InputError(
            f"{path} has an item that is not nearest to itself; give distances, not similarities"
        )
    return items, distances


def read_languages(path: Path, items: Items) -> list[Language]:
    """Without a ``language`` column, the file is one language, with the file's name."""
    table = read_table(path, (items.column, "word"), ["count", "language", "provenance"])
    index, (words, chosen) = items.find(table), table.labels("word")
    amounts = _amounts(table, "count") if "count" in table.cells else np.ones(len(index))
    for row, cell in enumerate(table.cells.get("count", ())):
        if THOUSANDS.fullmatch(cell):
            table.fail(row, f"count is {cell!r}, which may have a thousands separator; remove it")
    amounts[np.isin(table.cells["word"], NO_ANSWER)] = 0
    names, spoken = (
        table.labels("language") if table.cells.get("language") else ([path.stem], 0 * index)
    )
    languages = []
    for number, name in enumerate(names):
        rows = np.flatnonzero((spoken == number) & (amounts > 0))
        language = tally(
            name,
            len(items.names),
            index[rows],
            words,
            chosen[rows],
            amounts[rows],
            table.stated("provenance", rows),
        )
        items.require_all(language.counts.any(axis=1), f"{path}: {name} has no answer for")
        languages.append(language)
    return languages


def tally(
    name: str,
    items: int,
    index: Ints,
    words: Sequence[str],
    chosen: Ints,
    amounts: Floats | int,
    provenance: frozenset[str],
) -> Language:
    """Count answers. The commonest words come first, so spelling cannot break a tie for a mode."""
    used, column = np.unique(chosen, return_inverse=True)
    counts = np.zeros((items, len(used)))
    np.add.at(counts, (index, column), amounts)
    order = np.lexsort([*-counts[::-1], -counts.sum(axis=0)])
    return Language(name, [words[word] for word in used[order]], counts[:, order], provenance)


def read_values(path: Path, items: Items, column: str) -> tuple[Ints, Floats]:
    """The items that a table lists, and a number for each. None is negative, and not all are 0."""
    table = read_table(path, (items.column, column))
    index, values = items.find(table), _amounts(table, column)
    _refuse_repeats(table, index, items.column)
    if not values.any():
        raise InputError(f"{path} has no {column} above 0")
    return index, values


def read_source(path: Path, items: Items) -> Floats:
    """A ``probability`` for every item. They are scaled to sum to 1."""
    index, values = read_values(path, items, "probability")
    items.require_all(np.isin(np.arange(len(items.names)), index), f"{path} has no row for")
    return values[index.argsort()] / values.sum()


def _key(name: str) -> str:
    """Programs write the number 7 as 7, 007 or 7.0."""
    whole = re.fullmatch(r"(-?\d{1,15})([.,]0*)?", name)
    return str(int(whole[1])) if whole else fold(name)


def _amounts(table: Table, column: str) -> Floats:
    values = table.numbers(column).astype(float)
    for row in np.flatnonzero(values < 0):
        table.fail(row, f"{column} is negative")
    return values


def _refuse_repeats(table: Table, index: Ints, column: str) -> None:
    for row in np.setdiff1d(np.arange(len(index)), np.unique(index, return_index=True)[1]):
        table.fail(row, f"{column} {table.cells[column][row]} is there twice")
