"""SO(3), the space of whole views: position and roll together."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from viewchain.models import checks
from viewchain.models.arrays import Floats, Ints, bounded_exp, normalize, unit
from viewchain.models.rotations import azimuth_elevation, compose, inverse, views_at
from viewchain.models.spaces.base import Space
from viewchain.models.spaces.sphere import SPHERE

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The lookup table has a row for each cell of four cubes, one for each part of a quaternion that
# can be its largest. No view is more than 6° from the centre of its cell.
_CELLS = 32


@dataclass(frozen=True)
class Rotations(Space):
    """All rotations of an object. A point is the view itself, a unit quaternion."""

    name = "so3"
    title = "SO(3)"
    dimensions = 3
    coordinates = 4
    volume = 8 * np.pi**2

    def lattice(self, count: int) -> Floats:
        """Return a Fibonacci lattice of positions, each at the same rolls so as to favour none."""
        rolls = 2 * round((math.pi * count) ** (1 / 3) / 2)  # as far apart as the positions
        azimuth, elevation = azimuth_elevation(SPHERE.lattice(math.ceil(count / rolls)))
        angles = np.arange(rolls) * 360 / rolls
        return views_at(azimuth[:, None], elevation[:, None], angles).reshape(-1, 4)

    def locate(self, views: Floats) -> Floats:
        return checks.quaternions(views, "views")

    def distance(self, first: Floats, second: Floats) -> Floats:
        return 2 * np.arccos(np.abs(np.vecdot(first, second)).clip(0, 1))

    def offsets(self, start: Floats, end: Floats) -> Floats:
        """Return the turn from ``start`` to ``end``, as a rotation vector in the screen's frame.

        Its last part is the change of roll, and the other two are that of position.
        """
        turn = compose(end, inverse(start))
        axis = turn[..., :3] * np.where(turn[..., 3:] < 0, -1, 1)
        length = np.linalg.norm(axis, axis=-1)
        return axis * (self.distance(start, end) / np.maximum(length, 1e-12))[..., None]

    def move(self, start: Floats, offsets: Floats) -> Floats:
        half = np.linalg.norm(offsets, axis=-1, keepdims=True) / 2
        turn = np.concatenate([offsets * np.sinc(half / np.pi) / 2, np.cos(half)], axis=-1)
        return compose(turn, start)

    def kernel(self, centres: Floats, points: Floats, variance: float) -> Floats:
        """Return ``exp(−θ² / 2σ)`` of the geodesic angle θ in radians, σ being a variance."""
        half_angles = np.arccos(np.abs(centres @ points.T).clip(0, 1))
        return bounded_exp(half_angles**2 * (-2 / variance))

    def snap(self, points: Floats, lattice: Floats) -> Ints:
        return super().snap(points, np.concatenate([lattice, -lattice])) % len(lattice)

    def interpolation(self, lattice: Floats, points: Floats) -> "csr_array":
        """Weigh the lattice by a kernel of half its spacing."""
        from scipy.sparse import csr_array

        weights = self.kernel(points, lattice, (self.spacing(len(lattice)) / 2) ** 2)
        return csr_array(normalize(np.where(weights > 1e-4, weights, 0)))

    def table_points(self) -> Floats:
        ratios = (np.indices([_CELLS] * 3).reshape(3, -1).T + 0.5) * 2 / _CELLS - 1
        return unit(np.concatenate([np.insert(ratios, part, 1, axis=1) for part in range(4)]))

    def table_rows(self, points: Floats, turns: Floats) -> Ints:
        x, y, z, w = turns.T
        products = [[w, z, -y, x], [-z, w, x, y], [y, -x, w, z], [-x, -y, -z, w]]
        parts = points.astype(np.float32) @ np.array(products, np.float32)
        largest, rows = parts[0], np.zeros(parts.shape[1:], np.int32)
        for part in (1, 2, 3):
            larger = np.abs(parts[part]) > np.abs(largest)
            largest, rows = np.where(larger, parts[part], largest), np.where(larger, part, rows)
        cells = ((parts / largest + 1) * (_CELLS / 2 - 1e-4)).astype(np.int32)
        others = [np.where(rows > place, cells[place], cells[place + 1]) for place in range(3)]
        for cell in others:
            rows = rows * _CELLS + cell
        return rows


SO3 = Rotations()
