"""Density estimates, in any space."""

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.spaces.base import Space
from viewchain.models.spaces.sphere import SPHERE


def count_cells(cells: Ints, groups: Ints, size: int) -> Floats:
    """Count each group's cells of a lattice. Shape (groups.max() + 1, size)."""
    counts = np.zeros((groups.max() + 1, size))
    np.add.at(counts, (groups, cells), 1)
    return counts


def kde(counts: Floats, lattice: Floats, variance: float, *, space: Space = SPHERE) -> Floats:
    """Smooth rows of counts on a lattice into distributions on it."""
    return normalize(counts @ space.kernel(lattice, lattice, variance))


def density(
    views: Floats, lattice: Floats, variance: float, *, space: Space, weights: Floats | None = None
) -> Floats:
    """Return the KDE of some views, as one distribution on the lattice."""
    counts = np.bincount(space.snap(space.locate(views), lattice), weights, len(lattice))
    return kde(counts.astype(float), lattice, variance, space=space)
