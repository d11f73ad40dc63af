"""The sphere of view positions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from viewchain.models import checks
from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.rotations import azimuth_elevation, matrices, points_at, positions
from viewchain.models.spaces.base import Space

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Sphere(Space):
    """The directions from which an object can be seen, whatever its roll on the screen."""

    name = "sphere"
    title = "the sphere"
    dimensions = 2
    coordinates = 3
    volume = 4 * np.pi

    def lattice(self, count: int) -> Floats:
        """Return ``count`` nearly evenly spaced unit vectors, spiralling from +Y to −Y."""
        steps = np.arange(count)
        height = 1 - (2 * steps + 1) / count
        radius = np.sqrt(1 - height**2)
        turn = steps * np.pi * (3 - np.sqrt(5))
        return np.column_stack([radius * np.sin(turn), height, radius * np.cos(turn)])

    def locate(self, views: Floats) -> Floats:
        return positions(checks.quaternions(views, "views"))

    def interpolation(self, lattice: Floats, points: Floats) -> "csr_array":
        """Weigh the corners of the lattice triangle that each point's ray passes through."""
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

    def table_points(self) -> Floats:
        """Return a point for each whole degree of azimuth and of elevation."""
        return points_at(np.arange(-180, 181), np.arange(-90, 91)[:, None]).reshape(-1, 3)

    def table_rows(self, points: Floats, turns: Floats) -> Ints:
        turned = np.tensordot(points, matrices(turns), (1, 1)).astype(np.float32)
        azimuth, elevation = azimuth_elevation(turned)
        return (elevation + 90.5).astype(np.intp) * 361 + (azimuth + 180.5).astype(np.intp)


SPHERE = Sphere()
