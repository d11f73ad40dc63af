"""RKK+: the most accurate hard partition into a given number of words."""

import numpy as np

from models.arrays import Floats, Ints

RESTARTS = 300
_MOST_UPDATES = 200
_NUMBERS_AT_ONCE = 200_000


def rkk_encoder(
    source: Floats, meanings: Floats, words: int, rng: np.random.Generator, restarts: int = RESTARTS
) -> Floats:
    """The best of many runs of k-means under the KL divergence. Shape (meanings, words).

    Runs start from meanings drawn from the source. From random assignments, all words would start
    alike and end in poor optima.
    """
    table = np.where(meanings < 1e-12, 0, meanings).astype(np.float32)
    weights = np.maximum(source, 1e-12).astype(np.float32)
    logs = np.log(np.maximum(meanings, 1e-300)).astype(np.float32)
    drawn = (rng.exponential(size=(restarts, len(source))) / weights).argsort(axis=1)[:, :words]
    blocks = np.array_split(
        drawn, min(drawn.size * max(table.shape) // _NUMBERS_AT_ONCE + 1, restarts)
    )
    runs = (_k_means(weights, table, logs[block]) for block in blocks)
    return np.eye(words)[min(runs, key=lambda run: run[0])[1]]


def _k_means(source: Floats, meanings: Floats, log_heard: Floats) -> tuple[float, Ints]:
    """The lowest cost, and each meaning's word, from starts of shape (runs, words, states)."""
    runs, words, states = log_heard.shape
    chosen, costs, running = np.full((runs, len(source)), -1), np.zeros(runs), np.arange(runs)
    for _ in range(_MOST_UPDATES):
        fits = (log_heard.reshape(-1, states) @ meanings.T).reshape(len(running), words, -1)
        best = fits.argmax(axis=1)
        costs[running] = -fits.max(axis=1).astype(float) @ source
        moved = (best != chosen[running]).any(axis=1)
        chosen[running], running = best, running[moved]
        if not len(running):
            break
        joint = (best[moved, None] == np.arange(words)[:, None]) * source
        heard = (joint.reshape(-1, len(source)) @ meanings).reshape(len(running), words, -1)
        log_heard = np.log(heard / np.maximum(joint.sum(axis=2, keepdims=True), 1e-20) + 1e-30)
    return float(costs.min()), chosen[costs.argmin()]
