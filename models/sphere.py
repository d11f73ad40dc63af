"""The sphere of view positions. Its points are unit vectors."""

from typing import TYPE_CHECKING

import numpy as np

from models.arrays import Floats, Ints, bounded_exp, normalize
from models.rotations import azimuth_elevation, matrices, points_at, positions

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NAME = "the sphere"


def lattice(count: int) -> Floats:
    """``count`` nearly evenly spaced unit vectors, spiralling from +Y to −Y. Shape (count, 3)."""
    steps = np.arange(count)
    height = 1 - (2 * steps + 1) / count
    radius = np.sqrt(1 - height**2)
    turn = steps * np.pi * (3 - np.sqrt(5))
    return np.column_stack([radius * np.sin(turn), height, radius * np.cos(turn)])


def locate(views: Floats) -> Floats:
    return positions(views)


def on_sphere(points: Floats) -> Floats:
    return points


def angles_deg(first: Floats, second: Floats) -> Floats:
    return np.degrees(np.arccos(np.vecdot(first, second).clip(-1, 1)))


def kernel(centres: Floats, points: Floats, variance: float) -> Floats:
    """``exp(−‖a − b‖² / 2σ)`` between unit vectors, σ being a variance. (centres, points)."""
    exponent = centres @ points.T
    exponent -= 1
    exponent /= variance
    return bounded_exp(exponent)


def snap(points: Floats, lattice: Floats) -> Ints:
    """The index of the lattice point nearest to each point."""
    from scipy.spatial import KDTree

    return KDTree(lattice).query(points)[1]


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


def table_points() -> Floats:
    """The point that each row of a lookup table stands for: each whole degree of both angles."""
    return points_at(np.arange(-180, 181), np.arange(-90, 91)[:, None]).reshape(-1, 3)


def table_rows(points: Floats, rotations: Floats) -> Ints:
    """The row of each point, after each rotation of the object's frame. (points, rotations)."""
    turned = np.tensordot(points, matrices(rotations), (1, 1)).astype(np.float32)
    azimuth, elevation = azimuth_elevation(turned)
    return (elevation + 90.5).astype(np.intp) * 361 + (azimuth + 180.5).astype(np.intp)
