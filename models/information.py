"""Information measures, all in bits. Distributions lie along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models.arrays import Floats


def entropy(p: ArrayLike) -> Floats:
    """Shannon entropy of each distribution.

    >>> float(entropy(np.array([0.5, 0.5, 0.0])))
    1.0
    """
    p = np.asarray(p, np.result_type(np.asarray(p), 1.0))
    return 0 - np.vecdot(p, np.log2(np.maximum(p, np.finfo(p.dtype).tiny)))


def uncertainty(rows: Floats) -> Floats:
    """p(x) · H(Y | x), for each row p(x, y)."""
    return entropy(rows) - entropy(rows.sum(axis=-1, keepdims=True))


def mutual_information(joint: Floats) -> float:
    """I(X;Y) of the table p(x, y)."""
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    return max(float(entropy(rows) + entropy(columns) - entropy(joint.ravel())), 0.0)


def jsd(p: Floats, q: Floats) -> Floats:
    """The Jensen-Shannon divergence, from 0 to 1: not its square root, which SciPy returns."""
    return np.maximum(entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2, 0)
