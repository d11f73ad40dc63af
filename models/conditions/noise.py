"""How widely responses scatter around their bias."""

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.conditions.field import BiasField

_FREEDOM = 8  # of Student's t: people's errors have heavier tails than a Gaussian
_SPREAD_OF_PULL = 0.3  # the SD of a person's pull over the mean pull, before their own data
_NUDGE = 1e-3  # of the logarithm of the scale, for derivatives


def measure_noise(field: BiasField, weights: Floats) -> tuple[float, Floats]:
    """Fit the noise's SD along one dimension, allowing for what each window cuts off.

    Parameters
    ----------
    field : BiasField
    weights : ndarray of shape (steps,)

    Returns
    -------
    log_sd : float
        The logarithm of the SD in radians.
    errors : ndarray of shape (steps,)
        Each step's part of its sampling error.
    """
    from scipy.optimize import minimize_scalar
    from scipy.special import fdtr

    dimensions = field.steps.space.dimensions
    residuals = field.steps.offsets - field.fitted
    inside = np.linalg.norm(residuals, axis=1) < field.windows
    squares = _squares_without_own_pull(field, residuals * inside[:, None], inside)
    windows = field.windows / field.shrinkage

    def log_likelihoods(log_scale: float) -> Floats:
        variance = np.exp(2 * log_scale)
        tails = (_FREEDOM + dimensions) / 2 * np.log1p(squares / (_FREEDOM * variance))
        share_inside = fdtr(dimensions, _FREEDOM, windows**2 / (dimensions * variance))
        return weights * inside * (-dimensions * log_scale - tails - np.log(share_inside))

    typical = np.log(field.steps.typical_sd)
    best = minimize_scalar(
        lambda log_scale: -log_likelihoods(log_scale).sum(), bounds=(typical - 5, typical + 2)
    ).x
    below, at, above = (log_likelihoods(best + nudge) for nudge in (-_NUDGE, 0, _NUDGE))
    scores = (above - below) / (2 * _NUDGE)
    curvature = (2 * at - above - below).sum() / _NUDGE**2
    log_sd = best + np.log(_FREEDOM / (_FREEDOM - 2)) / 2
    return float(log_sd), scores / max(curvature, 1e-12)


def _squares_without_own_pull(field: BiasField, residuals: Floats, inside: np.ndarray) -> Floats:
    """Return the squared residuals from each person's own multiple of the bias.

    People differ more in degrees under a stronger bias, and that would pass for noise.
    """
    steps = field.steps
    pulls = field.fitted * inside[:, None]
    sizes = np.vecdot(pulls, pulls)
    evidence = np.bincount(steps.units, sizes) + (steps.typical_sd / _SPREAD_OF_PULL) ** 2
    extra_pull = np.bincount(steps.units, np.vecdot(residuals, pulls)) / evidence
    own_residuals = residuals - extra_pull[steps.units, None] * pulls
    leverage = sizes / evidence[steps.units] / steps.space.dimensions
    return np.vecdot(own_residuals, own_residuals) / (1 - leverage) / field.shrinkage**2
