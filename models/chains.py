"""The serial-reproduction model: a percept that is multiplied, step by step, by what words keep."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, normalize

# Beliefs are left unnormalised, in float32, with each chain's mode near _PEAK. The floors hold
# every product above the denormal numbers, and lie far below any mode.
_PEAK = 1e18
_BELIEF_FLOOR = 1e-19
_FACTOR_FLOOR = 1e-18
_RESCALE_ABOVE = 1e26


def simulate_chains(percepts: Sequence[Floats], reconstructions: Floats, iterations: int) -> Floats:
    """Run one chain from each view, and return the mean belief at each iteration.

    Row v of a matrix in ``percepts`` is q₀ of the chain that starts at view v, scaled to a peak of
    1. Row v of ``reconstructions`` is m̂_v. Each step multiplies q by the reconstruction of the
    current view, and takes the mode as the next view.

    Shape (len(percepts), iterations + 1, views), rows summing to 1.
    """
    # Scaled so that a step leaves the belief in the current view unchanged: a mode never shrinks.
    factors = reconstructions / np.maximum(reconstructions.diagonal(), 1e-10)[:, None]
    factors = np.maximum(factors, _FACTOR_FLOOR).astype(np.float32)
    beliefs, step, ones = np.empty_like(factors), np.empty_like(factors), np.ones_like(factors[0])
    means = np.empty((len(percepts), iterations + 1, len(factors)))
    for percept, mean in zip(percepts, means, strict=True):
        np.multiply(percept, _PEAK, out=beliefs)
        views = np.arange(len(factors))
        for iteration in range(iterations + 1):
            if iteration:
                beliefs.clip(_BELIEF_FLOOR, np.inf, out=beliefs)
                beliefs *= factors.take(views, axis=0, out=step, mode="clip")
                views = beliefs.argmax(axis=1)
            totals = beliefs @ ones
            mean[iteration] = (_PEAK / totals) @ beliefs
            if totals.max() > _RESCALE_ABOVE:
                beliefs *= (_PEAK / totals)[:, None]
    return normalize(means)
