"""The iteration behind `ib_curve`.

It is the textbook's fixed-point update, made fast in five ways: each β starts from the solution of
a higher one, betas that are too close to matter share a solution, words are merged as soon as that
costs nothing, the updates carry momentum, and products are in float32 wherever β does not magnify
its rounding.

Arrays here have one row a word, the transpose of the public encoders. Logarithms are natural.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from viewchain.models.arrays import Floats, normalize
from viewchain.models.naming_systems import complexity_accuracy

_TOLERANCE = 1e-6  # change in F at which to stop, per unit of min(β², 30)
_FREE = 1e-6  # a rise in F that counts as none
_ALIKE = 0.995  # overlap of two words' uses from which a merger is considered
_RELATED = 0.3  # the same, once the updates have settled
_PRUNE_EVERY = 8
_MAX_UPDATES = 2000
_FLOAT32_UP_TO_BETA = 2000
_ROUNDING = 2  # the noise in F, in units of β times the precision
_LONGEST_STEP = 1.3  # the factor in β − 1 over which betas may be skipped
_SHARED_LOSS = 1e-4  # bits of F, per unit of min(β, 10)
_SHARED_BITS = 0.02  # of complexity, per unit of min(β, 5)


@dataclass(frozen=True)
class Solution:
    encoder: Floats  # (meanings, words)
    complexity: float
    accuracy: float

    @classmethod
    def of(cls, source: Floats, meanings: Floats, encoder: Floats) -> Self:
        encoder = normalize(encoder.astype(float))
        return cls(encoder, *complexity_accuracy(source, meanings, encoder))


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


def plain_updates(source: Floats, meanings: Floats, beta: float, steps: int) -> Solution:
    """The encoder after exactly ``steps`` updates from the identity."""
    problem = _Problem.of(source, meanings, np.float64)
    encoder: Floats = np.eye(len(source))
    for _ in range(steps):
        joint = encoder * problem.source
        encoder = problem.speak(problem.logits(problem.listen(joint), joint.sum(axis=1), beta))
    return Solution.of(source, meanings, encoder.T)


def anneal(source: Floats, meanings: Floats, betas: Sequence[float]) -> dict[float, Solution]:
    """The solution of each β. Betas that are too close to matter share one."""
    single = _Problem.of(source, meanings, np.float32)
    double = _Problem.of(source, meanings, np.float64)

    def solve(beta: float, start: Floats) -> Solution:
        problem = single if beta <= _FLOAT32_UP_TO_BETA else double
        return Solution.of(source, meanings, _converge(problem, start.T, beta).T)

    # Accuracy never exceeds complexity, so at β ≤ 1 nothing beats saying one word.
    one_word = Solution.of(source, meanings, np.ones((len(source), 1)))
    solved = dict.fromkeys((beta for beta in betas if beta <= 1), one_word)
    falling = sorted({beta for beta in betas if beta > 1}, reverse=True)
    if not falling:
        return solved
    at, stride = 0, 1
    above = solved[falling[0]] = solve(falling[0], np.eye(len(source)))
    while at < len(falling) - 1:
        high = falling[at]
        reach = [
            beta
            for beta in falling[at + 1 : at + 1 + stride]
            if (high - 1) < _LONGEST_STEP * (beta - 1)
        ]
        *between, low = reach or [falling[at + 1]]
        below = solve(low, above.encoder)
        apart = _apart(above, high, below, low)
        if between and apart > 1:
            stride = max(int(len(reach) / apart * 0.8), 1)
            continue
        for beta in between:
            solved[beta] = min(
                above, below, key=lambda each: each.complexity - beta * each.accuracy
            )
        at, above, solved[low] = at + len(between) + 1, below, below
        stride = max(int((len(between) + 1) * min(0.8 / max(apart, 1e-9), 2.5)), 1)
    return solved


def _apart(above: Solution, high: float, below: Solution, low: float) -> float:
    """At most 1 if one of the two can stand for any β between theirs.

    The optimal F is concave in β, so they lose at most a quarter of Δβ · ΔI(W;U) there.
    """
    loss = (high - low) * abs(above.accuracy - below.accuracy) / 4
    step = abs(above.complexity - below.complexity)
    return max((loss / (_SHARED_LOSS * min(low, 10))) ** 0.5, step / (_SHARED_BITS * min(low, 5)))


def _converge(problem: _Problem, encoder: Floats, beta: float) -> Floats:
    noise = _ROUNDING * beta * float(np.finfo(problem.source.dtype).eps)
    tolerance = max(_TOLERANCE * min(beta**2, 30), noise)
    encoder = np.maximum(encoder, problem.floor).astype(problem.source.dtype, order="C")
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
            pruned = _prune(joint, heard, words, beta, alike=_RELATED if settled else _ALIKE)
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
        both = a + b
        return np.vecdot(a, np.log(both / a)) + np.vecdot(b, np.log(both / b))

    cost = lost(joint) - beta * lost(heard) + (beta - 1) * lost(words[:, None])
    merged, keep, touched = joint.copy(), words * beta > _FREE, set()
    for a, b in zip(first[cost < _FREE].tolist(), second[cost < _FREE].tolist(), strict=True):
        if keep[b] and a not in touched and b not in touched:
            merged[b] += joint[a]
            keep[a] = False
            touched |= {a, b}
    return merged[keep]
