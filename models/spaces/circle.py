"""A circle of hues, orientations or directions."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from viewchain.models import checks
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError
from viewchain.models.spaces.base import Space

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TABLE_ROWS = 3600


@dataclass(frozen=True)
class Circle(Space):
    """Angles that repeat after ``period`` degrees: 360 for hue, and 180 for a line's orientation.

    A view is one angle in degrees, so views have the shape (n, 1). A point is the cosine and sine
    of that angle, once the period is stretched to a whole turn.

    >>> orientations = Circle(period=180)
    >>> first, second = orientations.locate(np.array([[175.0], [5.0]]))
    >>> round(float(orientations.angles_deg(first, second)))
    10
    """

    name = "circle"
    title = "the circle"
    dimensions = 1
    coordinates = 2
    volume = 2 * np.pi
    columns = ("angle",)
    no_turn = (0,)

    period: float = 360

    def __post_init__(self) -> None:
        if not 0 < self.period < math.inf:
            raise InputError(f"the period must be a number of degrees above 0, not {self.period}")

    def lattice(self, count: int) -> Floats:
        return self.locate(np.arange(count)[:, None] * self.period / count)

    def locate(self, views: Floats) -> Floats:
        angles = checks.finite(views, "views")
        if angles.shape[-1:] != (1,):
            raise InputError(
                f"views on a circle must have shape (n, 1), not {angles.shape}; give "
                "angles[:, None]"
            )
        phases = angles * (2 * np.pi / self.period)
        return np.concatenate([np.cos(phases), np.sin(phases)], axis=-1)

    def angles(self, points: Floats) -> Floats:
        """Return each point's angle, in degrees from 0 up to the period."""
        phases = np.arctan2(points[..., 1], points[..., 0])
        return self.degrees(phases).round(9) % self.period

    def forward(self, points: Floats) -> Floats:
        """Return the offset of one radian toward larger angles, at each point."""
        return points[..., ::-1] * [-1, 1]

    def degrees(self, radians: Floats | float) -> Floats:
        return np.multiply(radians, self.period / (2 * np.pi))

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        return rng.uniform(0, self.period, (count, 1))

    def interpolation(self, lattice: Floats, points: Floats) -> "csr_array":
        from scipy.sparse import csr_array

        known = self.angles(lattice)
        wanted = self.angles(points)
        columns = [np.interp(wanted, known, one, period=self.period) for one in np.eye(len(known))]
        return csr_array(np.column_stack(columns))

    def table_points(self) -> Floats:
        return self.lattice(_TABLE_ROWS)

    def table_rows(self, points: Floats, turns: Floats) -> Ints:
        turned = self.angles(points)[:, None] + turns[:, 0]
        return np.rint(turned * (_TABLE_ROWS / self.period)).astype(np.intp) % _TABLE_ROWS
