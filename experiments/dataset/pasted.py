"""Telling rows that were pasted twice from answers that happen to be equal.

Two people can give the same answer, and so can one person who is asked twice. So a row that equals
another in every column is refused only where the rest of the table shows that it is a copy.
Cells are equal if they are read alike, as Teapot and teapot are, or 7 and 7.0.
"""

import math
from typing import NoReturn

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from viewchain.experiments.dataset.columns import combined, first_of_kind, id_numbers, person_key
from viewchain.experiments.files.cells import Table, is_missing, to_number
from viewchain.experiments.files.names import fold, id_key, label_key, lower_case
from viewchain.models.arrays import Ints

# Optional columns that say on which occasion, and in which condition, a question was asked.
OCCASIONS = ("trial", "answered_at", "condition")
_FEWEST_DOUBLED = 10  # different rows; fewer could all come in pairs by chance
_SHORTEST_STRETCH = 20  # different rows in a row; no two sessions of turning or pointing agree so


def refuse_pasted_rows(table: Table, questions: Ints, *, equal_by_chance: bool = True) -> None:
    """Refuse a table of answers in which some rows are copies.

    Parameters
    ----------
    table : Table
        With ``participant`` and the `OCCASIONS` among its optional columns.
    questions : ndarray of int
        For each row, a number for what was asked, such as which view was to be named.
    equal_by_chance : bool
        Whether rows that name nobody can be equal, though nothing is otherwise asked twice.
        That is so for words, but not for counts of them, or for freely chosen angles.
    """
    originals = _originals(table)
    is_copy = originals != np.arange(len(originals))
    if not is_copy.any():
        return
    people = id_numbers(table)
    askings = combined(people, questions, *(id_numbers(table, each) for each in OCCASIONS))

    # If nobody gives two different answers to a question, then nobody was asked one twice.
    checked = (people >= 0) | (not equal_by_chance)
    if _all_differ(askings[checked & ~is_copy]):
        for row in np.flatnonzero(checked & is_copy):
            _refuse(table, row, originals)

    # Someone who does vary would not give every answer an even number of times.
    times = np.bincount(originals, minlength=len(originals))
    sittings = combined(people, id_numbers(table, "condition"))
    for sitting in np.unique(sittings[is_copy]):
        own = (sittings == sitting) & ~is_copy
        is_doubled = own.sum() >= _FEWEST_DOUBLED and not (times[own] % 2).any()
        if is_doubled and not _all_differ(askings[own]):
            _refuse(table, np.flatnonzero((sittings == sitting) & is_copy)[0], originals)


def refuse_pasted_stretch(table: Table) -> None:
    """Refuse a long stretch of rows that comes again. Not for words, on which people do agree."""
    originals = _originals(table)
    is_copy = originals != np.arange(len(originals))
    if is_copy.sum() < _SHORTEST_STRETCH:
        return
    stretches = sliding_window_view(originals, _SHORTEST_STRETCH)
    all_copies = sliding_window_view(is_copy, _SHORTEST_STRETCH).all(axis=1)
    for start in np.flatnonzero(all_copies):
        stretch = stretches[start]
        if _all_differ(stretch) and np.array_equal(stretch, stretches[stretch[0]]):
            _refuse(table, start, originals)


def _originals(table: Table) -> Ints:
    """Return, for each row, the first that equals it in every column."""
    rows = np.arange(len(table.lines))
    if _all_differ(table.fingerprints):  # The unread columns already tell every row apart.
        return rows
    columns = []
    for column, cells in table.cells.items():
        keys = {cell: _as_read(column, cell) for cell in set(cells)}
        columns.append(map(keys.__getitem__, cells))
    contents = zip(table.fingerprints.tolist(), *columns, strict=True)
    return first_of_kind(rows, np.fromiter(map(hash, contents), np.int64))


def _as_read(column: str, cell: str) -> str:
    """Return what a cell shares with the other spellings that its column's reader takes for it."""
    if column in ("object", "word", "language", "condition"):
        return label_key(cell)
    if column in ("item", "chip"):
        return fold(id_key(cell))
    if column in ("participant", "chain", "trial"):
        return person_key(cell)
    if column == "view":
        return id_key(cell)
    if math.isfinite(number := to_number(cell)):
        return f"{number:z}"
    return "" if is_missing(cell) else lower_case(cell)


def _all_differ(values: Ints) -> bool:
    return len(np.unique(values)) == len(values)


def _refuse(table: Table, row: np.integer, originals: Ints) -> NoReturn:
    table.fail(
        row,
        f"the row is the same as line {table.lines[originals[row]]}, and seems to have been pasted "
        "twice; remove the copies. If they are separate answers, add a participant or trial "
        "column that tells them apart",
    )
