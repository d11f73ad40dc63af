"""RKK+: the most accurate hard partition into a given number of words."""

import numpy as np

from viewchain.models.arrays import Floats, Ints
from viewchain.models.information import uncertainty
from viewchain.models.naming_systems import complexity_accuracy

RESTARTS = 300
_MOST_UPDATES = 200
_FINALISTS = 10
_WORTH_A_MOVE = 1e-5  # bits
_NUMBERS_AT_ONCE = 200_000


def rkk_encoder(
    source: Floats,
    meanings: Floats,
    words: int,
    rng: np.random.Generator,
    restarts: int = RESTARTS,
    polish: bool = True,
) -> Floats:
    """The best of many runs of k-means under the KL divergence. Shape (meanings, words).

    Runs start from meanings drawn from the source. From random assignments, all words would start
    alike and end in poor optima. Without ``polish`` this is the method of Zaslavsky and others.
    """
    table = np.where(meanings < 1e-12, 0, meanings).astype(np.float32)
    weights = np.maximum(source, 1e-12).astype(np.float32)
    logs = np.log(np.maximum(meanings, 1e-300)).astype(np.float32)
    drawn = (rng.exponential(size=(restarts, len(source))) / weights).argsort(axis=1)[:, :words]
    blocks = np.array_split(
        drawn, min(drawn.size * max(table.shape) // _NUMBERS_AT_ONCE + 1, restarts)
    )
    costs, chosen = map(
        np.concatenate, zip(*(_k_means(weights, table, logs[b]) for b in blocks), strict=True)
    )
    if not polish:
        return np.eye(words)[chosen[costs.argmin()]]
    finalists = chosen[np.unique(costs.round(6), return_index=True)[1][:_FINALISTS]]
    encoders = [np.eye(words)[_polish(weights[:, None] * table, each, words)] for each in finalists]
    return max(encoders, key=lambda encoder: complexity_accuracy(source, meanings, encoder)[1])


def _k_means(source: Floats, meanings: Floats, log_heard: Floats) -> tuple[Floats, Ints]:
    """Each run's cost and each meaning's word, from starts of shape (runs, words, states)."""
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
    return costs, chosen


def _polish(joint: Floats, chosen: Ints, words: int) -> Ints:
    """Move single meanings while that raises accuracy.

    k-means stops short of this, because each meaning is part of the word that it is compared with.
    """

    def changes(word: int) -> Floats:
        """In H(U|W), if each meaning left this word, or joined it."""
        heard = joint[chosen == word].sum(axis=0)
        after = heard + np.where(chosen == word, -1, 1).astype(joint.dtype)[:, None] * joint
        return uncertainty(np.abs(after)) - uncertainty(heard)

    everyone, chosen = np.arange(len(chosen)), chosen.copy()
    change = np.column_stack([changes(word) for word in range(words)])
    for _ in range(len(chosen)):
        moves = change + change[everyone, chosen, None]
        moves[everyone, chosen] = 0
        meaning, to = divmod(int(moves.argmin()), words)
        if moves[meaning, to] > -_WORTH_A_MOVE:
            break
        left, chosen[meaning] = chosen[meaning], to
        change[:, left], change[:, to] = changes(left), changes(to)
    return chosen
