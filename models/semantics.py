"""From the words that people chose to a semantic space of views."""

import numpy as np

from models.arrays import Floats, normalize
from models.information import jsd
from models.sphere import kernel


def lattice_naming(counts: Floats, points: Floats, lattice: Floats, variance: float) -> Floats:
    """Each lattice point's distribution over words. Shape (lattice, words).

    ``counts`` (views, words) holds how often each word was chosen for the views at ``points``.
    Every view weighs the same, however many people named it.
    """
    return normalize(kernel(lattice, points, variance) @ normalize(counts))


def viewspace(naming: Floats) -> Floats:
    """The Jensen-Shannon divergence in bits between every two rows of ``naming``."""
    return np.array([jsd(row, naming) for row in naming])


def view_meanings(space: Floats, sigma_p: float) -> Floats:
    """The meanings ``m_i(j) ∝ exp(−JSD_ij² / 2σ_p)`` of a viewspace, one a row."""
    return normalize(np.exp(-(space**2) / (2 * sigma_p)))


def embed(space: Floats, dimensions: int) -> Floats:
    """Place the views by metric MDS, for pictures only. Shape (views, dimensions)."""
    from sklearn.manifold import MDS

    scaling = MDS(dimensions, metric="precomputed", init="classical_mds", n_init=1, max_iter=100)
    return scaling.fit_transform((space + space.T) / 2)
