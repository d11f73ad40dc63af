"""Tables that have a row of numbers for each item: its features, meaning or distances."""

import logging
from pathlib import Path

import numpy as np

from viewchain.experiments.dataset.domains import Items, item_key, refuse_repeats
from viewchain.experiments.files.cells import Table
from viewchain.experiments.files.headings import heading_key, spellings
from viewchain.experiments.files.tables import read_table
from viewchain.experiments.files.totals import agree, is_total
from viewchain.models.arrays import Floats
from viewchain.models.errors import InputError

MAX_ITEMS = 2000
_ROW_NUMBERS = {"index", "level0", "row", "id", "no", "nr", "#", *spellings("item")}

_log = logging.getLogger("viewchain")


def read_matrix(path: Path) -> tuple[Items, list[str], Floats]:
    """Return the items, other headings and numbers of a table of ``item`` and any other columns."""
    table, items, headings = _read_items(path)
    columns = {heading: table.numbers(heading) for heading in headings}
    for column in table.unread:
        if column.place > table.places["item"] and _holds_data(column.first_cells):
            raise InputError(
                f"{path}: column {column.place + 1} has no heading; give it one, or remove it"
            )
    for name, values in columns.items():
        if _numbers_the_rows(table, name, values):
            raise InputError(
                f"{path}: the column {name!r} seems to number the rows; remove it. If it does "
                "describe the items, give it another name"
            )
    for name in list(filter(is_total, columns)):
        parts = [values for other, values in columns.items() if other != name]
        if len(parts) > 1 and agree(columns[name], np.sum(parts, axis=0)):
            _log.warning("%s: left out the column %r, as a total.", path, name)
            del columns[name]
    return items, list(columns), np.column_stack(list(columns.values()))


def read_distances(path: Path) -> tuple[Items, Floats]:
    """Read a table of ``item``, and a column for each item."""
    table, items, headings = _read_items(path)
    by_key = {heading_key(item_key(heading)): heading for heading in headings}
    keys = [heading_key(item_key(name)) for name in items.names]
    items.require_all(np.array([key in by_key for key in keys]), f"{path} has no column for")
    distances = np.column_stack([table.numbers(by_key[key]) for key in keys])
    if (distances < 0).any():
        raise InputError(f"{path} has a negative distance")
    if (distances.diagonal() > distances.min(axis=1)).any():
        raise InputError(
            f"{path} has an item that is not nearest to itself; give distances, not similarities"
        )
    return items, distances


def _read_items(path: Path) -> tuple[Table, Items, list[str]]:
    table = read_table(path, ("item",), others=True)
    names = table.text("item")
    headings = [name for name in table.cells if name != "item"]
    if not headings or not 2 <= len(names) <= MAX_ITEMS:
        raise InputError(
            f"{path} has {len(names):,} item(s) and {len(headings)} other column(s); it needs "
            f"from 2 to {MAX_ITEMS:,} items, and a column of numbers"
        )
    items = Items("item", names)
    refuse_repeats(table, items.find(table), "item")
    return table, items, headings


def _holds_data(cells: list[str]) -> bool:
    """Return whether a column is neither empty nor the row numbers that pandas writes."""
    return any(cells) and cells != [str(number) for number in range(len(cells))]


def _numbers_the_rows(table: Table, heading: str, values: Floats) -> bool:
    key = heading_key(heading)
    # R heads row numbers with X, but after the items an x is a coordinate.
    named_so = key in _ROW_NUMBERS or (key == "x" and table.places[heading] < table.places["item"])
    # Among meanings, a column may be named after an item, such as "no".
    is_a_state = key in map(heading_key, table.cells["item"])
    all_differ = len(np.unique(values)) == len(values)
    return named_so and not is_a_state and all_differ and not (values % 1).any()
