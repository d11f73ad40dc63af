"""Kernels and density estimates in either space that views are placed in.

Points of three coordinates are positions on the sphere; points of four are whole views, in SO(3).
"""

from typing import TYPE_CHECKING, Protocol

import numpy as np

from models import so3, sphere
from models.arrays import Floats, Ints, normalize

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Space(Protocol):
    """What the modules `sphere` and `so3` both provide."""

    NAME: str

    def lattice(self, count: int) -> Floats: ...
    def locate(self, views: Floats) -> Floats: ...
    def on_sphere(self, points: Floats) -> Floats: ...
    def angles_deg(self, first: Floats, second: Floats) -> Floats: ...
    def kernel(self, centres: Floats, points: Floats, variance: float) -> Floats: ...
    def snap(self, points: Floats, lattice: Floats) -> Ints: ...
    def interpolation(self, lattice: Floats, points: Floats) -> "csr_array": ...
    def table_points(self) -> Floats: ...
    def table_rows(self, points: Floats, rotations: Floats) -> Ints: ...


SPACES: dict[str, Space] = {"sphere": sphere, "so3": so3}


def space_of(points: Floats) -> Space:
    return SPACES["so3" if points.shape[-1] == 4 else "sphere"]


def kernel(centres: Floats, points: Floats, variance: float) -> Floats:
    """The Gaussian kernel, σ being a variance, with a peak of 1. Shape (centres, points)."""
    return space_of(points).kernel(centres, points, variance)


def histograms(points: Floats, groups: Ints, lattice: Floats) -> Floats:
    """Count each group's points on the lattice. Shape (groups.max() + 1, lattice)."""
    return count_cells(space_of(points).snap(points, lattice), groups, len(lattice))


def count_cells(cells: Ints, groups: Ints, size: int) -> Floats:
    """The same, for points that are snapped already."""
    counts = np.zeros((groups.max() + 1, size))
    np.add.at(counts, (groups, cells), 1)
    return counts


def kde(counts: Floats, lattice: Floats, variance: float) -> Floats:
    """Smooth rows of counts on a lattice into distributions on it."""
    return normalize(counts @ kernel(lattice, lattice, variance))


def density(
    views: Floats, lattice: Floats, variance: float, weights: Floats | None = None
) -> Floats:
    """The KDE of some views, as one distribution on the lattice."""
    space = space_of(lattice)
    counts = np.bincount(space.snap(space.locate(views), lattice), weights, len(lattice))
    return kde(counts.astype(float), lattice, variance)
