"""The one reader and the one writer of tables."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, takewhile
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.files.cells import Table, Unread
from viewchain.experiments.files.code_pages import check_western
from viewchain.experiments.files.headings import (
    MissingColumnError,
    find_columns,
    heading_key,
    spellings,
)
from viewchain.experiments.files.layout import (
    find_delimiter,
    find_header,
    has_row_names,
    split_rows,
)
from viewchain.experiments.files.text import NotUnicodeError, read_unicode, read_windows_1252
from viewchain.experiments.files.totals import without_totals
from viewchain.models.errors import InputError

_ROWS_AT_ONCE = 5000
_ROW_NAMES = ("", "row", "x")  # what R, pandas and MATLAB head them with
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_Rows = Iterator[tuple[int, list[str]]]  # each with its line


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    others: bool = False,
    header: Sequence[str] = (),
    unicode_only: bool = False,
) -> Table:
    """Read the named columns of a CSV file, however a spreadsheet or R has saved it.

    Parameters
    ----------
    path : Path
    required, optional : sequence of str
        The columns. The first says what each row is about, so a row of totals is sought there.
    others : bool
        Read every other column that has a heading too, under that heading.
    header : sequence of str
        The headings of a file that has none.
    unicode_only : bool
        Refuse Windows-1252, as for text that participants will read.

    Returns
    -------
    Table
    """
    is_unicode = True
    try:
        text = read_unicode(path)
    except NotUnicodeError:
        if unicode_only:
            raise
        text = read_windows_1252(path)  # Excel's plain CSV, in western Europe and the Americas
        is_unicode = False
    lines = re.findall(".*\n|.+", text)
    del text  # It can be as large as all the cells.
    if not any(map(str.strip, lines)):
        raise MissingColumnError(f"{path} is empty; it needs the columns {', '.join(required)}")

    start = 0 if header else find_header(lines, [*required, *optional])
    delimiter = find_delimiter(lines[start])
    rows = split_rows(path, lines, start, delimiter)
    headings, rows = (list(header), rows) if header else _take_header(rows)
    if others:
        columns = _all_columns(path, headings, required[0])
    else:
        columns = find_columns(path, headings, required, optional)
    needed = max(columns[name] for name in required) + 1
    rows = _of_equal_width(path, rows, width=len(headings), needed=needed, delimiter=delimiter)
    table = _gather(path, rows, headings, columns, delimiter)
    if not is_unicode:
        check_western(table)
    return without_totals(table, required[0])


def _take_header(rows: _Rows) -> tuple[list[str], _Rows]:
    """Return a heading for each column, and the rows below them."""
    header = next(rows, (0, []))[1]
    # Files that were joined end to end have their header again.
    rows = (each for each in rows if each[1] != header)
    first = list(islice(rows, _ROWS_AT_ONCE))
    headings = [name.strip() for name in header]
    if has_row_names(headings, [row for _, row in first]):
        headings.insert(0, "")
    while headings and not headings[-1]:
        headings.pop()
    return headings, chain(first, rows)


def _all_columns(path: Path, headings: list[str], subject: str) -> dict[str, int]:
    """Find the subject's column, which may be the rows' names, and every other with a heading."""
    keys = [heading_key(heading) for heading in headings]
    headings = list(headings)
    if keys and keys[0] in _ROW_NAMES and set(keys).isdisjoint(spellings(subject)):
        # Each save by pandas puts one more column of row numbers in front of the names.
        unheaded = len(list(takewhile(lambda key: not key, keys)))
        headings[max(unheaded - 1, 0)] = subject
    columns = find_columns(path, headings, [subject], [])
    seen = set()
    for place, key in enumerate(keys):
        if key and key in seen:
            name = headings[place]
            raise InputError(f"{path} has two columns called {name}; remove or rename one")
        seen.add(key)
        if key and place != columns[subject]:
            columns[headings[place]] = place
    return columns


def _of_equal_width(path: Path, rows: _Rows, *, width: int, needed: int, delimiter: str) -> _Rows:
    """Fill up the rows that end early, if they have the ``needed`` cells."""
    for line, row in rows:
        if len(row) != width:
            if len(row) < needed or "".join(row[width:]).strip():
                raise InputError(
                    f"{path}, line {line}: the row has {len(row)} cells but the header has "
                    f"{width}; look for a missing or a stray {delimiter!r}"
                )
            row += [""] * (width - len(row))
        yield line, row


def _gather(
    path: Path, rows: _Rows, headings: list[str], columns: dict[str, int], delimiter: str
) -> Table:
    """Keep the wanted cells, a block of rows at a time so that the others never fill memory."""
    keys = [heading_key(heading) for heading in headings]
    other_places = sorted(set(range(len(keys))) - set(columns.values()))
    # Row numbers have no heading, and would make a row differ from its copy.
    headed = [place for place in other_places if keys[place]]
    content = itemgetter(*headed) if headed else lambda row: ()
    lines: list[int] = []
    fingerprints: list[int] = []
    cells: dict[str, list[str]] = {name: [] for name in columns}
    unread: dict[int, list[str]] = {}
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        if not lines:
            unread = {place: [row[place].strip() for _, row in block] for place in other_places}
        lines += [line for line, _ in block]
        fingerprints += [hash(content(row)) for _, row in block]
        for name, place in columns.items():
            cells[name] += _cleaned([row[place] for _, row in block])
    return Table(
        path,
        lines,
        cells,
        header=keys,
        delimiter=delimiter,
        fingerprints=np.array(fingerprints, np.int64),
        unread=[Unread(place, headings[place], first) for place, first in unread.items()],
        places=columns,
    )


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], encoding: str = "utf-8"
) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for row in rows:
            writer.writerow(
                [
                    "'" + cell if isinstance(cell, str) and cell[:1] in _FORMULA_STARTS else cell
                    for cell in map(row.get, columns)
                ]
            )


def _cleaned(column: list[str]) -> Iterator[str]:
    """Like cells become one string, since most columns repeat a few."""
    clean = {cell: _unguarded(cell.strip()) for cell in set(column)}
    return map(clean.__getitem__, column)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell.startswith(_FORMULA_STARTS, 1) else cell
