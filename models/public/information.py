"""Information measures of counts or probabilities, in bits."""

from numpy.typing import ArrayLike

from viewchain.models import checks, information
from viewchain.models.arrays import Floats


def entropy(p: ArrayLike) -> Floats:
    """Return the Shannon entropy of each distribution, in bits.

    Parameters
    ----------
    p : array_like of shape (..., outcomes)
        Counts or probabilities. Each row is scaled to sum to 1.

    Returns
    -------
    ndarray of shape (...)

    Examples
    --------
    >>> float(entropy([7, 7, 0]))
    1.0
    """
    return information.entropy(checks.proportions(p, "p"))


def mutual_information(joint: ArrayLike) -> float:
    """Return the mutual information I(X;Y), in bits.

    Parameters
    ----------
    joint : array_like of shape (x, y)
        Counts or probabilities. The whole table is scaled to sum to 1.

    Returns
    -------
    float

    Examples
    --------
    >>> mutual_information([[5, 0], [0, 5]])
    1.0
    """
    table = checks.finite(joint, "joint", dimensions=2)
    scaled = checks.proportions(table.ravel(), "joint")
    return information.mutual_information(scaled.reshape(table.shape))


def jsd(p: ArrayLike, q: ArrayLike) -> Floats:
    """Return the Jensen-Shannon divergence, from 0 to 1 bit. SciPy returns its square root.

    Parameters
    ----------
    p, q : array_like of shape (..., outcomes)
        Counts or probabilities. Each row is scaled to sum to 1, and other axes are broadcast.

    Returns
    -------
    ndarray of shape (...)

    Examples
    --------
    >>> float(jsd([10, 0], [0, 3]))
    1.0
    """
    first = checks.proportions(p, "p")
    second = checks.proportions(q, "q")
    checks.same_size(first.shape[-1], "outcomes in p", second.shape[-1], "in q")
    return information.jsd(first, second)
