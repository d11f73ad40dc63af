"""The one reader and the one writer of tables."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any, NoReturn, SupportsIndex

import numpy as np

from experiments.dataset.files import read_text
from experiments.dataset.names import fold
from models.arrays import Floats, Ints
from models.errors import InputError

UNSTATED = "unstated"
_HEADER_WITHIN = 50  # lines
# Excel translates them.
_TRUE = {"1", "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {"", "na", "0", "false", "falsch", "faux", "falso", "onwaar"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Table:
    """The cells of a table's wanted columns, as text, with the line on which each row stands."""

    path: Path
    lines: Sequence[int]
    cells: dict[str, list[str]]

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
        return [name for _, name in firsts.values()], np.array([index[c] for c in cells], int)

    def stated(self, column: str, rows: Iterable[SupportsIndex]) -> frozenset[str]:
        """The values that an optional column has in these rows."""
        cells = self.cells.get(column)
        return frozenset(
            {cells[row].casefold() or UNSTATED for row in rows} if cells else [UNSTATED]
        )

    def switches(self, column: str) -> np.ndarray:
        """An optional column of true or false, as any of several programs writes them."""
        cells = [cell.casefold() for cell in self.cells.get(column, [""] * len(self.lines))]
        for cell in set(cells) - _TRUE - _FALSE:
            self.fail(cells.index(cell), f"{column} is {cell!r}; give TRUE or FALSE, or 1 or 0")
        return np.array([cell in _TRUE for cell in cells], bool)

    def only(self, keep: np.ndarray) -> "Table":
        cells = {name: list(compress(column, keep)) for name, column in self.cells.items()}
        return Table(self.path, list(compress(self.lines, keep)), cells)

    def numbers(self, column: str) -> Floats:
        """A column of finite numbers, written with a decimal point or a decimal comma."""
        values = np.array([_number(cell) for cell in self.text(column)])
        for row in np.flatnonzero(~np.isfinite(values)):
            self.fail(row, f"{column} is {self.cells[column][row]!r}, which is not a number")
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
    lines = io.StringIO(read_text(path)).readlines()
    start = 0 if header else _header_line(path, lines, required)
    try:
        delimiter = csv.Sniffer().sniff(lines[start].strip("\n"), ",;\t| ").delimiter
    except csv.Error:  # a header of one column
        delimiter = ","
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    numbered = []
    try:
        headings = [name.strip() for name in header or next(reader)]
        # Tuples, since the garbage collector would go through lists again and again.
        for row in map(tuple, reader):
            if any(map(str.strip, row)):
                numbered.append((start + reader.line_num, row))
    except csv.Error as error:
        line = numbered[-1][0] + 1 if numbered else start + 2
        raise InputError(f"{path}, line {line}: {error}; check its quotation marks") from None

    if not header and _has_row_names(headings, [row for _, row in numbered]):
        headings.insert(0, "")
    while headings and not headings[-1]:
        headings.pop()
    if others and headings and not headings[0] and required[0] not in map(fold, headings):
        headings[0] = required[0]  # R and pandas save a matrix's row names without a heading.
    header = [fold(name) for name in headings]
    if others:
        optional = [name for name in headings if name and fold(name) not in required]
    columns = _find_columns(path, header, required, optional)
    needed = max(columns[name] for name in required) + 1
    for line, row in numbered:
        if len(row) < needed or "".join(row[len(header) :]).strip():
            raise InputError(
                f"{path}, line {line}: the row has {len(row)} cells but the header has "
                f"{len(header)}; look for a missing or a stray {delimiter!r}"
            )
    pick, padding = itemgetter(*columns.values(), 0), ("",) * len(header)
    picked = [pick(row if len(row) >= len(header) else row + padding) for _, row in numbered]
    cells = {name: _cleaned(map(itemgetter(n), picked)) for n, name in enumerate(columns)}
    return Table(path, [line for line, _ in numbered], cells)


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], encoding: str = "utf-8"
) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_guarded(row.get(column)) for column in columns] for row in rows)


def _guarded(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _cleaned(column: Iterable[str]) -> list[str]:
    cells = list(map(str.strip, column))
    return list(map(_unguarded, cells)) if "'" in "".join(cells) else cells


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell.startswith(_FORMULA_STARTS, 1) else cell


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan


def _header_line(path: Path, lines: list[str], required: Sequence[str]) -> int:
    """The first of the lines that name most of the required columns."""
    if not "".join(lines[:_HEADER_WITHIN]).strip():
        raise InputError(f"{path} is empty; it needs the columns {', '.join(required)}")
    words = [re.findall(r"\w+", line.casefold()) for line in lines[:_HEADER_WITHIN]]
    return max(range(len(words)), key=lambda n: (len(set(required) & set(words[n])), -n))


def _has_row_names(header: list[str], rows: list[tuple[str, ...]]) -> bool:
    """R's write.table starts each row with a name of its own, which has no heading."""
    return (
        all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def _find_columns(
    path: Path, header: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    missing = [name for name in required if fold(name) not in header]
    if missing:
        raise InputError(
            f"{path} has no column {', '.join(missing)}. It needs {', '.join(required)}; "
            f"its header has {', '.join(filter(None, header))[:300]}"
        )
    wanted = [name for name in (*required, *optional) if fold(name) in header]
    for name in wanted:
        if header.count(fold(name)) > 1:
            raise InputError(f"{path} has two columns called {name}; remove or rename one")
    return {name: header.index(fold(name)) for name in wanted}
