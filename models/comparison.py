"""How well a model's beliefs match the memory data, and how well they would by chance."""

from collections.abc import Callable

import numpy as np

from viewchain.models import checks
from viewchain.models.arrays import Floats, normalize
from viewchain.models.errors import InputError
from viewchain.models.information import jsd
from viewchain.models.spaces import SPHERE, Space, kde

_TABLE_ROWS_AT_ONCE = 400


class Comparison:
    """Compares beliefs on a coarse lattice with one object's responses on a fine one.

    ``counts`` (iterations + 1, fine) holds the responses snapped to ``fine_lattice``. The measure
    is Pearson's r over all iterations, each weighted by its number of responses. Interpolation is
    linear, so r is a dot product on the coarse lattice, between a model's pattern and the data's.
    Iterations from ``pooled_from`` on count as converged.
    """

    def __init__(
        self,
        counts: Floats,
        lattice: Floats,
        fine_lattice: Floats,
        variance: float,
        pooled_from: int = 1,
        *,
        space: Space = SPHERE,
    ):
        counts = checks.counts(counts, "counts", dimensions=2)
        lattice = space.check_points(lattice, "lattice")
        fine_lattice = space.check_points(fine_lattice, "fine_lattice")
        checks.same_size(
            counts.shape[1], "columns of counts", len(fine_lattice), "points of fine_lattice"
        )
        checks.positive(variance, "variance")
        checks.whole(pooled_from, "pooled_from", least=0, most=len(counts) - 1)
        self.responses = counts.sum(axis=1)
        self.memory_kde = kde(counts, fine_lattice, variance, space=space)
        self._space = space
        self._counts, self._fine, self._variance = counts, fine_lattice, variance
        self._to_fine = space.interpolation(lattice, fine_lattice)
        self.converged = slice(pooled_from, len(counts))
        self._root_weights = np.sqrt(normalize(self.responses)).astype(np.float32)

    def model_kde(self, beliefs: Floats) -> Floats:
        """Beliefs (iterations + 1, lattice) as distributions on the fine lattice."""
        beliefs = self._checked(beliefs)
        return normalize((self._to_fine @ beliefs.T).T)

    def pooled(self, kdes: Floats) -> Floats:
        """The mean of the converged iterations' rows, weighted by their responses."""
        return np.average(kdes[self.converged], axis=0, weights=self.responses[self.converged])

    def jsd(self, beliefs: Floats) -> float:
        """The divergence in bits between data and model, pooled over the converged iterations."""
        return float(jsd(self.pooled(self.memory_kde), self.pooled(self.model_kde(beliefs))))

    def patterns(self, beliefs: Floats) -> Floats:
        """Standardise beliefs (..., iterations + 1, lattice), flattening the last two axes."""
        beliefs = self._checked(beliefs)
        to_fine = self._to_fine.astype(np.float32)
        pattern = beliefs / (beliefs @ to_fine.sum(axis=0))[..., None]
        pattern -= 1 / len(self._fine)
        pattern *= self._root_weights[:, None]
        squared = pattern.reshape(-1, beliefs.shape[-1]) @ (to_fine.T @ to_fine).toarray()
        pattern = pattern.reshape(*beliefs.shape[:-2], -1)
        squared = np.vecdot(pattern, squared.reshape(pattern.shape))
        return pattern / np.sqrt(np.maximum(squared, 1e-20))[..., None]

    def r(self, patterns: Floats) -> Floats:
        """The correlation with the memory KDEs of each result of `patterns`."""
        size = len(self._counts) * self._to_fine.shape[1]
        checks.same_size(patterns.shape[-1], "values in a pattern", size, "in those of `patterns`")
        data = self._data_patterns(self.memory_kde.T[:, None, :].astype(np.float32))[0]
        return np.vecdot(patterns, data).astype(float)

    def r_without(self, pattern: Floats, counts: Floats) -> Floats:
        """One pattern's r after each of some sets of responses is left out.

        ``counts`` has the shape (sets, iterations + 1, fine).
        """
        rest = (self._counts - counts + 1e-12).astype(np.float32)
        fine = self._fine.astype(np.float32)
        smooth = self._space.kernel(fine, fine, self._variance).clip(1e-12)
        densities = np.tensordot(smooth, rest, (1, 2))
        return (self._data_patterns(densities) @ pattern).astype(float)

    def refitter(self, patterns: Floats) -> Callable[[Floats], Floats]:
        """A function from n turns of the memory KDEs to the best r of any pattern (n,)."""
        table, candidates = self._kde_table(), patterns.reshape(-1, patterns.shape[-1])

        def best_r(turns: Floats) -> Floats:
            rows = self._space.table_rows(self._fine, turns)
            data = self._data_patterns(table.take(rows, axis=0))
            return (data @ candidates.T).max(axis=1).astype(float)

        return best_r

    def _checked(self, beliefs: Floats) -> Floats:
        array = checks.counts(beliefs, "beliefs")
        wanted = (len(self._counts), self._to_fine.shape[1])
        if array.shape[-2:] != wanted:
            raise InputError(
                f"beliefs must have a row for each iteration and a column for each point of the "
                f"lattice, {wanted}, but has shape {array.shape}"
            )
        return array

    def _kde_table(self) -> Floats:
        """The unnormalised KDEs at each of the space's `table_points`. (rows, iterations + 1).

        Looking rotated points up here keeps the KDEs as sharp as the unrotated ones. Interpolating
        on the fine lattice would blur them, and so change the null distribution.
        """
        fine, counts = self._fine.astype(np.float32), self._counts.T.astype(np.float32)
        points = self._space.table_points().astype(np.float32)
        blocks = np.array_split(points, len(points) // _TABLE_ROWS_AT_ONCE)
        return np.concatenate(
            [self._space.kernel(block, fine, self._variance) @ counts for block in blocks]
        )

    def _data_patterns(self, densities: Floats) -> Floats:
        """Standardise densities (fine, sets, T) in place, and carry them to the coarse lattice."""
        fine, sets, rows = densities.shape
        densities *= self._root_weights / densities.sum(axis=0)
        densities -= self._root_weights / fine
        flat = densities.reshape(fine, -1)
        norms = np.sqrt(np.einsum("ij,ij->j", flat, flat).reshape(sets, rows).sum(axis=1))
        coarse = self._to_fine.T.astype(np.float32) @ flat
        return coarse.T.reshape(sets, -1) / norms[:, None]
