"""The view model's steps: from words to a viewspace, and from that to chains."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from viewchain.models import chains, checks, semantics, view_model
from viewchain.models.arrays import Floats
from viewchain.models.ib import IBCurve
from viewchain.models.spaces import SPHERE, Space


def lattice_naming(
    counts: ArrayLike,
    points: ArrayLike,
    lattice: ArrayLike,
    variance: float,
    *,
    space: Space = SPHERE,
) -> Floats:
    """Return each lattice point's distribution over words.

    Parameters
    ----------
    counts : array_like of shape (views, words)
        How often each word was chosen. Every view weighs the same, however many people named it.
    points, lattice : array_like
        Points of ``space``, one a row: those of the views, and those wanted.
    variance : float
        The smoothing kernel's σ, in square radians.
    space : Space

    Returns
    -------
    ndarray of shape (lattice, words)
    """
    words = checks.counts(counts, "counts", dimensions=2)
    places = space.check_points(points, "points")
    grid = space.check_points(lattice, "lattice")
    checks.same_size(len(words), "rows of counts", len(places), "points")
    checks.positive(variance, "variance")
    return semantics.lattice_naming(words, places, grid, variance, space=space)


def viewspace(naming: ArrayLike) -> Floats:
    """Return the Jensen-Shannon divergence in bits between the words of every two views.

    Parameters
    ----------
    naming : array_like of shape (views, words)
        Counts or probabilities, as from `lattice_naming`.

    Returns
    -------
    ndarray of shape (views, views)
    """
    return semantics.viewspace(checks.proportions(naming, "naming", dimensions=2))


def view_meanings(space: ArrayLike, sigma_p: float) -> Floats:
    """Return the meanings ``m_i(j) ∝ exp(−JSD_ij² / 2σ_p)`` of a viewspace.

    Parameters
    ----------
    space : array_like of shape (views, views)
        From `viewspace`.
    sigma_p : float
        A meaning's variance.

    Returns
    -------
    ndarray of shape (views, views)
    """
    return semantics.view_meanings(_viewspace(space), checks.positive(sigma_p, "sigma_p"))


def simulate_chains(
    percepts: Sequence[ArrayLike],
    reconstructions: ArrayLike,
    iterations: int,
    seed: int | None = None,
) -> Floats:
    """Run one chain from each view, and return the mean belief at each iteration.

    Each step multiplies the belief by the reconstruction of the current view, and takes the mode as
    the next view.

    Parameters
    ----------
    percepts : sequence of array_like of shape (views, views)
        Row v of each is the first belief of the chain that starts at view v, at any scale.
    reconstructions : array_like of shape (views, views) or (views,)
        Row v is what a listener makes of view v. A single vector is a prior for every view.
    iterations : int
    seed : int, optional
        With a seed, the view whose reconstruction is used is drawn from the belief instead.

    Returns
    -------
    ndarray of shape (percepts, iterations + 1, views)
    """
    heard = checks.proportions(reconstructions, "reconstructions")
    views = heard.shape[-1]
    if heard.ndim > 1:
        _square(checks.finite(heard, "reconstructions", dimensions=2), "reconstructions")
    beliefs = []
    for percept in percepts:
        rows = _square(checks.counts(percept, "each of percepts", dimensions=2), "a percept")
        checks.same_size(len(rows), "views in a percept", views, "in reconstructions")
        beliefs.append(rows / rows.max(axis=1, keepdims=True))
    checks.whole(len(beliefs), "the number of percepts", least=1)
    checks.whole(iterations, "iterations", least=0)
    return chains.simulate_chains(beliefs, heard, iterations, seed)


def predict(
    model: view_model.ViewModel,
    space: ArrayLike,
    lattice: ArrayLike,
    sigma_p: float,
    iterations: int,
    source: ArrayLike | None = None,
    seed: int = 0,
) -> tuple[IBCurve, Floats]:
    """Solve IB at one σ_p, and run the chains for every β and σ_s of a model.

    Parameters
    ----------
    model : ViewModel
    space : array_like of shape (lattice, lattice)
        From `viewspace`.
    lattice : array_like
        Points of the model's space, one a row.
    sigma_p : float
        A meaning's variance.
    iterations : int
    source : array_like of shape (lattice,), optional
        p(m), which must sum to 1. It is uniform by default.
    seed : int
        It matters only to sampled percepts.

    Returns
    -------
    curve : IBCurve
    beliefs : ndarray of shape (β, σ_s, iterations + 1, lattice)
        The mean over chains.
    """
    divergences = _viewspace(space)
    grid = model.space.check_points(lattice, "lattice")
    checks.same_size(len(divergences), "rows of space", len(grid), "points of lattice")
    checks.positive(sigma_p, "sigma_p")
    checks.whole(iterations, "iterations", least=0)
    need = None if source is None else checks.distributions(source, "source", dimensions=1)
    return view_model.predict(model, divergences, grid, sigma_p, iterations, need, seed)


def _viewspace(space: ArrayLike) -> Floats:
    return _square(checks.distances(space, "space"), "space")


def _square(matrix: Floats, name: str) -> Floats:
    checks.same_size(len(matrix), f"rows of {name}", matrix.shape[1], "columns")
    return matrix
