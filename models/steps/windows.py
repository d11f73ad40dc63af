"""The cells of a lattice that each stimulus can be remembered in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewchain.models.arrays import Floats, Ints
from viewchain.models.spaces import Space
from viewchain.models.steps.data import Steps

_WINDOW_SDS = 4.5


@dataclass(frozen=True)
class Windows:
    """The cells that a stimulus in each cell of a lattice can be remembered in.

    A *table* holds a value for each of these pairs, such as log f. Its shape is that of `cells`.
    """

    space: Space
    lattice: Floats
    cells: Ints  # (lattice, window), nearest first, so a cell's own number comes first
    percept_sds: tuple[float, float]  # of a narrow and a wide percept, in radians

    @classmethod
    def around(cls, steps: Steps, lattice: Floats) -> "Windows":
        """Make windows that are wide enough for these steps."""
        space = steps.space
        spacing = space.spacing(len(lattice))
        radius = min(_WINDOW_SDS * steps.typical_sd, steps.margin or np.inf) + spacing / 2
        distances = space.distance(lattice[:, None], lattice)
        size = round((distances <= max(radius, 1.5 * spacing)).sum(axis=1).mean()) + 1
        cells = distances.argsort(axis=1, kind="stable")[:, :size]
        narrow = max(steps.typical_sd, spacing / 2)
        return cls(space, lattice, cells, percept_sds=(narrow, 2 * narrow))

    @property
    def spacing(self) -> float:
        """The distance between neighbouring cells, in radians."""
        return self.space.spacing(len(self.lattice))

    def by_response(self, table: Floats) -> Floats:
        """Add up a table's values for each cell that a response can be in."""
        return np.bincount(self.cells.ravel(), table.ravel(), len(self.cells)).astype(float)

    def select(self, values: Floats) -> Floats:
        """Make a table from a value for each response, or for each stimulus and response."""
        return values.take(self.cells if values.ndim == 1 else self._pairs)

    def belief_centres(self, factor: Floats) -> Floats:
        """Return how far a table of f moves the centre of each percept. (2, lattice, vector)."""
        return self._centres(factor) - self._centres_unbiased

    @cached_property
    def _pairs(self) -> Ints:
        return self.cells + len(self.cells) * np.arange(len(self.cells))[:, None]

    @cached_property
    def _moments(self) -> Floats:
        """Each percept, times the offsets and 1. Shape (2, vector + 1, lattice, window)."""
        offsets = self.space.offsets(self.lattice[:, None], self.lattice[self.cells])
        squares = np.vecdot(offsets, offsets)
        percepts = np.array([np.exp(-squares / (2 * sd**2)) for sd in self.percept_sds])
        parts = np.array([*np.moveaxis(offsets, -1, 0), np.ones_like(squares)])
        return (percepts[:, None].clip(1e-12) * parts).astype(np.float32)

    @cached_property
    def _centres_unbiased(self) -> Floats:
        """Not quite 0, since no window is quite symmetric."""
        return self._centres(np.ones(self.cells.shape, np.float32))

    def _centres(self, factor: Floats) -> Floats:
        sums = np.vecdot(self._moments, factor)
        return (sums[:, :-1] / sums[:, -1:]).swapaxes(1, 2)
