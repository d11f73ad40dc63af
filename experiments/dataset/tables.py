"""The one reader and the one writer of tables."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NoReturn, SupportsIndex

import numpy as np

from experiments.dataset.files import read_text
from experiments.dataset.names import fold
from models.arrays import Floats, Ints
from models.errors import InputError

UNSTATED = "unstated"
MISSING = ("", "na", "nan")  # an empty cell, and in lower case what R and MATLAB make of one
THOUSANDS = re.compile(r"[-−]?[1-9]\d{0,2}[.,]\d{3}")  # or three decimals
_HEADER_WITHIN = 50  # lines
_ROWS_AT_ONCE = 5000
# Excel translates them.
_TRUE = {"1", "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {*MISSING, "0", "false", "falsch", "faux", "falso", "onwaar"}
_ROW_NAMES = ("", "row", "x")  # what R, pandas and MATLAB head them with
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class MissingColumnError(InputError):
    """A table lacks a column that is needed, so it may be another kind of table altogether."""


@dataclass(frozen=True)
class Table:
    """The cells of a table's wanted columns, as text, with the line on which each row stands."""

    path: Path
    lines: Sequence[int]
    cells: dict[str, list[str]]
    header: Sequence[str]  # every column, as `heading_key` spells it
    delimiter: str

    def has(self, columns: Iterable[str]) -> bool:
        return all(heading_key(column) in self.header for column in columns)

    def describe_header(self) -> str:
        return _describe(self.header)

    def fail(self, row: SupportsIndex, problem: str) -> NoReturn:
        raise InputError(f"{self.path}, line {self.lines[int(row)]}: {problem}")

    def text(self, column: str) -> list[str]:
        """A column in which no cell may be empty."""
        cells = self.cells[column]
        if "" in cells:
            self.fail(cells.index(""), f"{column} is empty; fill it in, or remove the row")
        return cells

    def labels(self, column: str) -> tuple[list[str], Ints]:
        """The column's distinct names, whatever their case and spacing, and each row's index."""
        cells = self.text(column)
        firsts: dict[str, tuple[int, str]] = {}
        index = {
            cell: firsts.setdefault(fold(cell), (len(firsts), cell))[0]
            for cell in dict.fromkeys(cells)
        }
        for cell in index:
            if "\n" in cell:
                self.fail(cells.index(cell), f"{column} spans lines; check the quotation marks")
        return [name for _, name in firsts.values()], np.array([index[c] for c in cells], int)

    def stated(self, column: str, rows: Iterable[SupportsIndex]) -> frozenset[str]:
        """The values that an optional column has in these rows."""
        cells = self.cells.get(column)
        values = {cell.casefold() for cell in {cells[row] for row in rows}} if cells else {""}
        return frozenset(UNSTATED if value in MISSING else value for value in values)

    def switches(self, column: str) -> np.ndarray:
        """An optional column of true or false, as any of several programs writes them."""
        cells = [cell.casefold() for cell in self.cells.get(column, [""] * len(self.lines))]
        for cell in set(cells) - _TRUE - _FALSE:
            self.fail(cells.index(cell), f"{column} is {cell!r}; give TRUE or FALSE, or 1 or 0")
        return np.array([cell in _TRUE for cell in cells], bool)

    def only(self, keep: np.ndarray) -> "Table":
        cells = {name: list(compress(column, keep)) for name, column in self.cells.items()}
        return replace(self, lines=list(compress(self.lines, keep)), cells=cells)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether any number shows it; where semicolons separate, even one with three decimals."""
        return any(
            re.fullmatch(r"[-−]?\d+,\d+([eE].\d+)?", cell)
            and (self.delimiter == ";" or not THOUSANDS.fullmatch(cell))
            for column in self.cells.values()
            for cell in column
            if "," in cell
        )

    def numbers(self, column: str) -> Floats:
        """A column of finite numbers, written with a decimal point or a decimal comma."""
        values = np.fromiter(map(_number, self.text(column)), float)
        for row in np.flatnonzero(~np.isfinite(values)):
            self.fail(row, f"{column} is {self.cells[column][row]!r}, which is not a number")
        doubtful = "." if self._has_decimal_commas else ","
        for row in np.flatnonzero(np.abs(values) >= 1):
            if doubtful in (cell := self.cells[column][row]) and THOUSANDS.fullmatch(cell):
                self.fail(
                    row,
                    f"{column} is {cell!r}, which may have a thousands separator; "
                    "remove it, or add a decimal",
                )
        return values


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    others: bool = False,
    header: Sequence[str] = (),
) -> Table:
    """Read the named columns of a CSV file, however a spreadsheet or R has saved it.

    With ``others``, every column that has a heading is read. ``header`` is for a file without one.
    """
    lines = re.findall(".*\n|.+", read_text(path))
    if not any(map(str.strip, lines)):
        raise InputError(f"{path} is empty; it needs the columns {', '.join(required)}")
    start = 0 if header else _header_line(lines, [*required, *optional])
    delimiter = _delimiter(lines[start])
    rows = _rows(path, lines, start, delimiter)
    headings = [name.strip() for name in header or next(rows, (0, ()))[1]]
    block = list(islice(rows, _ROWS_AT_ONCE))
    if not header and _has_row_names(headings, [row for _, row in block]):
        headings.insert(0, "")
    while headings and not headings[-1]:
        headings.pop()
    keys = list(map(heading_key, headings))
    if others:
        if keys and keys[0] in _ROW_NAMES and required[0] not in keys:
            keys[0] = required[0]
        optional = [
            name for name, key in zip(headings, keys, strict=True) if key not in (*required, "")
        ]
    columns = _find_columns(path, keys, required, optional)

    table_lines: list[int] = []
    cells: dict[str, list[str]] = {name: [] for name in columns}
    needed = max(columns[name] for name in required) + 1
    while block:
        for line, row in block:
            if len(row) != len(keys):
                if len(row) < needed or "".join(row[len(keys) :]).strip():
                    raise InputError(
                        f"{path}, line {line}: the row has {len(row)} cells but the header has "
                        f"{len(keys)}; look for a missing or a stray {delimiter!r}"
                    )
                row += [""] * (len(keys) - len(row))
        table_lines += map(itemgetter(0), block)
        for name, place in columns.items():
            cells[name] += _cleaned([row[place] for _, row in block])
        block = list(islice(rows, _ROWS_AT_ONCE))
    return Table(path, table_lines, cells, keys, delimiter)


def heading_key(name: str) -> str:
    """What is left of a heading after people, R or MATLAB have changed its case and spaces."""
    return re.sub(r" |(?<!\d)\.|\.(?!\d)", "", re.sub(r"^x(?=\d)", "", fold(name)))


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


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan


def _delimiter(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list("\t;|, ")  # A heading is likelier to hold a comma than a semicolon.
    try:
        return sniffer.sniff(line[:1000].strip("\n"), ",;\t| ").delimiter
    except csv.Error:  # a line of one cell
        return ","


def _rows(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Those that are not blank, each with the number of its last line."""
    reader = csv.reader(
        islice(lines, start, None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = start
    try:
        for row in reader:
            line = start + reader.line_num
            if any(map(str.strip, row)):
                yield line, row
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: {error}; check its quotation marks") from None


def _header_line(lines: list[str], wanted: Sequence[str]) -> int:
    """The line that names most of the wanted columns; of several, the first that is no title."""
    filled = list(islice((n for n, line in enumerate(lines) if line.strip()), _HEADER_WITHIN))
    keys = set(map(heading_key, wanted))

    def merit(at: int) -> tuple[bool, int, bool, int]:
        two = [lines[n][:100_000] for n in filled[at : at + 2]]
        delimiter = _delimiter(two[0])
        own, *below = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in two
        )
        named = len(keys.intersection(map(heading_key, own)))
        tabular = (
            len(own) > 1
            and own[1].strip() != ""
            and all(len(row) - len(own) in (0, 1) for row in below)
        )
        return named > 1 or tabular, named, tabular, -at

    return filled[max(range(len(filled)), key=merit)]


def _describe(header: Sequence[str]) -> str:
    return f"its header has {', '.join(filter(None, header))[:300]}"


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table starts each row with a name of its own, which has no heading."""
    return (
        all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def _find_columns(
    path: Path, header: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    missing = [name for name in required if heading_key(name) not in header]
    if missing:
        raise MissingColumnError(
            f"{path} has no column {', '.join(missing)}. It needs {', '.join(required)}; "
            + _describe(header)
        )
    places, counts = {key: place for place, key in enumerate(header)}, Counter(header)
    wanted = [name for name in (*required, *optional) if heading_key(name) in places]
    for name in wanted:
        if counts[heading_key(name)] > 1:
            raise InputError(f"{path} has two columns called {name}; remove or rename one")
    return {name: places[heading_key(name)] for name in wanted}
