"""How near a naming system comes to the optimal ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models import checks
from viewchain.models.arrays import Floats
from viewchain.models.ib import IBCurve, ib_curve
from viewchain.models.naming_systems import complexity_accuracy, gnid, mode_map, nid


@dataclass(frozen=True)
class Efficiency:
    """A system, against the optimal one that a model matches to it. Information is in bits."""

    complexity: float
    accuracy: float
    epsilon: float  # the efficiency loss
    gnid: float
    nid: float
    beta: float | None
    optimum: Floats  # the matched encoder


def curve_betas(count: int = 1500) -> Floats:
    """From 1 to 2¹³, with β − 1 log-spaced, since languages lie just above 1."""
    return np.append(1, 1 + np.geomspace(1e-3, 2**13 - 1, count - 1))


@dataclass(frozen=True)
class Frontier:
    """A domain's IB curve, against which naming systems are measured.

    >>> frontier = Frontier.solve(np.full(2, 0.5), np.array([[0.9, 0.1], [0.1, 0.9]]))
    >>> frontier.ib(np.eye(2)).epsilon < 0.001
    True
    """

    source: Floats
    meanings: Floats
    curve: IBCurve

    @classmethod
    def solve(
        cls, source: ArrayLike, meanings: ArrayLike, betas: ArrayLike | None = None
    ) -> "Frontier":
        """Compute a domain's IB curve.

        Parameters
        ----------
        source : array_like of shape (meanings,)
            p(m), which must sum to 1.
        meanings : array_like of shape (meanings, states)
            m(u). Each row must sum to 1.
        betas : array_like, optional
            By default, 1,500 from 1 to 8,192.
        """
        curve = ib_curve(source, meanings, curve_betas() if betas is None else betas)
        return cls(*checks.domain(source, meanings), curve)

    def ib(self, encoder: ArrayLike) -> Efficiency:
        """Score a system against the β at which its F is nearest the optimum.

        Parameters
        ----------
        encoder : array_like of shape (meanings, words)
            q(w|m), or counts of each word.
        """
        encoder = checks.encoder(encoder, self.source)
        position = complexity_accuracy(self.source, self.meanings, encoder)
        return self._against(encoder, position, int(self._excess(*position).argmin()))

    def ib_c(self, encoder: ArrayLike) -> Efficiency:
        """Score a system, given as for `ib`, against the β of the nearest complexity."""
        encoder = checks.encoder(encoder, self.source)
        position = complexity_accuracy(self.source, self.meanings, encoder)
        gaps = np.abs(self.curve.complexity - position[0])
        nearest = np.flatnonzero(gaps == gaps.min())
        return self._against(
            encoder, position, int(nearest[self._excess(*position)[nearest].argmin()])
        )

    def rkk(self, encoder: ArrayLike, optimum: ArrayLike) -> Efficiency:
        """Score a system against the best hard partition. Complexity is the log of its words.

        Parameters
        ----------
        encoder : array_like of shape (meanings, words)
            q(w|m), or counts of each word.
        optimum : array_like of the same shape
            From `rkk_encoder`, for as many words.
        """
        encoder = checks.encoder(encoder, self.source)
        optimum = checks.encoder(optimum, self.source, "optimum")
        checks.same_size(encoder.shape[1], "words in encoder", optimum.shape[1], "in optimum")
        accuracy, own, best = (
            complexity_accuracy(self.source, self.meanings, each)[1]
            for each in (encoder, mode_map(encoder), optimum)
        )
        if own > best - 1e-9:  # Of several best partitions, the system's own is the one to meet.
            best, optimum = own, mode_map(encoder)
        distances = gnid(self.source, encoder, optimum), nid(self.source, encoder, optimum)
        return Efficiency(
            float(np.log2(encoder.shape[1])), accuracy, best - accuracy, *distances, None, optimum
        )

    def epsilon(self, complexity: float, accuracy: float) -> float:
        """That of `ib`, for any place on the information plane."""
        checks.non_negative([complexity, accuracy], "the pair of complexity and accuracy")
        excess = self._excess(complexity, accuracy)
        return float(excess.min() / self.curve.betas[excess.argmin()])

    def _excess(self, complexity: float, accuracy: float) -> Floats:
        return complexity - self.curve.betas * accuracy - self.curve.objective

    def _against(self, encoder: Floats, position: tuple[float, float], index: int) -> Efficiency:
        beta, optimum = float(self.curve.betas[index]), self.curve.encoders[index]
        distances = gnid(self.source, encoder, optimum), nid(self.source, encoder, optimum)
        return Efficiency(
            *position, float(self._excess(*position)[index]) / beta, *distances, beta, optimum
        )
