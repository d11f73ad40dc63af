"""The iteration behind `ib_curve`.

It is the textbook's fixed-point update, made fast in four ways: each β starts from the solution of
the next higher one, words are merged as soon as that costs nothing, the updates carry momentum, and
products are in float32 wherever β does not magnify its rounding.

Arrays here have one row a word, the transpose of the public encoders. Logarithms are natural.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from models.arrays import Floats, normalize

_TOLERANCE = 1e-6  # change in F at which to stop, per unit of min(β, 10)
_FREE = 1e-6  # a rise in F that counts as none
_ALIKE = 0.995  # overlap of two words' uses from which a merger is considered
_PRUNE_EVERY = 8
_MAX_UPDATES = 2000
_FLOAT32_UP_TO_BETA = 20


@dataclass(frozen=True)
class _Problem:
    source: Floats
    meanings: Floats
    # No probability is smaller. It keeps logarithms finite and products clear of denormal numbers.
    floor: float

    @classmethod
    def of(cls, source: Floats, meanings: Floats, dtype: type) -> Self:
        floor = float(np.finfo(dtype).tiny) ** (1 / 3)
        return cls(
            np.maximum(source, floor).astype(dtype),
            np.where(meanings < floor, 0, meanings).astype(dtype),
            floor,
        )

    def listen(self, joint: Floats) -> Floats:
        """p(w, u), from p(w, m)."""
        heard = joint @ self.meanings
        heard += self.floor**2
        return heard

    def logits(self, heard: Floats, words: Floats, beta: float) -> Floats:
        """``log q(w) − β·KL(m ‖ m̂_w)``, up to a constant for each meaning."""
        logits = np.log(heard) @ self.meanings.T
        logits *= beta
        logits += (1 - beta) * np.log(words)[:, None]
        return logits

    def speak(self, logits: Floats) -> Floats:
        """The encoder of these logits, which are turned in place into its logarithm."""
        logits -= logits.max(axis=0)
        logits.clip(float(np.log(self.floor)), 0, out=logits)
        encoder = np.exp(logits)
        totals = encoder.sum(axis=0)
        logits -= np.log(totals)
        encoder /= totals
        return encoder


def plain_updates(source: Floats, meanings: Floats, beta: float, steps: int) -> Floats:
    """The encoder (meanings, words) after exactly ``steps`` updates from the identity."""
    problem = _Problem.of(source, meanings, np.float64)
    encoder: Floats = np.eye(len(source))
    for _ in range(steps):
        joint = encoder * problem.source
        encoder = problem.speak(problem.logits(problem.listen(joint), joint.sum(axis=1), beta))
    return encoder.T


def anneal(source: Floats, meanings: Floats, betas: Sequence[float]) -> dict[float, Floats]:
    """The converged encoder (meanings, words) of each β."""
    single = _Problem.of(source, meanings, np.float32)
    double = _Problem.of(source, meanings, np.float64)
    encoder: Floats = np.eye(len(source))
    solved = {}
    for beta in sorted(set(betas), reverse=True):
        if beta <= 1:  # Accuracy never exceeds complexity, so nothing beats saying one word.
            encoder = np.ones((1, len(source)))
        encoder = _converge(single if beta <= _FLOAT32_UP_TO_BETA else double, encoder, beta)
        solved[beta] = normalize(encoder.T.astype(float))
    return solved


def _converge(problem: _Problem, encoder: Floats, beta: float) -> Floats:
    tolerance = _TOLERANCE * min(beta, 10)
    encoder = np.maximum(encoder, problem.floor).astype(problem.source.dtype)
    log_encoder = previous_logits = np.log(encoder)
    previous, run = np.inf, 0  # F before this update; updates since momentum was last reset
    for update in range(1, _MAX_UPDATES):
        if len(encoder) == 1:
            break
        joint = encoder * problem.source
        words, heard = joint.sum(axis=1), problem.listen(joint)
        logits = problem.logits(heard, words, beta)
        objective = float(np.vdot(joint, log_encoder - logits))  # F, up to a constant
        if run >= 2 and objective > previous + tolerance:  # Momentum overshot: step without it.
            log_encoder, run = previous_logits.copy(), 1
            encoder = problem.speak(log_encoder)
            continue

        settled = run >= 2 and previous - objective < tolerance
        if settled or update % _PRUNE_EVERY == 0:
            pruned = _prune(joint, heard, words, beta, alike=0 if settled else _ALIKE)
            if len(pruned) < len(joint):
                encoder = pruned / pruned.sum(axis=0)
                log_encoder, previous, run = np.log(encoder), np.inf, 0
                continue
            if settled:
                break

        log_encoder = logits.copy()
        if run:
            log_encoder += run / (run + 2) * (logits - previous_logits)
        encoder = problem.speak(log_encoder)
        previous, previous_logits, run = objective, logits, run + 1
    return encoder


def _prune(joint: Floats, heard: Floats, words: Floats, beta: float, alike: float) -> Floats:
    """p(w, m) without dead words, and with neighbours merged where that does not raise F."""
    uses = np.sqrt(joint / words[:, None])
    overlap = uses @ uses.T
    np.fill_diagonal(overlap, -1)
    first = np.argsort(-overlap.max(axis=1), kind="stable")
    first = first[overlap[first].max(axis=1) > alike]
    second = overlap[first].argmax(axis=1)

    def lost(table: Floats) -> Floats:
        """The entropy that a table loses by each merger."""
        a, b = table[first], table[second]
        return (a * np.log1p(b / a) + b * np.log1p(a / b)).sum(axis=1)

    cost = lost(joint) - beta * lost(heard) + (beta - 1) * lost(words[:, None])
    merged, keep, touched = joint.copy(), words * beta > _FREE, set()
    for a, b in zip(first[cost < _FREE].tolist(), second[cost < _FREE].tolist(), strict=True):
        if keep[b] and a not in touched and b not in touched:
            merged[b] += joint[a]
            keep[a] = False
            touched |= {a, b}
    return merged[keep]
