"""Fitting to half of the chains, and scoring on the other half."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.comparison import Comparison
from models.resampling import Nodes

_MOST_UNITS = 1000  # More chains than this are resampled in as many groups.


@dataclass(frozen=True)
class Scores:
    """A theory's results in each split."""

    cells: Ints  # the best pattern on the first half
    fitted: Floats  # its r there
    held_out: Floats  # and on the second half


class Halves:
    """Random splits of one object's chains.

    A statistic varies between random halves as much as it does between whole data sets, so the
    same splits give bootstrap intervals. r is linear in each chain's kernels, up to a norm, so a
    split costs one sum over chains.
    """

    def __init__(
        self,
        comparison: Comparison,
        nodes: Nodes,
        cells: Ints,
        splits: int,
        rng: np.random.Generator,
    ):
        units = np.unique(nodes.chains, return_inverse=True)[1] % _MOST_UNITS
        self._shares, overlap = comparison.shares(units, nodes.iterations, cells)
        first = rng.permuted(np.tile(np.arange(len(overlap)) % 2, (splits, 1)), axis=1)
        self.first_halves = first  # (splits, chains): 1 for a member
        halves = np.array([first, 1 - first], np.float32)
        norms = np.sqrt(np.vecdot(halves @ overlap, halves))
        self._first, self._second = halves / norms[..., None]
        # The most that even the true density could correlate with one half's KDEs.
        self.ceiling = np.sqrt(np.vecdot(self._first @ overlap, self._second).clip(0))

    def products(self, patterns: Floats) -> Floats:
        """Each chain's part in each pattern's r. Shape (chains, patterns)."""
        return self._shares @ patterns.reshape(-1, patterns.shape[-1]).T

    def fitted(self, products: Floats) -> Floats:
        """Each pattern's r on each first half. Shape (splits, patterns)."""
        return self._first @ products

    def score(self, products: Floats) -> Scores:
        fitted = self.fitted(products)
        cells = fitted.argmax(axis=1)
        return Scores(cells, fitted.max(axis=1), np.vecdot(self._second, products.T[cells]))
