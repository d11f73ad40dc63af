"""Kernels and density estimates, in any space."""

import numpy as np

from models.arrays import Floats, Ints, normalize
from models.errors import InputError
from models.spaces.base import Space
from models.spaces.sphere import SPHERE


def kernel(centres: Floats, points: Floats, variance: float, *, space: Space = SPHERE) -> Floats:
    """Return the Gaussian kernel around each centre, with a peak of 1.

    Parameters
    ----------
    centres, points : ndarray
        Points of ``space``, one a row.
    variance : float
        The kernel's σ, in square radians.
    space : Space
        `SPHERE`, `SO3` or a `Circle`.

    Returns
    -------
    ndarray of shape (centres, points)
    """
    check_points(points, space)
    return space.kernel(centres, points, variance)


def histograms(points: Floats, groups: Ints, lattice: Floats, *, space: Space = SPHERE) -> Floats:
    """Count each group's points on the lattice. Shape (groups.max() + 1, lattice)."""
    check_points(points, space)
    return count_cells(space.snap(points, lattice), groups, len(lattice))


def count_cells(cells: Ints, groups: Ints, size: int) -> Floats:
    """Do the same for points that are snapped already."""
    counts = np.zeros((groups.max() + 1, size))
    np.add.at(counts, (groups, cells), 1)
    return counts


def kde(counts: Floats, lattice: Floats, variance: float, *, space: Space = SPHERE) -> Floats:
    """Smooth rows of counts on a lattice into distributions on it."""
    return normalize(counts @ kernel(lattice, lattice, variance, space=space))


def density(
    views: Floats, lattice: Floats, variance: float, *, space: Space, weights: Floats | None = None
) -> Floats:
    """Return the KDE of some views, as one distribution on the lattice."""
    counts = np.bincount(space.snap(space.locate(views), lattice), weights, len(lattice))
    return kde(counts.astype(float), lattice, variance, space=space)


def check_points(points: Floats, space: Space) -> None:
    """Refuse points of another space, whose distances would come out wrong without an error."""
    if points.shape[-1] != space.coordinates:
        raise InputError(
            f"a point of {space.title} has {space.coordinates} coordinates, but these have "
            f"{points.shape[-1]}; give space=SO3 for quaternions, or space=Circle() for a circle"
        )
