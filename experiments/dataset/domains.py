"""The tables of any semantic domain: its items, their names, and how often they are meant."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from viewchain.experiments.dataset.answers import ANSWER_COLUMNS, read_answers
from viewchain.experiments.dataset.columns import combined, id_numbers
from viewchain.experiments.files.cells import Table
from viewchain.experiments.files.names import fold, id_key
from viewchain.experiments.files.tables import read_table
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError

_log = logging.getLogger("viewchain")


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
        known = {item_key(alias): number for number, alias in enumerate(self.aliases)}
        known |= {item_key(name): number for number, name in enumerate(self.names)}
        cells = table.text(self.column)
        found = {cell: known.get(item_key(cell), -1) for cell in set(cells)}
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


def read_languages(path: Path, items: Items) -> list[Language]:
    """Without a ``language`` column, the file is one language, with the file's name."""
    table = read_table(path, (items.column, "word"), [*ANSWER_COLUMNS, "language"])
    index = items.find(table)
    if table.cells.get("language"):
        names, spoken = table.labels("language")
    else:
        names, spoken = [path.stem], np.zeros_like(index)
    answers = read_answers(table, combined(spoken, index))
    conditions = combined(spoken, id_numbers(table, "condition"))
    if len(np.unique(conditions)) > len(names):
        _log.warning(
            "%s: the answers of several conditions were pooled. To score them apart, give each "
            "its own name in the column language.",
            path,
        )
    languages = []
    for number, name in enumerate(names):
        rows = np.flatnonzero((spoken == number) & (answers.amounts > 0))
        language = tally(
            name,
            len(items.names),
            index[rows],
            answers.words,
            answers.chosen[rows],
            answers.amounts[rows],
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
    index, values = items.find(table), table.amounts(column)
    refuse_repeats(table, index, items.column)
    if not values.any():
        raise InputError(f"{path} has no {column} above 0")
    return index, values


def read_source(path: Path, items: Items) -> Floats:
    """A ``probability`` for every item. They are scaled to sum to 1."""
    index, values = read_values(path, items, "probability")
    items.require_all(np.isin(np.arange(len(items.names)), index), f"{path} has no row for")
    return values[index.argsort()] / values.sum()


def item_key(name: str) -> str:
    """Return what the spellings of one item share, whether it has a name or a number."""
    return fold(id_key(name))


def refuse_repeats(table: Table, index: Ints, column: str) -> None:
    for row in np.setdiff1d(np.arange(len(index)), np.unique(index, return_index=True)[1]):
        table.fail(row, f"{column} {table.cells[column][row]} is there twice; remove one row")
