"""The serial-reproduction model: a percept that is multiplied, step by step, by what words keep."""

from collections.abc import Iterator, Sequence

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize

# Beliefs are left unnormalised, in float32, with each chain's mode near _PEAK. The floors hold
# every product above the denormal numbers, and lie far below any mode.
_PEAK = 1e18
_BELIEF_FLOOR = 1e-19
_FACTOR_FLOOR = 1e-18
_RESCALE_ABOVE = 1e26


def simulate_chains(
    percepts: Sequence[Floats], reconstructions: Floats, iterations: int, seed: int | None = None
) -> Floats:
    """Run one chain from each view, and return the mean belief at each iteration.

    Row v of a matrix in ``percepts`` is q₀ of the chain that starts at view v, scaled to a peak of
    1. Row v of ``reconstructions`` is m̂_v; a single vector is a prior that holds at every view.
    Each step multiplies q by the reconstruction of the current view, and takes the mode as the next
    view. With a ``seed``, the view whose reconstruction is used is drawn from q instead.

    Shape (len(percepts), iterations + 1, views), rows summing to 1.
    """
    if reconstructions.ndim == 1:  # The product of t steps is known: the prior to the power t.
        logs = np.log(np.maximum(reconstructions / reconstructions.max(), _FACTOR_FLOOR))
        powers = np.exp((np.arange(iterations + 1)[:, None] * logs).clip(-120))
        return normalize(np.array([powers * ((1 / (powers @ q.T)) @ q) for q in percepts]))
    factors = _factors(reconstructions)
    means = [
        [(_PEAK / totals) @ beliefs for _, beliefs, totals in _run(q, factors, iterations, seed)]
        for q in percepts
    ]
    return normalize(np.array(means, float))


def trace_chains(
    percept: Floats, reconstructions: Floats, iterations: int, seed: int | None = None
) -> Ints:
    """The view that each of those chains passes on. Shape (iterations + 1, chains)."""
    return np.array(
        [step[0] for step in _run(percept, _factors(reconstructions), iterations, seed)]
    )


def chain_beliefs(
    percept: Floats, reconstructions: Floats, iterations: int, seed: int | None, chain: int
) -> Floats:
    """One of those chains' beliefs. Shape (iterations + 1, views)."""
    steps = _run(percept, _factors(reconstructions), iterations, seed)
    return np.array([beliefs[chain] / totals[chain] for _, beliefs, totals in steps])


def _factors(reconstructions: Floats) -> Floats:
    """Scaled so that a step leaves the belief in the current view unchanged."""
    factors = reconstructions / np.maximum(reconstructions.diagonal(), 1e-10)[:, None]
    return np.maximum(factors, _FACTOR_FLOOR).astype(np.float32)


def _run(
    percept: Floats, factors: Floats, iterations: int, seed: int | None
) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Each iteration's views, beliefs and their totals. The next step overwrites the beliefs."""
    beliefs, step, ones = np.empty_like(factors), np.empty_like(factors), np.ones_like(factors[0])
    np.multiply(percept, _PEAK, out=beliefs)
    views = cues = np.arange(len(factors))
    rng = None if seed is None else np.random.default_rng(seed)
    for iteration in range(iterations + 1):
        if iteration:
            beliefs.clip(_BELIEF_FLOOR, np.inf, out=beliefs)
            beliefs *= factors.take(cues, axis=0, out=step, mode="clip")
            views = cues = beliefs.argmax(axis=1)
        totals = beliefs @ ones
        yield views, beliefs, totals
        if rng or totals.max() > _RESCALE_ABOVE:  # Only a drawn view can let a mode shrink.
            beliefs *= (_PEAK / totals)[:, None]
        if rng:
            beliefs.cumsum(axis=1, out=step)
            cues = (step >= step[:, -1:] * rng.random((len(step), 1), np.float32)).argmax(axis=1)
