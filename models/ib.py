"""The Information Bottleneck for any source and meanings.

An encoder q(w|m) is optimal at β if it minimises F = I(M;W) − β·I(W;U): complexity less β times
accuracy.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models import checks
from viewchain.models._ib_solver import anneal, plain_updates
from viewchain.models.arrays import Floats, normalize
from viewchain.models.errors import InputError


@dataclass(frozen=True)
class IBCurve:
    """One solution for each β, in the order that the betas were given."""

    betas: Floats
    complexity: Floats  # I(M;W), bits
    accuracy: Floats  # I(W;U), bits
    encoders: tuple[Floats, ...]  # q(w|m), each (meanings, words in use)

    @property
    def objective(self) -> Floats:
        """F, in bits."""
        return self.complexity - self.betas * self.accuracy


def ib_curve(
    source: ArrayLike, meanings: ArrayLike, betas: ArrayLike, *, steps: int | None = None
) -> IBCurve:
    """Solve the Information Bottleneck at each β.

    ``source`` is p(m), shape (n,). ``meanings`` has the rows m(u), shape (n, u). ``betas`` may come
    in any order. Words that are unused or mean the same are merged, so encoders differ in width. At
    β ≤ 1 the optimum is a single word. In a dense grid, neighbouring betas share an encoder where
    that costs under 0.0001 · min(β, 10) bit of F.

    With ``steps``, each β instead gets that many plain updates from the identity encoder, and is
    not converged.

    >>> curve = ib_curve([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [100, 0.5])
    >>> curve.complexity.round(3), curve.accuracy.round(3)
    (array([1., 0.]), array([0.531, 0.   ]))
    """
    source, meanings = checks.domain(source, meanings)
    betas = np.array(betas, dtype=float, ndmin=1)
    if betas.ndim != 1 or not betas.size or not (np.isfinite(betas) & (betas >= 0)).all():
        raise InputError("betas must be a list of finite numbers, none negative")
    if steps is not None and steps < 0:
        raise InputError(f"steps must not be negative, but is {steps}")

    if steps is None:
        solved = anneal(source, meanings, betas.tolist())
    else:
        solved = {beta: plain_updates(source, meanings, beta, steps) for beta in betas.tolist()}
    solutions = [solved[beta] for beta in betas.tolist()]
    return IBCurve(
        betas=betas,
        complexity=np.array([each.complexity for each in solutions]),
        accuracy=np.array([each.accuracy for each in solutions]),
        encoders=tuple(each.encoder for each in solutions),
    )


def reconstructions(source: Floats, meanings: Floats, encoder: Floats) -> Floats:
    """What a listener makes of each meaning, on average: ``Σ_w q(w|m) m̂_w``. Shape (n, u)."""
    joint = source[:, None] * encoder
    used = joint.any(axis=0)
    return encoder[:, used] @ normalize(joint[:, used].T @ meanings)
