"""Lattices, kernels and density estimates, in any space."""

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models import checks
from viewchain.models.arrays import Floats
from viewchain.models.errors import InputError
from viewchain.models.spaces import SPHERE, Space, densities


def fibonacci_lattice(count: int) -> Floats:
    """Return nearly evenly spaced points on the sphere.

    Parameters
    ----------
    count : int

    Returns
    -------
    ndarray of shape (count, 3)
    """
    return SPHERE.lattice(checks.whole(count, "count", least=1))


def kernel(
    centres: ArrayLike, points: ArrayLike, variance: float, *, space: Space = SPHERE
) -> Floats:
    """Return the Gaussian kernel around each centre, with a peak of 1.

    Parameters
    ----------
    centres, points : array_like
        Points of ``space``, one a row, as its ``locate`` gives them.
    variance : float
        The kernel's σ, in square radians.
    space : Space
        `SPHERE`, `SO3` or a `Circle`.

    Returns
    -------
    ndarray of shape (centres, points)
    """
    return space.kernel(
        space.check_points(centres, "centres"),
        space.check_points(points, "points"),
        checks.positive(variance, "variance"),
    )


def histograms(
    points: ArrayLike, groups: ArrayLike, lattice: ArrayLike, *, space: Space = SPHERE
) -> Floats:
    """Count each group's points at the nearest point of a lattice.

    Parameters
    ----------
    points, lattice : array_like
        Points of ``space``, one a row.
    groups : array_like of shape (points,)
        Each point's group, such as its iteration, numbered from 0.
    space : Space

    Returns
    -------
    ndarray of shape (groups.max() + 1, lattice)
    """
    places = np.atleast_2d(space.check_points(points, "points"))
    grid = space.check_points(lattice, "lattice")
    numbers = checks.non_negative(groups, "groups", dimensions=1)
    if (numbers % 1).any():
        raise InputError("groups must be whole numbers")
    checks.same_size(len(places), "points", len(numbers), "entries of groups")
    return densities.count_cells(space.snap(places, grid), numbers.astype(int), len(grid))


def kde(counts: ArrayLike, lattice: ArrayLike, variance: float, *, space: Space = SPHERE) -> Floats:
    """Smooth counts on a lattice into distributions on it.

    Parameters
    ----------
    counts : array_like of shape (..., lattice)
        As from `histograms`. No row may be all 0.
    lattice : array_like
        Points of ``space``, one a row.
    variance : float
        The kernel's σ, in square radians.
    space : Space

    Returns
    -------
    ndarray of the shape of ``counts``
    """
    grid = space.check_points(lattice, "lattice")
    weights = checks.counts(counts, "counts")
    checks.same_size(weights.shape[-1], "columns of counts", len(grid), "points of lattice")
    return densities.kde(weights, grid, checks.positive(variance, "variance"), space=space)
