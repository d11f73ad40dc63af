"""Measures of naming systems, and the meanings and sources that they are measured against."""

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models import checks, ib, naming_systems, rkk
from viewchain.models.arrays import Floats


def complexity_accuracy(
    source: ArrayLike, meanings: ArrayLike, encoder: ArrayLike
) -> tuple[float, float]:
    """Place a naming system on the information plane.

    Parameters
    ----------
    source : array_like of shape (meanings,)
        p(m), which must sum to 1.
    meanings : array_like of shape (meanings, states)
        m(u). Each row must sum to 1.
    encoder : array_like of shape (meanings, words)
        q(w|m), or counts of each word.

    Returns
    -------
    complexity, accuracy : float
        I(M;W) and I(W;U), in bits.

    Examples
    --------
    >>> complexity_accuracy([0.5, 0.5], np.eye(2), [[9, 0], [0, 4]])
    (1.0, 1.0)
    """
    need, rows = checks.domain(source, meanings)
    return naming_systems.complexity_accuracy(need, rows, checks.encoder(encoder, need))


def gnid(source: ArrayLike, first: ArrayLike, second: ArrayLike) -> float:
    """Return the generalised normalised information distance between two naming systems.

    Parameters
    ----------
    source : array_like of shape (meanings,)
        p(m), which must sum to 1.
    first, second : array_like of shape (meanings, words)
        Each system's q(w|m), or counts. They need not have the same words.

    Returns
    -------
    float
        0 for equivalent systems, and 1 for unrelated ones.

    Examples
    --------
    >>> gnid([0.5, 0.5], [[9, 0], [0, 4]], [[0, 1], [1, 0]])
    0.0
    """
    return naming_systems.gnid(*_two_systems(source, first, second))


def nid(source: ArrayLike, first: ArrayLike, second: ArrayLike) -> float:
    """Return the normalised information distance between two systems' most common words.

    Parameters
    ----------
    source, first, second : array_like
        As for `gnid`.

    Returns
    -------
    float
        0 if they divide the meanings alike, and 1 if their divisions are unrelated.
    """
    return naming_systems.nid(*_two_systems(source, first, second))


def least_informative_source(encoder: ArrayLike) -> Floats:
    """Return the source under which a system is most complex, by Blahut and Arimoto's algorithm.

    Parameters
    ----------
    encoder : array_like of shape (meanings, words)
        q(w|m), or counts of each word.

    Returns
    -------
    ndarray of shape (meanings,)
    """
    scaled = checks.proportions(encoder, "encoder", dimensions=2)
    return naming_systems.least_informative_source(scaled)


def gaussian_meanings(squared_distances: ArrayLike, variance: float) -> Floats:
    """Return the meanings ``m_i(j) ∝ exp(−d_ij² / 2σ²)``.

    Parameters
    ----------
    squared_distances : array_like of shape (meanings, states)
    variance : float
        σ², in the same units.

    Returns
    -------
    ndarray of shape (meanings, states)
    """
    squares = checks.distances(squared_distances, "squared_distances")
    return naming_systems.gaussian_meanings(squares, checks.positive(variance, "variance"))


def reconstructions(source: ArrayLike, meanings: ArrayLike, encoder: ArrayLike) -> Floats:
    """Return what a listener makes of each meaning, on average: ``Σ_w q(w|m) m̂_w``.

    Parameters
    ----------
    source, meanings, encoder : array_like
        As for `complexity_accuracy`.

    Returns
    -------
    ndarray of shape (meanings, states)
    """
    need, rows = checks.domain(source, meanings)
    return ib.reconstructions(need, rows, checks.encoder(encoder, need))


def rkk_encoder(
    source: ArrayLike,
    meanings: ArrayLike,
    words: int,
    rng: np.random.Generator,
    restarts: int = rkk.RESTARTS,
    polish: bool = True,
) -> Floats:
    """Find the most accurate hard partition into so many words, by k-means under KL divergence.

    Parameters
    ----------
    source, meanings : array_like
        As for `complexity_accuracy`.
    words : int
        At most the number of meanings.
    rng : numpy.random.Generator
    restarts : int
        The runs of k-means, of which the best is kept.
    polish : bool
        Whether single meanings are then moved, while that raises accuracy.

    Returns
    -------
    ndarray of shape (meanings, words)
    """
    need, rows = checks.domain(source, meanings)
    checks.whole(words, "words", least=1, most=len(need))
    checks.whole(restarts, "restarts", least=1)
    return rkk.rkk_encoder(need, rows, words, rng, restarts, polish)


def _two_systems(
    source: ArrayLike, first: ArrayLike, second: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    need = checks.distributions(source, "source", dimensions=1)
    return need, checks.encoder(first, need, "first"), checks.encoder(second, need, "second")
