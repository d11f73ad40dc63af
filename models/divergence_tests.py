"""The paper's two convergence analyses: how each step changes a Jensen-Shannon divergence."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.information import jsd
from viewchain.models.resampling import Nodes, two_sided_p
from viewchain.models.spaces import Space

_ROWS_IN_CACHE = 40


@dataclass(frozen=True)
class DivergenceTests:
    """A divergence in bits at iterations 1, 2, …, and tests of its change into 2, 3, …"""

    jsd: Floats
    errors: Floats
    changes: Floats
    change_errors: Floats

    @property
    def p(self) -> Floats:
        """With Bonferroni's correction."""
        return np.minimum(len(self.changes) * two_sided_p(self.changes, self.change_errors), 1)


@dataclass(frozen=True)
class _Divergence:
    """Between two iterations' KDEs."""

    value: float
    resampled: Floats
    slopes: dict[int, Floats]  # by iteration: its gradient, as a function on the lattice

    def __sub__(self, other: "_Divergence") -> "_Divergence":
        slopes = {at: -slope for at, slope in other.slopes.items()}
        slopes |= {at: slope + slopes.get(at, 0) for at, slope in self.slopes.items()}
        return _Divergence(self.value - other.value, self.resampled - other.resampled, slopes)


def divergence_tests(
    nodes: Nodes, cells: Ints, lattice: Floats, variance: float, draws: Floats, *, space: Space
) -> tuple[DivergenceTests, DivergenceTests]:
    """Each KDE's divergence from the seeds', and from the one before.

    ``cells`` holds each node's point of the lattice, and ``draws`` is from `Nodes.resample`.
    """
    from scipy.sparse import csr_array

    smooth = space.kernel(lattice, lattice, variance).clip(1e-12).astype(np.float32)
    weights = np.vstack([np.ones_like(draws[0]), draws + 1e-9]).T  # The data themselves come first.

    def kdes(iteration: int) -> Floats:
        here = nodes.iterations == iteration
        occupied, cell = np.unique(cells[here], return_inverse=True)
        shape = len(occupied), len(weights)
        members = csr_array((np.ones(len(cell), np.float32), (cell, nodes.chains[here])), shape)
        return normalize((members @ weights).T @ smooth[occupied])

    def divergence(pair: dict[int, Floats]) -> _Divergence:
        first, second = pair.values()
        blocks = [slice(row, row + _ROWS_IN_CACHE) for row in range(0, len(first), _ROWS_IN_CACHE)]
        values = np.concatenate([jsd(first[rows], second[rows]) for rows in blocks]).astype(float)
        # The gradient is infinite where a KDE is 0, but what one more response does there is not.
        floored = {at: kde[0] + 1 / (4 * total * nodes.sizes[at]) for at, kde in pair.items()}
        middle = sum(floored.values()) / 2
        slopes = {
            at: smooth @ np.log2(kde / middle, dtype=np.float32) / (2 * total)
            for at, kde in floored.items()
        }
        return _Divergence(values[0], values[1:], slopes)

    def error(statistic: _Divergence, alike: bool) -> float:
        at = list(statistic.slopes)
        scores = np.column_stack([slope[cells] for slope in statistic.slopes.values()])
        spread, reach = nodes.people_effects(scores)
        of_people = max(float(np.vdot(spread, reach[:, at].T @ reach[:, at])), 0)
        of_chains = np.var(statistic.resampled)
        if alike:
            # Between like KDEs a divergence is quadratic in the noise, which resampling adds a
            # second time. That triples the quadratic part's variance. The excess is itself
            # noisy in small samples, so no more than half of the whole is taken back.
            linear = sum(nodes.influence(y)[:, t] for y, t in zip(scores.T, at, strict=True))
            quadratic = np.var(statistic.resampled - draws[:, : len(nodes.index)] @ linear)
            of_chains = max(of_chains - 2 * quadratic, of_chains / 2)
        return float(np.sqrt(nodes.few_people_factor * of_chains + of_people))

    def tests(series: list[_Divergence], alike: bool) -> DivergenceTests:
        def measured(statistics: list[_Divergence]) -> Floats:
            return np.reshape([(each.value, error(each, alike)) for each in statistics], (-1, 2)).T

        return DivergenceTests(*measured(series), *measured([b - a for a, b in pairwise(series)]))

    total = smooth.sum(axis=1).mean()
    to_seeds, successive, seeds = [], [], kdes(0)
    before = seeds
    for iteration in range(1, len(nodes.sizes)):
        now = kdes(iteration)
        to_seeds.append(divergence({0: seeds, iteration: now}))
        successive.append(divergence({iteration - 1: before, iteration: now}))
        before = now
    return tests(to_seeds, alike=False), tests(successive, alike=True)
