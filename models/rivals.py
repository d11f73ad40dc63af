"""Priors that compete with the IB model's reconstructions. None depends on the current view."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, normalize
from models.spaces import kernel, space_of

STRENGTHS = tuple(0.01 * 2.0**power for power in range(8))
WIDTHS = (0.025, 0.075, 0.2)  # variances
# The share of views that tie for most appealing. The chain model sharpens a pointed prior for ever,
# where people settle. IB's categories have flat tops, so its rivals must be allowed them too.
PLATEAUS = (0.0, 0.04, 0.08, 0.16, 0.32)
_BACKGROUND = 0.01  # of the mean density, so that no view is impossible


def landmark_appeal(views: Floats, lattice: Floats, widths: Sequence[float]) -> Floats:
    """The log density of some views, at each kernel width. Shape (widths, lattice)."""
    points = space_of(lattice).locate(views)
    densities = normalize(
        np.array([kernel(lattice, points, width).sum(axis=1) for width in widths])
    )
    return np.log(densities + _BACKGROUND / len(lattice))


def flatten_tops(appeal: Floats, plateaus: Sequence[float]) -> Floats:
    """The appeal, levelled off over each share of the views. Shape (..., plateaus, lattice)."""
    levels = np.moveaxis(np.quantile(appeal, 1 - np.array(plateaus), axis=-1), 0, -1)
    return np.minimum(appeal[..., None, :], levels[..., None])


def priors(appeal: Floats, strengths: Sequence[float]) -> Floats:
    """``exp(strength · z)``, z being the standardised appeal. Shape (..., strengths, lattice)."""
    centred = appeal - appeal.mean(axis=-1, keepdims=True)
    z = centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-12)
    return normalize(np.exp(np.array(strengths)[:, None] * z[..., None, :]))
