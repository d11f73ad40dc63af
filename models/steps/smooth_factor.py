"""A factor of any smooth shape that is the same for every stimulus, as a prior is."""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.steps.factors import Factor
from viewchain.models.steps.fitting import FactorFit, fit_factor
from viewchain.models.steps.likelihood import Prediction, Pull, StepLikelihood

_TOLERANCE = 0.3  # nats, over all steps
_MOST_UPDATES = 25
_LARGEST_CHANGE = 2  # of log f between neighbouring cells, in one update
_NEIGHBOURS = 7


@dataclass(frozen=True)
class SmoothFit:
    """``log f = basis @ coefficients``, each coefficient having a standard normal prior."""

    coefficients: Floats
    curvature: Floats  # of the steps' log probability, by the coefficients
    fit: FactorFit  # of the noise, given that factor


def slope_and_curvature(
    likelihood: StepLikelihood, prediction: Prediction, basis: Floats, rows: np.ndarray
) -> tuple[Floats, Floats]:
    """Differentiate some steps' log probability by the coefficients of a basis of log f.

    For the curvature, the steps of each stimulus cell are taken to share their mean K.
    """
    from scipy.sparse import csr_array

    cells = likelihood.windows.cells
    expected = likelihood.expected_counts(prediction, rows)
    scaled = expected / np.sqrt(expected.sum(axis=1, keepdims=True) + 1e-12)
    starts = np.arange(len(cells) + 1) * cells.shape[1]
    means = csr_array((scaled.ravel(), cells.ravel(), starts), (len(cells),) * 2) @ basis
    curvature = (basis.T * likelihood.windows.by_response(expected)) @ basis - means.T @ means
    return likelihood.surprise(prediction, rows) @ basis, curvature


def fit_smooth_factor(no_bias: FactorFit, basis: Floats, training: np.ndarray) -> SmoothFit:
    """Find the most probable coefficients, by Newton steps between fits of the noise."""
    likelihood = no_bias.likelihood
    coefficients = np.zeros(basis.shape[1])
    fit = no_bias
    for _ in range(_MOST_UPDATES):
        slope, curvature = slope_and_curvature(likelihood, fit.prediction, basis, training)
        slope -= coefficients
        step = np.linalg.solve(curvature + np.eye(len(slope)), slope)
        if step @ slope / 2 < _TOLERANCE:
            break
        change = np.abs(_tilt(likelihood, basis @ step)[:, :_NEIGHBOURS]).max()
        coefficients = coefficients + step / max(change / _LARGEST_CHANGE, 1)
        factor = Factor(fixed_pull=Pull(tilt=_tilt(likelihood, basis @ coefficients)))
        fit = fit_factor(likelihood, factor, start=fit.values, training=training)
    return SmoothFit(coefficients, curvature, fit)


def _tilt(likelihood: StepLikelihood, log_factor: Floats) -> Floats:
    table = likelihood.windows.select(log_factor)
    return (table - table[:, :1]).astype(np.float32)
