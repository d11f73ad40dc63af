"""From the words that people chose to a semantic space of views."""

import numpy as np

from viewchain.models.arrays import Floats, normalize
from viewchain.models.information import jsd
from viewchain.models.naming_systems import gaussian_meanings
from viewchain.models.resampling import p_value
from viewchain.models.rotations import positions
from viewchain.models.spaces import SO3, SPHERE, Space

_SIGN_FLIPS = 499


def lattice_naming(
    counts: Floats, points: Floats, lattice: Floats, variance: float, *, space: Space = SPHERE
) -> Floats:
    """Each lattice point's distribution over words. Shape (lattice, words).

    ``counts`` (views, words) holds how often each word was chosen for the views at ``points``.
    Every view weighs the same, however many people named it.
    """
    return normalize(space.kernel(lattice, points, variance) @ normalize(counts))


def roll_dependence_p(
    counts: Floats, views: Floats, lattice: Floats, variance: float, rng: np.random.Generator
) -> float:
    """Test whether words depend on roll as well as on position. ``lattice`` is one of SO(3).

    What position leaves unexplained is smoothed onto the lattice, and its variation with roll is
    compared with that after random changes of sign.
    """
    points, places = positions(views), SPHERE.lattice(400)
    by_position = lattice_naming(counts, points, places, variance / 8)[SPHERE.snap(points, places)]
    unexplained = (normalize(counts) - by_position).astype(np.float32)
    weights = normalize(SO3.kernel(lattice, views, variance))
    same_position = positions(lattice) @ positions(lattice).T > 1 - 1e-9
    weights = (weights - normalize(same_position * 1.0) @ weights).astype(np.float32)
    signs = rng.choice(np.array([-1, 1], np.float32), (_SIGN_FLIPS, len(views), 1))
    null = np.array([np.linalg.norm(weights @ (sign * unexplained)) for sign in signs])
    return p_value(float(np.linalg.norm(weights @ unexplained)), null)


def viewspace(naming: Floats) -> Floats:
    """The Jensen-Shannon divergence in bits between every two rows of ``naming``."""
    return np.array([jsd(row, naming) for row in naming])


def view_meanings(space: Floats, sigma_p: float) -> Floats:
    """The meanings ``m_i(j) ∝ exp(−JSD_ij² / 2σ_p)`` of a viewspace, one a row."""
    return gaussian_meanings(space**2, sigma_p)


def embed(space: Floats, dimensions: int) -> Floats:
    """Place the views by metric MDS, for pictures only. Shape (views, dimensions)."""
    from sklearn.manifold import MDS

    scaling = MDS(dimensions, metric="precomputed", init="classical_mds", n_init=1, max_iter=100)
    return scaling.fit_transform((space + space.T) / 2)
