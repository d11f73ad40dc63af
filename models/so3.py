"""SO(3), the space of whole views: position and roll together. Its points are unit quaternions."""

import math
from typing import TYPE_CHECKING

import numpy as np

from models import sphere
from models.arrays import Floats, Ints, bounded_exp, normalize, unit
from models.rotations import angle_between, azimuth_elevation, positions, views_at

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NAME = "SO(3)"
# The lookup table has a row for each cell of four cubes, one for each part of a quaternion that
# can be its largest. No view is more than 6° from the centre of its cell.
_CELLS = 32


def lattice(count: int) -> Floats:
    """At least ``count`` nearly evenly spaced views: a Fibonacci lattice, each point at every roll.

    Every position has the same rolls, so that the lattice itself favours none.
    """
    rolls = 2 * round((math.pi * count) ** (1 / 3) / 2)  # as far apart as the positions
    azimuth, elevation = azimuth_elevation(sphere.lattice(math.ceil(count / rolls)))
    angles = np.arange(rolls) * 360 / rolls
    return views_at(azimuth[:, None], elevation[:, None], angles).reshape(-1, 4)


def locate(views: Floats) -> Floats:
    return views


def on_sphere(points: Floats) -> Floats:
    return positions(points)


def angles_deg(first: Floats, second: Floats) -> Floats:
    return angle_between(first, second)


def kernel(centres: Floats, points: Floats, variance: float) -> Floats:
    """``exp(−θ² / 2σ)`` of the geodesic angle θ in radians, σ being a variance."""
    half_angles = np.arccos(np.abs(centres @ points.T).clip(0, 1))
    return bounded_exp(half_angles**2 * (-2 / variance))


def snap(points: Floats, lattice: Floats) -> Ints:
    """The index of the lattice view nearest to each view."""
    return sphere.snap(points, np.concatenate([lattice, -lattice])) % len(lattice)


def interpolation(lattice: Floats, points: Floats) -> "csr_array":
    """The matrix that carries values to other views, by a kernel of half the lattice's spacing."""
    from scipy.sparse import csr_array

    weights = kernel(points, lattice, (8 * np.pi**2 / len(lattice)) ** (2 / 3) / 4)
    return csr_array(normalize(np.where(weights > 1e-4, weights, 0)))


def table_points() -> Floats:
    """The view that each row of a lookup table stands for."""
    ratios = (np.indices([_CELLS] * 3).reshape(3, -1).T + 0.5) * 2 / _CELLS - 1
    return unit(np.concatenate([np.insert(ratios, part, 1, axis=1) for part in range(4)]))


def table_rows(points: Floats, rotations: Floats) -> Ints:
    """The row of each view, after each rotation of the object's frame. (points, rotations)."""
    x, y, z, w = rotations.T
    products = np.array([[w, z, -y, x], [-z, w, x, y], [y, -x, w, z], [-x, -y, -z, w]], np.float32)
    parts = points.astype(np.float32) @ products
    largest, rows = parts[0], np.zeros(parts.shape[1:], np.int32)
    for part in (1, 2, 3):
        larger = np.abs(parts[part]) > np.abs(largest)
        largest, rows = np.where(larger, parts[part], largest), np.where(larger, part, rows)
    cells = ((parts / largest + 1) * (_CELLS / 2 - 1e-4)).astype(np.int32)
    others = [np.where(rows > place, cells[place], cells[place + 1]) for place in range(3)]
    for cell in others:
        rows = rows * _CELLS + cell
    return rows
