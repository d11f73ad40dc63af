"""What every space provides."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models import checks
from viewchain.models.arrays import Floats, Ints, bounded_exp, unit
from viewchain.models.errors import InputError
from viewchain.models.rotations import random_views

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Space(ABC):
    """A set of stimuli with a distance between them.

    A *view* is a stimulus as a table gives it, in the space's `columns`. A *point* is its place in
    the space, as a unit vector, and `locate` goes from one to the other. A *turn* moves all points
    alike. Distances are in radians, and one way round a circle is 2π whatever its period.
    """

    name: ClassVar[str]  # in options and results
    title: ClassVar[str]  # in sentences
    dimensions: ClassVar[int]
    coordinates: ClassVar[int]  # of a point
    volume: ClassVar[float]  # in radians to the power of `dimensions`
    columns: ClassVar[tuple[str, ...]] = ("qx", "qy", "qz", "qw")
    no_turn: ClassVar[tuple[float, ...]] = (0, 0, 0, 1)

    @abstractmethod
    def lattice(self, count: int) -> Floats:
        """Return at least ``count`` nearly evenly spaced points."""

    @abstractmethod
    def locate(self, views: Floats) -> Floats:
        """Return the point of each view."""

    @abstractmethod
    def interpolation(self, lattice: Floats, points: Floats) -> "csr_array":
        """Return the matrix that carries values on a lattice to other points. (points, lattice)."""

    @abstractmethod
    def table_points(self) -> Floats:
        """Return the point that each row of a fine lookup table stands for."""

    @abstractmethod
    def table_rows(self, points: Floats, turns: Floats) -> Ints:
        """Return that table's row for each point after each turn. Shape (points, turns)."""

    def check_points(self, points: ArrayLike, name: str) -> Floats:
        """Return points of this space. Another's would give wrong distances without an error."""
        array = checks.finite(points, name)
        if array.shape[-1:] != (self.coordinates,):
            raise InputError(
                f"a point of {self.title} has {self.coordinates} coordinates, but {name} has shape "
                f"{array.shape}; give space=SO3 for quaternions, or space=Circle() for a circle, "
                "and use the space's locate to turn views into points"
            )
        return checks.unit_vectors(array, name, coordinates=self.coordinates)

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Draw ``count`` views uniformly."""
        return random_views(rng, count)

    def random_turns(self, rng: np.random.Generator, count: int) -> Floats:
        """Draw ``count`` turns uniformly. A turn is written like a view."""
        return self.sample(rng, count)

    def distance(self, first: Floats, second: Floats) -> Floats:
        """Return the length of the shortest path between points, in radians."""
        return np.arccos(np.vecdot(first, second).clip(-1, 1))

    def degrees(self, radians: Floats | float) -> Floats:
        """Convert a distance to the degrees that the data are written in."""
        return np.degrees(radians)

    def angles_deg(self, first: Floats, second: Floats) -> Floats:
        """Return the distance between points, in the degrees that the data are written in."""
        return self.degrees(self.distance(first, second))

    def spacing(self, count: int) -> float:
        """Return the distance between neighbours in a lattice of ``count`` points, in radians."""
        return float((self.volume / count) ** (1 / self.dimensions))

    def offsets(self, start: Floats, end: Floats) -> Floats:
        """Return the vector at ``start`` that leads to ``end``. Its length is their distance."""
        sideways = end - np.vecdot(start, end)[..., None] * start
        length = np.linalg.norm(sideways, axis=-1)
        return sideways * (self.distance(start, end) / np.maximum(length, 1e-12))[..., None]

    def move(self, start: Floats, offsets: Floats) -> Floats:
        """Return the points that ``offsets`` lead to: the inverse of `offsets`."""
        sideways = offsets - np.vecdot(start, offsets)[..., None] * start
        length = np.linalg.norm(sideways, axis=-1, keepdims=True)
        return unit(np.cos(length) * start + np.sinc(length / np.pi) * sideways)

    def kernel(self, centres: Floats, points: Floats, variance: float) -> Floats:
        """Return ``exp(−‖a − b‖² / 2σ)``, σ being a variance. Shape (centres, points)."""
        exponent = centres @ points.T
        exponent -= 1
        exponent /= variance
        return bounded_exp(exponent)

    def snap(self, points: Floats, lattice: Floats) -> Ints:
        """Return the index of the lattice point nearest to each point."""
        from scipy.spatial import KDTree

        return KDTree(lattice).query(points)[1]
