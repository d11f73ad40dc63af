"""Array types, and the two operations that every probability table needs."""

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
