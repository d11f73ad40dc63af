"""The columns that several tables of a data set share."""

from collections.abc import Iterator

import numpy as np

from experiments.dataset.tables import MISSING, Table
from models.arrays import Ints


def by_object(table: Table) -> Iterator[tuple[str, Ints]]:
    """Yield each object's name, and the numbers of its rows."""
    names, index = table.labels("object")
    return ((name, np.flatnonzero(index == number)) for number, name in enumerate(names))


def id_numbers(table: Table, column: str = "participant") -> Ints:
    """Number the ids in an optional column. A row that has none gets −1."""
    cells = np.array(table.cells.get(column, [""] * len(table.lines)), str)
    numbers = np.unique(cells, return_inverse=True)[1]
    return np.where(np.isin(np.strings.lower(cells), MISSING), -1, numbers)


def count_known(numbers: Ints) -> int | None:
    """Count the different ids, or return None if no row has one."""
    return len(np.unique(numbers[numbers >= 0])) or None
