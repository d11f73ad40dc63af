"""Whether chains have stopped drifting, and since when."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewchain.models.arrays import Floats, Ints
from viewchain.models.resampling import LEVEL, Nodes, two_sided_p
from viewchain.models.spaces import Space

THIN = 0.25  # Later iterations, with less than this share of the responses, are not judged.
_SHORTEST_PLATEAU = 3  # steps
_FLAT = 1 / 3  # A plateau's slope is shown to be under this share of the slope that led to it.
_NEAR = 0.05  # of the whole change
_ONE_SIDED_Z = 1.645
# With no change at all, the direction is noise too, which widens the error by √2.
_CHANGED_Z = 2.33 * np.sqrt(2)


@dataclass(frozen=True)
class Convergence:
    """Whether the density of responses has stopped changing.

    ``undecided`` chains show no late drift, but are too few or too short to rule it out. Chains
    are ``untested`` if it is not known who answered: a few careless people can look like drift.
    """

    verdict: Literal["converged", "unchanged", "drifting", "undecided", "untested"]
    converged_at: int | None
    progress: Floats  # at each iteration judged, from 0 at the seeds to 1 at the last ones
    errors: Floats  # of each iteration's distance from the last ones
    late_drift_p: float | None  # of a trend in the second half
    changed: bool  # from the seeds to the last ones, at p < 0.01

    @property
    def last_quarter_from(self) -> int:
        """The first of the last quarter of the iterations that were judged."""
        return _last_ones(len(self.progress) - 1)

    @property
    def pooled_from(self) -> int:
        """The first iteration to pool: the last quarter stands in where there is no convergence."""
        return self.last_quarter_from if self.converged_at is None else max(self.converged_at, 1)


def convergence(
    nodes: Nodes, cells: Ints, lattice: Floats, variance: float, *, space: Space
) -> Convergence:
    """Find the first iteration from which the KDE is equivalent to the last ones.

    ``cells`` holds each node's point of the lattice. Each KDE is projected onto the line from the
    seeds' KDE to that of the last quarter. Chains have converged at t if iteration t is within both
    sampling noise and 5% of the last ones, there is no trend from t on, and the data could have
    shown one.
    """
    last = nodes.reached_by(THIN)
    nodes, cells = nodes[nodes.iterations <= last], cells[nodes.iterations <= last]
    steps, one = np.arange(last + 1), np.eye(last + 1)

    def mean_from(start: int) -> Floats:
        return nodes.sizes * (steps >= start) / nodes.sizes[start:].sum()

    def slope_from(start: int) -> Floats:
        offsets = steps - mean_from(start) @ steps
        return mean_from(start) * offsets / (mean_from(start) @ offsets**2)

    end = mean_from(_last_ones(last))
    # The KDEs' own product, with a wide kernel added: slow drift shows first at a large scale.
    overlap = space.kernel(lattice, lattice, 2 * variance) + 0.3 * space.kernel(
        lattice, lattice, 0.25
    )
    score = _projections(nodes, cells, overlap, end - one[0])
    means, covariance = nodes.means(score), nodes.covariance(score)

    def estimate(contrast: Floats) -> tuple[float, float]:
        return float(contrast @ means), max(float(contrast @ covariance @ contrast), 0) ** 0.5

    def plateau_from(start: int) -> bool:
        slope, error = estimate(slope_from(start))
        gap = estimate(mean_from(max(start + 1, _last_ones(last))) - one[start])
        flat = abs(slope) + _ONE_SIDED_Z * error < _FLAT * (means[start] - means[0]) / start
        near = gap[0] < _NEAR * change
        return bool(
            near and flat and two_sided_p(slope, error) > LEVEL and two_sided_p(*gap) > LEVEL
        )

    change, error = estimate(end - one[0])
    scale = max(change, _CHANGED_Z * error, 1e-12)
    errors = np.array([estimate(end - row)[1] for row in one]) / scale
    late_p = float(two_sided_p(*estimate(slope_from(last // 2))))
    changed = bool(change > _CHANGED_Z * error)
    progress = (means - means[0]) / scale
    if not nodes.people_known:
        return Convergence("untested", None, progress, errors, late_drift_p=None, changed=False)
    measured = progress, errors, late_p, changed
    if last > _SHORTEST_PLATEAU and not changed:
        return Convergence("unchanged", 0, *measured)
    for start in range(1, last - _SHORTEST_PLATEAU + 1):
        if plateau_from(start):
            return Convergence("converged", start, *measured)
    return Convergence("drifting" if late_p < LEVEL else "undecided", None, *measured)


def _last_ones(last: int) -> int:
    return last + 1 - max(last // 4, 1)


def _projections(nodes: Nodes, cells: Ints, overlap: Floats, direction: Floats) -> Floats:
    """Each node's kernel, projected onto a weighted sum of the iterations' KDEs.

    Its own unit is left out of those, or every chain would seem to drift toward its own end.
    """
    weights = (direction / nodes.sizes)[nodes.iterations]
    score = (overlap @ np.bincount(cells, weights, len(overlap)))[cells]
    units = nodes.units[nodes.chains]
    for members in np.split(units.argsort(), np.bincount(units).cumsum()[:-1]):
        occupied, cell = np.unique(cells[members], return_inverse=True)
        own = overlap[np.ix_(occupied, occupied)] @ np.bincount(cell, weights[members])
        score[members] -= own[cell]
    return score
