"""Lattices, kernels, interpolation and density estimates on the sphere of view positions."""

from typing import TYPE_CHECKING

import numpy as np

from models.arrays import Floats, Ints, normalize

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def fibonacci_lattice(count: int) -> Floats:
    """``count`` nearly evenly spaced unit vectors, spiralling from +Y to −Y. Shape (count, 3)."""
    steps = np.arange(count)
    height = 1 - (2 * steps + 1) / count
    radius = np.sqrt(1 - height**2)
    turn = steps * np.pi * (3 - np.sqrt(5))
    return np.column_stack([radius * np.sin(turn), height, radius * np.cos(turn)])


def kernel(centres: Floats, points: Floats, variance: float) -> Floats:
    """``exp(−‖a − b‖² / 2σ)`` between unit vectors, σ being a variance. (centres, points)."""
    exponent = centres @ points.T
    exponent -= 1
    exponent /= variance
    # Denormal numbers would slow every product that the result enters.
    exponent.clip(0.8 * np.log(np.finfo(exponent.dtype).tiny), 0, out=exponent)
    return np.exp(exponent, out=exponent)


def snap(points: Floats, lattice: Floats) -> Ints:
    """The index of the lattice point nearest to each point."""
    from scipy.spatial import KDTree

    return KDTree(lattice).query(points)[1]


def histograms(points: Floats, groups: Ints, lattice: Floats) -> Floats:
    """Count each group's points on the lattice. Shape (groups.max() + 1, lattice)."""
    counts = np.zeros((groups.max() + 1, len(lattice)))
    np.add.at(counts, (groups, snap(points, lattice)), 1)
    return counts


def kde(counts: Floats, lattice: Floats, variance: float) -> Floats:
    """Smooth rows of counts on a lattice into distributions on it."""
    return normalize(counts @ kernel(lattice, lattice, variance))


def interpolation(lattice: Floats, points: Floats) -> "csr_array":
    """The matrix that carries values on a lattice linearly to other points. (points, lattice).

    A row holds the barycentric weights of the lattice triangle that the point's ray passes through.
    """
    from scipy.sparse import csr_array
    from scipy.spatial import ConvexHull

    hull = ConvexHull(lattice)
    # A ray leaves a convex solid through the first plane that it meets.
    planes = hull.equations[:, :3] / -hull.equations[:, 3:]
    blocks = np.array_split(points, len(points) // 500 + 1)
    corners = hull.simplices[
        np.concatenate([(block @ planes.T).argmax(axis=1) for block in blocks])
    ]
    weights = np.linalg.solve(lattice[corners].transpose(0, 2, 1), points[:, :, None])[:, :, 0]
    rows = np.repeat(np.arange(len(points)), 3)
    return csr_array(
        (normalize(weights.clip(0)).ravel(), (rows, corners.ravel())),
        shape=(len(points), len(lattice)),
    )
