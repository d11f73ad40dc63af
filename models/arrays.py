"""Array types, and small operations that probability tables need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def normalize(weights: Floats) -> Floats:
    """Scale the last axis to sum to 1."""
    return weights / weights.sum(axis=-1, keepdims=True)


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def bounded_exp(exponent: Floats) -> Floats:
    """exp, in place, at most 1 and clear of the denormal numbers that would slow its products."""
    exponent.clip(0.8 * np.log(np.finfo(exponent.dtype).tiny), 0, out=exponent)
    return np.exp(exponent, out=exponent)
