"""The columns that hold views: our quaternions, an angle, or a convention that the user names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.files.cells import Table, is_missing
from viewchain.experiments.files.headings import MissingColumnError, describe_header
from viewchain.experiments.files.names import choose
from viewchain.experiments.files.tables import read_table
from viewchain.models.arrays import Floats, unit
from viewchain.models.errors import InputError
from viewchain.models.rotations import azimuth_elevation, positions, roll, views_at
from viewchain.models.spaces import SO3, Circle, Space

QUATERNION = SO3.columns
ANGLES = ("azimuth", "elevation", "roll")
_TOLERANCE = 0.02  # allows values rounded to two places
_NUMBERED = [[f"q{first + part}" for part in range(4)] for first in (0, 1)]
_MATRICES = [
    [f"{letter}{first + row}{first + column}" for row in range(3) for column in range(3)]
    for letter in "rm"
    for first in (0, 1)
]


def with_angles(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Rows that have `QUATERNION`, each with its `ANGLES` added."""
    rows = iter(rows)
    while block := list(islice(rows, 2000)):
        views = np.array([[row[column] for column in QUATERNION] for row in block])
        angles = np.column_stack([*azimuth_elevation(positions(views)), roll(views)]).round(4)
        for row, own in zip(block, angles.tolist(), strict=True):
            yield row | dict(zip(ANGLES, own, strict=True))


def read_quaternions(table: Table, columns: Sequence[str] = QUATERNION) -> Floats:
    views = _numbers(table, columns)
    lengths = np.hypot.reduce(views, axis=1)
    for row in np.flatnonzero(np.abs(lengths - 1) > _TOLERANCE):
        table.fail(row, f"the quaternion {', '.join(columns)} has length {lengths[row]:.4g}, not 1")
    return unit(views)


def _w_first(table: Table, columns: Sequence[str]) -> Floats:
    return np.roll(read_quaternions(table, columns), -1, axis=1)


def _matrices(table: Table, columns: Sequence[str]) -> Floats:
    from scipy.spatial.transform import Rotation

    matrices = _numbers(table, columns).reshape(-1, 3, 3)
    skew = np.abs(matrices @ matrices.mT - np.eye(3)).max(axis=(1, 2))
    for row in np.flatnonzero((skew > _TOLERANCE) | (np.linalg.det(matrices) < 0)):
        cause = "it scales or shears" if skew[row] > _TOLERANCE else "it mirrors"
        table.fail(row, f"the matrix {columns[0]} to {columns[-1]} is not a rotation: {cause}")
    return Rotation.from_matrix(matrices).as_quat()


def _degrees(table: Table, columns: Sequence[str]) -> Floats:
    angles = _numbers(table, columns)
    if len(angles) and 0 < np.abs(angles).max() < 2 * np.pi + _TOLERANCE:
        raise InputError(
            f"{table.path}: no angle is over 2π; for radians, give --convention radians"
        )
    return _from_angles(table, angles)


def _radians(table: Table, columns: Sequence[str]) -> Floats:
    angles = _numbers(table, columns)
    _check_radians(table, angles, remedy="give --convention degrees")
    return _from_angles(table, np.degrees(angles))


def _check_radians(table: Table, angles: Floats, *, remedy: str) -> None:
    for row in np.flatnonzero(np.abs(angles).max(axis=1) > 4 * np.pi):
        table.fail(row, f"an angle is over two turns; check its unit, or {remedy}")


def _from_angles(table: Table, angles: Floats) -> Floats:
    for row in np.flatnonzero(np.abs(angles[:, 1]) > 90.5):
        table.fail(
            row,
            f"elevation is {angles[row, 1]:.0f}°, but goes from −90° to 90°; check its unit, and "
            "that it is from the horizon",
        )
    return views_at(*angles.T)


def _numbers(table: Table, columns: Sequence[str]) -> Floats:
    return np.column_stack([table.numbers(column) for column in columns])


@dataclass(frozen=True)
class _Convention:
    spellings: Sequence[Sequence[str]]  # of its columns
    read: Callable[[Table, Sequence[str]], Floats]

    def columns(self, table: Table, prefix: str) -> list[str] | None:
        spellings = (_prefixed(prefix, each) for each in self.spellings)
        return next((each for each in spellings if table.has(each)), None)


CONVENTIONS = {
    "xyzw": _Convention([*_NUMBERED, "xyzw"], read_quaternions),
    "wxyz": _Convention([*_NUMBERED, "wxyz"], _w_first),
    "matrix": _Convention(_MATRICES, _matrices),
    "degrees": _Convention([ANGLES], _degrees),
    "radians": _Convention([ANGLES], _radians),
}


@dataclass
class ViewReader:
    """Reads the views in a data set's tables, which must all be of one kind.

    The columns decide: quaternions are read by name whatever the convention, and ``angle`` means
    a circle.
    """

    convention: str | None = None
    period: float | None = None  # of a circle, in degrees; None if nobody has stated it
    space: Space | None = field(default=None, init=False)  # known once a table has been read
    _angles: list[Floats] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.convention:
            self.convention = choose(self.convention, CONVENTIONS, "convention")

    def table(
        self,
        path: Path,
        required: Sequence[str],
        optional: Sequence[str],
        prefixes: Sequence[str] = ("",),
    ) -> Table:
        """Read a table that has a view in each row for each of these prefixes of column names."""
        spellings = CONVENTIONS[self.convention].spellings if self.convention else ()
        names = [*QUATERNION, *Circle.columns, *sorted({c for each in spellings for c in each})]
        wanted = [column for prefix in prefixes for column in _prefixed(prefix, names)]
        return read_table(path, required, [*optional, *wanted])

    def views(self, table: Table, prefix: str = "") -> Floats:
        """Return a table's views: quaternions of shape (rows, 4), or degrees of shape (rows, 1)."""
        columns = self._columns(table, prefix)
        if columns == _prefixed(prefix, Circle.columns):
            self._settle(table, Circle() if self.period is None else Circle(self.period))
            angles = _numbers(table, columns)
            if self.convention == "radians":
                _check_radians(table, angles, remedy="leave out --convention")
                angles = np.degrees(angles)
            self._angles.append(angles)
            return angles
        self._settle(table, SO3)
        if self.convention and columns != _prefixed(prefix, QUATERNION):
            return CONVENTIONS[self.convention].read(table, columns)
        order = [column for column in table.header if column in QUATERNION]
        # Our own exports have the angles too, and may stand beside tables from elsewhere.
        if self.convention == "wxyz" and order and order[0] != "qw" and not table.has(ANGLES):
            raise InputError(
                f"{table.path} names its columns {', '.join(order)}, which is not w first. If the "
                "names are right, put qw first or leave out --convention; if not, call them "
                "q0 to q3"
            )
        return read_quaternions(table, columns)

    def is_empty(self, table: Table, prefix: str) -> np.ndarray:
        """Find the rows in which every cell of the view is empty."""
        columns = [table.cells[column] for column in self._columns(table, prefix)]
        return np.array([all(map(is_missing, cells)) for cells in zip(*columns, strict=True)], bool)

    def check_period(self, folder: Path) -> None:
        """Refuse the angles read so far if their unit or their period is in doubt."""
        angles = np.concatenate([np.empty((0, 1)), *self._angles])
        if not len(angles):
            return
        widest = np.abs(angles).max()
        if 0 < widest < 2 * np.pi + _TOLERANCE and (self.period or 360) > 4 * np.pi:
            raise InputError(
                f"{folder}: no angle is over 2π; for radians, give --convention radians"
            )
        # A few responses may lie past the ends, if nobody wrapped them.
        low, high = np.quantile(angles, [0.025, 0.975])
        if self.period is None and high - low <= 200:
            raise InputError(
                f"{folder}: nearly all angles are from {low:.0f}° to {high:.0f}°. Give "
                "--period 180 if the stimulus repeats after half a turn, as a line does, or "
                "--period 360 if it does not"
            )

    def _settle(self, table: Table, space: Space) -> None:
        if self.space and space != self.space:
            raise InputError(
                f"{table.path} has {', '.join(space.columns)}, but the data set's other tables "
                f"have {', '.join(self.space.columns)}; keep angles and 3D views apart"
            )
        self.space = space

    def _columns(self, table: Table, prefix: str) -> list[str]:
        named = CONVENTIONS[self.convention] if self.convention else None
        ours = _prefixed(prefix, QUATERNION)
        for columns in (
            ours,
            named and named.columns(table, prefix),
            _prefixed(prefix, Circle.columns),
        ):
            if columns and table.has(columns):
                return columns
        expected = _prefixed(prefix, named.spellings[0]) if named else ours
        missing = ", ".join(column for column in expected if not table.has([column]))
        fitting = [name for name, each in CONVENTIONS.items() if each.columns(table, prefix)]
        if fitting:
            remedy = f"for its columns, give --convention {' or '.join(fitting)}"
        else:
            remedy = f"{describe_header(table.header)}. On a circle, it needs {prefix}angle instead"
        raise MissingColumnError(f"{table.path} has no column {missing}; {remedy}")


def _prefixed(prefix: str, columns: Iterable[str]) -> list[str]:
    return [prefix + column for column in columns]
