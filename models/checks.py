"""Checks on the arrays and numbers that callers hand in.

Each returns its input in the form that the mathematics assumes, or raises an `InputError`.
``name`` is the argument's name, for the message.
"""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models.arrays import Floats, normalize
from viewchain.models.errors import InputError

_SUM_TOLERANCE = 1e-3
_LENGTH_TOLERANCE = 0.02  # allows coordinates rounded to two places


def finite(values: ArrayLike, name: str, *, dimensions: int | None = None) -> Floats:
    array = _numbers(values, name, dimensions)
    if not np.isfinite(array).all():
        raise InputError(f"{name} has a missing or infinite value")
    return array


def non_negative(values: ArrayLike, name: str, *, dimensions: int | None = None) -> Floats:
    array = _numbers(values, name, dimensions)
    if not (array.min(initial=0) >= 0 and array.max(initial=0) < np.inf):  # NaN fails both.
        raise InputError(f"{name} has a negative or missing value")
    return array


def counts(values: ArrayLike, name: str, *, dimensions: int | None = None) -> Floats:
    """Return weights along the last axis, of which each row has some."""
    array = non_negative(values, name, dimensions=dimensions)
    if array.ndim == 0:
        raise InputError(f"{name} must be an array of counts or probabilities, not one number")
    for row in np.flatnonzero(~array.any(axis=-1)):
        raise InputError(f"{_row(array, row, name)} is all 0, so it is no distribution")
    return array


def proportions(values: ArrayLike, name: str, *, dimensions: int | None = None) -> Floats:
    """Return counts or probabilities, scaled to sum to 1 along the last axis."""
    return normalize(counts(values, name, dimensions=dimensions))


def distributions(values: ArrayLike, name: str, *, dimensions: int) -> Floats:
    """Return rows that already sum to 1: those that do not may be distances, or transposed."""
    array = non_negative(values, name, dimensions=dimensions).astype(float, copy=False)
    sums = np.atleast_1d(array.sum(axis=-1))
    worst = np.abs(sums - 1).argmax()
    if abs(sums[worst] - 1) > _SUM_TOLERANCE:
        where = _row(array, worst, name)
        raise InputError(f"{where} sums to {sums[worst]:.6g}; divide it by its sum")
    return normalize(array)


def domain(source: ArrayLike, meanings: ArrayLike) -> tuple[Floats, Floats]:
    """Return a source p(m), and a meaning for each of its entries."""
    checked_source = distributions(source, "source", dimensions=1)
    checked_meanings = distributions(meanings, "meanings", dimensions=2)
    _one_row_each(checked_source, checked_meanings, "meanings")
    return checked_source, checked_meanings


def encoder(values: ArrayLike, source: Floats, name: str = "encoder") -> Floats:
    """Return q(w|m) from counts or probabilities of shape (meanings, words)."""
    _one_row_each(source, finite(values, name, dimensions=2), name)
    return proportions(values, name)


def distances(values: ArrayLike, name: str) -> Floats:
    """Return a matrix of distances. If it is square, each thing must be nearest to itself."""
    array = non_negative(values, name, dimensions=2)
    if len(array) == array.shape[1] and (array.diagonal() > array.min(axis=1) + 1e-6).any():
        raise InputError(
            f"{name} has a row that is not nearest to itself; give distances, not similarities"
        )
    return array


def unit_vectors(values: ArrayLike, name: str, *, coordinates: int) -> Floats:
    """Return vectors of length 1 along the last axis, allowing for rounding."""
    array = finite(values, name)
    if array.shape[-1:] != (coordinates,):
        raise InputError(
            f"{name} must have {coordinates} coordinates along its last axis, but has shape "
            f"{array.shape}"
        )
    lengths = np.sqrt(np.vecdot(array, array))[..., None]
    errors = np.abs(lengths - 1)
    for row in np.flatnonzero(errors > _LENGTH_TOLERANCE):
        raise InputError(f"{_row(array, row, name)} has length {lengths.flat[row]:.4g}, not 1")
    return array / lengths if (errors > 1e-6).any() else array


def quaternions(values: ArrayLike, name: str) -> Floats:
    return unit_vectors(values, name, coordinates=4)


def same_size(first: int, first_name: str, second: int, second_name: str) -> None:
    """Refuse two sizes that differ. Each name says what was counted, such as "rows of counts"."""
    if first != second:
        raise InputError(
            f"there are {first} {first_name} but {second} {second_name}; they must be as many"
        )


def positive(value: float, name: str) -> float:
    if not (isinstance(value, Real) and 0 < value < np.inf):
        raise InputError(f"{name} must be a finite number above 0, but is {value!r}")
    return value


def whole(value: int, name: str, *, least: int, most: float = np.inf) -> int:
    if not (isinstance(value, Integral) and least <= value <= most):
        bounds = f"from {least} to {most:,}" if most < np.inf else f"of at least {least}"
        raise InputError(f"{name} must be a whole number {bounds}, but is {value!r}")
    return value


def _numbers(values: ArrayLike, name: str, dimensions: int | None) -> Floats:
    """Return an array of floats. One that is that already keeps its precision."""
    try:
        array = np.asarray(values)
        if array.dtype not in (np.float32, np.float64):
            array = array.astype(float, casting="unsafe" if array.dtype == object else "same_kind")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of real numbers") from None
    if dimensions is not None and (array.ndim != dimensions or array.size == 0):
        raise InputError(f"{name} must be a {dimensions}-D array, but has shape {array.shape}")
    return array


def _one_row_each(source: Floats, rows: Floats, name: str) -> None:
    if len(source) != len(rows):
        raise InputError(
            f"source has {len(source)} entries but {name} has {len(rows)} rows; "
            "give one row for each entry"
        )


def _row(array: Floats, row: int | np.integer, name: str) -> str:
    return f"row {row} of {name}" if array.ndim > 1 else name
