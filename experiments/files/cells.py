"""A table's cells, and how they are read as names, numbers or switches."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NoReturn, SupportsIndex

import numpy as np

from viewchain.experiments.files.headings import NAME_COLUMNS, heading_key
from viewchain.experiments.files.names import label_key, lower_case
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError

UNSTATED = "unstated"
# An empty cell, and in lower case what R, MATLAB, Excel, pandas and SQL make of one.
MISSING = ("", "na", "nan", "n/a", "#n/a", "<na>", "null")
THOUSANDS = re.compile(r"[-−]?[1-9]\d{0,2}[.,]\d{3}")  # or three decimals
# What a spreadsheet shows in place of a formula that fails, such as #NAME?, #DIV/0! or #¡VALOR!,
# or of a number too wide for its column. #N/A is not among them, since it marks a missing value.
_SPREADSHEET_ERROR = re.compile(r"#[¿¡]?[^\W\da-z_][^\sa-z]*[!?]|#NV|#N/[BD]|#{3,}|Err:\d{3}")
# Excel translates them.
_TRUE = {"1", "true", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {*MISSING, "0", "false", "no", "falsch", "faux", "falso", "onwaar"}


@dataclass(frozen=True)
class Unread:
    """A column that was not asked for, by which a reader can tell that it should have been."""

    place: int
    heading: str
    first_cells: list[str]


@dataclass(frozen=True)
class Table:
    """The cells of a table's wanted columns, as text, with the line on which each row stands."""

    path: Path
    lines: Sequence[int]
    cells: dict[str, list[str]]
    _: KW_ONLY
    places: dict[str, int]  # of those columns in the file, from 0
    header: Sequence[str]  # every column, as `heading_key` spells it
    delimiter: str
    fingerprints: Ints  # the same for rows that are equal in every unread column with a heading
    unread: list[Unread]

    def has(self, columns: Iterable[str]) -> bool:
        return all(heading_key(column) in self.header for column in columns)

    def where(self, row: SupportsIndex) -> str:
        return f"{self.path}, line {self.lines[int(row)]}"

    def fail(self, row: SupportsIndex, problem: str) -> NoReturn:
        raise InputError(f"{self.where(row)}: {problem}")

    def text(self, column: str) -> list[str]:
        """A column in which no cell may be empty."""
        self.refuse_spreadsheet_errors(column)
        cells = self.cells[column]
        if "" in cells:
            self.fail(cells.index(""), f"{column} is empty; fill it in, or remove the row")
        return cells

    def optional(self, column: str) -> list[str]:
        """Return a column's cells, which are all empty if the table lacks it."""
        self.refuse_spreadsheet_errors(column)
        return self.cells.get(column) or [""] * len(self.lines)

    def refuse_spreadsheet_errors(self, column: str) -> None:
        """Refuse a cell such as #NAME?, which would else be taken for a word or a name."""
        cells = self.cells.get(column, [])
        for cell in filter(_SPREADSHEET_ERROR.fullmatch, dict.fromkeys(cells)):
            self.fail(
                cells.index(cell),
                f"{column} is {cell!r}, a spreadsheet's error value. Excel takes text that starts "
                "with -, + or =, such as -side, for a formula, and saves the error in its place. "
                "Type the cell again, with an apostrophe before such text: '-side",
            )

    def keywords(self, column: str) -> np.ndarray:
        """Return an optional column in lower case, with "" for a missing value."""
        cells = self.optional(column)
        lowered = {cell: "" if is_missing(cell) else lower_case(cell) for cell in set(cells)}
        return np.array([lowered[cell] for cell in cells], object)

    def labels(self, column: str) -> tuple[list[str], Ints]:
        """The column's distinct names, whatever their case and spacing, and each row's index."""
        cells = self.text(column)
        firsts: dict[str, tuple[int, str]] = {}
        index = {
            cell: firsts.setdefault(label_key(cell), (len(firsts), cell))[0]
            for cell in dict.fromkeys(cells)
        }
        for cell in index:
            if "\n" in cell:
                self.fail(cells.index(cell), f"{column} spans lines; check the quotation marks")
        return [name for _, name in firsts.values()], np.array([index[c] for c in cells], int)

    def stated(self, column: str, rows: Iterable[SupportsIndex]) -> frozenset[str]:
        """The values that an optional column has in these rows."""
        cells = self.cells.get(column)
        values = {cells[row] for row in rows} if cells else {""}
        values = {lower_case(value).rstrip(".") for value in values}
        return frozenset(UNSTATED if value in MISSING else value for value in values)

    def switches(self, column: str) -> np.ndarray:
        """An optional column of true or false, as any of several programs writes them."""
        cells = self.optional(column)
        keys = {cell: label_key(cell) for cell in dict.fromkeys(cells)}
        for cell, key in keys.items():
            # A lone dash or stop has an empty key too, but does not say which it means.
            if key not in _TRUE | _FALSE or (cell and not key):
                self.fail(cells.index(cell), f"{column} is {cell!r}; give TRUE or FALSE, or 1 or 0")
        return np.array([keys[cell] in _TRUE for cell in cells], bool)

    def only(self, keep: np.ndarray) -> "Table":
        """Return the table with just the rows in which ``keep`` is true."""
        if keep.all():
            return self
        return replace(
            self,
            lines=list(compress(self.lines, keep)),
            cells={name: list(compress(column, keep)) for name, column in self.cells.items()},
            fingerprints=self.fingerprints[keep],
            unread=[
                replace(column, first_cells=list(compress(column.first_cells, keep)))
                for column in self.unread
            ],
        )

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether any number shows it; where semicolons separate, even one with three decimals."""
        return any(
            re.fullmatch(r"[-−]?\d+,\d+([eE].\d+)?", cell)
            and (self.delimiter == ";" or not THOUSANDS.fullmatch(cell))
            for name, column in self.cells.items()
            if name not in NAME_COLUMNS
            for cell in column
            if "," in cell
        )

    def numbers(self, column: str) -> Floats:
        """A column of finite numbers, written with a decimal point or a decimal comma."""
        values = np.fromiter(map(to_number, self.text(column)), float)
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

    def amounts(self, column: str) -> Floats:
        """Return a column of numbers, none of which is negative."""
        values = self.numbers(column)
        for row in np.flatnonzero(values < 0):
            self.fail(row, f"{column} is negative")
        return values


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def is_spreadsheet_error(cell: str) -> bool:
    """Return whether a cell is one such as #NAME? or #VALUE!, in any of Excel's languages."""
    return bool(_SPREADSHEET_ERROR.fullmatch(cell))


def to_number(cell: str) -> float:
    """Return a cell's number, or NaN if it holds none."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan
