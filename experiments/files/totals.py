"""The totals and means that a spreadsheet adds to a table, which are not data."""

import logging
import re
from collections import Counter

import numpy as np

from viewchain.experiments.files.cells import Table, is_missing, to_number
from viewchain.experiments.files.names import fold
from viewchain.models.arrays import Floats

_TOTAL = re.compile(r"(.+ |sub)?total[es]?|sum|summe|gesamt(ergebnis)?|totaal|total général")
_MEAN = re.compile(r"mean|average|avg|mittelwert|moyenne")
_ROUNDING = 0.005  # the share by which a rounded total may be off

_log = logging.getLogger("viewchain")


def is_total(name: str) -> bool:
    return bool(_TOTAL.fullmatch(fold(name)))


def agree(stated: Floats | float, computed: Floats | float) -> bool:
    """Return whether the numbers in a file are the computed ones, but for rounding."""
    return bool(np.allclose(stated, computed, rtol=_ROUNDING, atol=_ROUNDING))


def without_totals(table: Table, column: str) -> Table:
    """Leave out a row that adds up the others, and refuse one that may sum them up.

    ``column`` names each row's subject. A thing can really be called "total" or "average", so the
    name alone never decides.
    """
    # A spreadsheet writes "Total" in its first column, whichever that is.
    leftmost = min(table.places, key=table.places.__getitem__)
    subjects = table.cells[column]
    names = [own or first for own, first in zip(subjects, table.cells[leftmost], strict=True)]
    suspects = [
        names.index(name)
        for name, rows in Counter(names).items()
        if rows == 1 and (is_total(name) or _MEAN.fullmatch(fold(name)))
    ]
    stated = {}
    for row in suspects:
        numbers = _numbers_of(table, row, column if subjects[row] else leftmost)
        if not _has_text(numbers):
            stated[row] = numbers
    if not stated or len(stated) == len(names):
        return table

    is_data = ~np.isin(np.arange(len(names)), list(stated))
    data = table.only(is_data)
    keep = np.ones(len(names), bool)
    for row, numbers in stated.items():
        columns = [np.fromiter(map(to_number, data.cells[name]), float) for name in numbers]
        values = np.array(list(numbers.values()))
        sums = np.array([np.nansum(each) for each in columns])
        at_the_foot = not is_data[row:].any()
        if not is_total(names[row]):
            doubtful = at_the_foot and bool(numbers) and agree(values, sums / len(data.lines))
        elif agree(values, sums):
            _log.warning("%s: left out the row %r, as a total.", table.where(row), names[row])
            keep[row] = False
            continue
        else:
            # A subtotal stands among the rows, under a name such as "shoe Total".
            doubtful = at_the_foot or names[row].rpartition(" ")[0] in data.cells[column]
        if doubtful:
            table.fail(
                row,
                f"{names[row]!r} seems to sum up other rows; remove the row. If it really is the "
                f"name of one {column}, move the row to the top",
            )
    return table.only(keep)


def _numbers_of(table: Table, row: int, name_column: str) -> dict[str, float]:
    """Return a row's other filled cells, by column. Text is NaN."""
    return {
        column: to_number(cells[row])
        for column, cells in table.cells.items()
        if column != name_column and not is_missing(cells[row])
    }


def _has_text(numbers: dict[str, float]) -> bool:
    return bool(np.isnan(list(numbers.values())).any())
