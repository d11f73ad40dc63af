"""The columns that several tables of a data set share."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from viewchain.experiments.dataset.limits import MAX_CHAINS, MAX_ITERATION
from viewchain.experiments.files.cells import Table, is_missing
from viewchain.experiments.files.names import id_key
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError


def by_object(table: Table) -> Iterator[tuple[str, Ints]]:
    """Yield each object's name, and the numbers of its rows."""
    names, index = table.labels("object")
    return ((name, np.flatnonzero(index == number)) for number, name in enumerate(names))


def required_ids(table: Table, column: str) -> Ints:
    """Number the ids in a column in which every row has one. 7, 007 and 7.0 are one id."""
    cells = table.text(column)
    keys = {cell: id_key(cell) for cell in set(cells)}
    numbers = {key: number for number, key in enumerate(sorted(set(keys.values())))}
    return np.array([numbers[keys[cell]] for cell in cells], int)


def id_numbers(table: Table, column: str = "participant") -> Ints:
    """Number the ids in an optional column. A row that has none gets −1."""
    cells = table.optional(column)
    keys = {cell: person_key(cell) for cell in set(cells)}
    numbers = {key: number for number, key in enumerate(sorted(set(keys.values())))}
    numbers[""] = -1
    return np.array([numbers[keys[cell]] for cell in cells], int)


def person_key(cell: str) -> str:
    """Return what identifies a participant in every table, or "" if the cell names nobody."""
    return "" if is_missing(cell) else id_key(cell)


def count_known(numbers: Ints) -> int | None:
    """Count the different ids, or return None if no row has one."""
    return len(np.unique(numbers[numbers >= 0])) or None


def responses_by_person(table: Table, rows: Ints) -> dict[str, int]:
    """Count these rows by their `person_key`."""
    cells = table.optional("participant")
    counts: Counter[str] = Counter()
    for cell, count in Counter(cells[row] for row in rows.tolist()).items():
        counts[person_key(cell)] += count
    return dict(counts)


def read_steps(table: Table, column: str) -> Ints:
    """Read a column of places along a chain."""
    steps = table.numbers(column)
    for row in np.flatnonzero(~np.isin(steps, np.arange(MAX_ITERATION + 1))):
        table.fail(row, f"{column} is {steps[row]:g}, not a whole number from 0 to {MAX_ITERATION}")
    return steps.astype(int)


def check_chain_limit(table: Table, ids: Ints, what: str) -> None:
    """Refuse more chains or views than a study may have. ``what`` says which, and whose."""
    count = count_known(ids) or 0
    if count > MAX_CHAINS:
        raise InputError(
            f"{table.path} has {count:,} {what}, and the limit is {MAX_CHAINS:,}; check the column "
            "that names them, or analyse a part"
        )


def first_of_kind(rows: Ints, kinds: Ints | Floats) -> Ints:
    """Return, for each row, the first row of the same kind."""
    _, first, kind = np.unique(kinds, return_index=True, return_inverse=True)
    return rows[first[kind]]


def combined(*columns: Ints | Floats) -> Ints:
    """Number the different combinations of these columns' values, from 0."""
    kinds = np.zeros(len(columns[0]), int)
    for column in columns:
        values, index = np.unique(column, return_inverse=True)
        kinds = np.unique(kinds * len(values) + index, return_inverse=True)[1]
    return kinds
