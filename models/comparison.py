"""How well a model's beliefs match the memory data, and how well they would by chance."""

from collections.abc import Callable

import numpy as np

from models.arrays import Floats, normalize
from models.information import jsd
from models.rotations import azimuth_elevation, matrices, points_at
from models.sphere import interpolation, kde, kernel


class Comparison:
    """Compares beliefs on a coarse lattice with one object's responses on a fine one.

    ``counts`` (iterations + 1, fine) holds the responses snapped to ``fine_lattice``. The measure
    is Pearson's r over all iterations, each weighted by its number of responses. Interpolation is
    linear, so r is a dot product on the coarse lattice, between a model's pattern and the data's.
    """

    def __init__(self, counts: Floats, lattice: Floats, fine_lattice: Floats, variance: float):
        self.responses = counts.sum(axis=1)
        self.memory_kde = kde(counts, fine_lattice, variance)
        self._counts, self._fine, self._variance = counts, fine_lattice, variance
        self._to_fine = interpolation(lattice, fine_lattice)
        self._root_weights = np.sqrt(normalize(self.responses)).astype(np.float32)

    @property
    def converged(self) -> slice:
        """The iterations that are pooled as converged: from halfway along a typical chain.

        Measured on the longest chain, the second half of unfinished data might be that chain alone.
        """
        return slice(self.reached_by(0.5) // 2 + 1, len(self.responses))

    def reached_by(self, share: float) -> int:
        """The last iteration with at least this share of the responses of the fullest one."""
        responses = self.responses[1:]
        return 1 + int(np.flatnonzero(responses >= share * responses.max())[-1])

    def model_kde(self, beliefs: Floats) -> Floats:
        """Beliefs (iterations + 1, lattice) as distributions on the fine lattice."""
        return normalize((self._to_fine @ beliefs.T).T)

    def pooled(self, kdes: Floats) -> Floats:
        """The mean of the converged iterations' rows, weighted by their responses."""
        return np.average(kdes[self.converged], axis=0, weights=self.responses[self.converged])

    def jsd(self, beliefs: Floats) -> float:
        """The divergence in bits between data and model, pooled over the converged iterations."""
        return float(jsd(self.pooled(self.memory_kde), self.pooled(self.model_kde(beliefs))))

    def patterns(self, beliefs: Floats) -> Floats:
        """Standardise beliefs (..., iterations + 1, lattice), flattening the last two axes."""
        to_fine = self._to_fine.astype(np.float32)
        pattern = beliefs / (beliefs @ to_fine.sum(axis=0))[..., None]
        pattern -= 1 / len(self._fine)
        pattern *= self._root_weights[:, None]
        squared = pattern.reshape(-1, beliefs.shape[-1]) @ (to_fine.T @ to_fine).toarray()
        pattern = pattern.reshape(*beliefs.shape[:-2], -1)
        return pattern / np.sqrt(np.vecdot(pattern, squared.reshape(pattern.shape)))[..., None]

    def r(self, patterns: Floats) -> Floats:
        """Each pattern's correlation with the memory KDEs."""
        data = self._data_patterns(self.memory_kde.T[:, None, :].astype(np.float32))[0]
        return np.vecdot(patterns, data).astype(float)

    def refitter(self, patterns: Floats) -> Callable[[Floats], Floats]:
        """A function from rotations (n, 4) of the memory KDEs to the best r of any pattern (n,)."""
        table, candidates = self._kde_by_degree(), patterns.reshape(-1, patterns.shape[-1])

        def best_r(rotations: Floats) -> Floats:
            points = np.tensordot(self._fine, matrices(rotations), (1, 1)).astype(np.float32)
            azimuth, elevation = azimuth_elevation(points)
            cells = (elevation + 90.5).astype(np.intp) * 361 + (azimuth + 180.5).astype(np.intp)
            data = self._data_patterns(table.take(cells, axis=0))
            return (data @ candidates.T).max(axis=1).astype(float)

        return best_r

    def _kde_by_degree(self) -> Floats:
        """The unnormalised KDEs at each whole degree of elevation and azimuth. (181 × 361, T).

        Looking rotated points up here keeps the KDEs as sharp as the unrotated ones. Interpolating
        on the fine lattice would blur them, and so change the null distribution.
        """
        fine, counts = self._fine.astype(np.float32), self._counts.T.astype(np.float32)
        rings = points_at(np.arange(-180, 181), np.arange(-90, 91)[:, None]).astype(np.float32)
        return np.concatenate([kernel(ring, fine, self._variance) @ counts for ring in rings])

    def _data_patterns(self, densities: Floats) -> Floats:
        """Standardise densities (fine, sets, T) in place, and carry them to the coarse lattice."""
        fine, sets, rows = densities.shape
        densities *= self._root_weights / densities.sum(axis=0)
        densities -= self._root_weights / fine
        flat = densities.reshape(fine, -1)
        norms = np.sqrt(np.einsum("ij,ij->j", flat, flat).reshape(sets, rows).sum(axis=1))
        coarse = self._to_fine.T.astype(np.float32) @ flat
        return coarse.T.reshape(sets, -1) / norms[:, None]


def p_value(observed: float, null: Floats) -> float:
    """The share of the null distribution, counting the observation, that is at least as large."""
    return (1 + int((null >= observed).sum())) / (1 + len(null))
