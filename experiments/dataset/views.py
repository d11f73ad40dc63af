"""The columns that hold views: our quaternions, or another convention that the user names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from experiments.dataset.names import choose
from experiments.dataset.tables import Table, read_table
from models.arrays import Floats, unit
from models.errors import InputError
from models.rotations import azimuth_elevation, positions, roll, views_at

QUATERNION = ("qx", "qy", "qz", "qw")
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
    for row in np.flatnonzero(np.abs(angles).max(axis=1) > 4 * np.pi):
        table.fail(row, "an angle is over two turns; check its unit, or give --convention degrees")
    return _from_angles(table, np.degrees(angles))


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

    def columns(self, table: Table) -> Sequence[str] | None:
        return next((each for each in self.spellings if table.has(each)), None)


CONVENTIONS = {
    "xyzw": _Convention([*_NUMBERED, "xyzw"], read_quaternions),
    "wxyz": _Convention([*_NUMBERED, "wxyz"], _w_first),
    "matrix": _Convention(_MATRICES, _matrices),
    "degrees": _Convention([ANGLES], _degrees),
    "radians": _Convention([ANGLES], _radians),
}


def read_view_table(
    path: Path, required: Sequence[str], optional: Sequence[str], convention: str | None = None
) -> tuple[Table, Floats]:
    """A table and its views. `QUATERNION` is read by name, whatever the convention."""
    name = convention and choose(convention, CONVENTIONS, "convention")
    spellings = CONVENTIONS[name].spellings if name else ()
    table = read_table(path, required, [*optional, *QUATERNION, *{c for s in spellings for c in s}])
    if table.has(QUATERNION):
        order = [column for column in table.header if column in QUATERNION]
        # Our own exports have the angles too, and may stand beside tables from elsewhere.
        if name == "wxyz" and order[0] != "qw" and not table.has(ANGLES):
            raise InputError(
                f"{path} names its columns {', '.join(order)}, which is not w first. If the names "
                "are right, put qw first or leave out --convention; if not, call them q0 to q3"
            )
        return table, read_quaternions(table)
    if name and (columns := CONVENTIONS[name].columns(table)):
        return table, CONVENTIONS[name].read(table, columns)
    missing = ", ".join(c for c in (spellings[0] if name else QUATERNION) if not table.has([c]))
    fitting = " or ".join(other for other, each in CONVENTIONS.items() if each.columns(table))
    remedy = f"for its columns, give --convention {fitting}" if fitting else table.describe_header()
    raise InputError(f"{path} has no column {missing}; {remedy}")
