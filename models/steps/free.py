"""A bias of no theory: the ceiling that theories are measured against.

It blends two forms. One is a smooth field that shifts and widens the noise at each stimulus. The
other is a smooth factor that is the same for every stimulus, as a prior is. Both are sums of bumps,
whose width and shrinkage are cross-validated within the training steps.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.steps.data import FOLDS
from viewchain.models.steps.factors import Factor
from viewchain.models.steps.fitting import FactorFit, fit_factor
from viewchain.models.steps.held_out import Baseline, held_out_scores
from viewchain.models.steps.smooth_factor import fit_smooth_factor, slope_and_curvature
from viewchain.models.steps.windows import Windows

_WIDEST = np.radians(45)  # SD of the bumps that a field is made of
_NARROWER = 1.5
_MOST_BUMPS = 600
_RIDGES = np.geomspace(0.03, 100_000, 14)  # in steps' worth of evidence for a field of 0


@dataclass(frozen=True)
class _Regression:
    """Bumps of one width, and the sums over each fold's steps that a regression on them needs."""

    bumps: Floats  # (lattice, bumps)
    squares: Floats  # (folds, bumps, bumps)
    products: Floats  # (folds, bumps, targets)

    def coefficients(self, folds: np.ndarray) -> Floats:
        """Regress on these folds, with each ridge. Shape (ridges, bumps, targets)."""
        sizes, axes = np.linalg.eigh(self.squares[folds].sum(axis=0))
        along_axes = axes.T @ self.products[folds].sum(axis=0)
        return axes @ (along_axes / (sizes.clip(0) + _RIDGES[:, None])[:, :, None])

    def explained(self, coefficients: Floats, fold: int) -> Floats:
        """Return by how much each ridge's coefficients lower a fold's squared error."""
        rise = coefficients * (2 * self.products[fold] - self.squares[fold] @ coefficients)
        return rise.sum(axis=(1, 2))

    def inner_scores(self) -> Floats:
        """Cross-validate each ridge within the training folds of each fold. (folds, ridges)."""
        scores = np.zeros((FOLDS, len(_RIDGES)))
        for first, second in combinations(range(FOLDS), 2):
            coefficients = self.coefficients(~np.isin(range(FOLDS), [first, second]))
            scores[first] += self.explained(coefficients, second)
            scores[second] += self.explained(coefficients, first)
        return scores


def fit_free(baseline: Baseline) -> Floats:
    """Return each step's log probability under a free bias that was fitted without its fold."""
    bumps = _bumps(baseline.likelihood.windows)
    forms = _fit_fields(baseline, bumps), _fit_smooth_factors(baseline, bumps)
    field, prior = (np.exp(held_out_scores(fits, baseline.folds)) for fits in forms)
    blends = np.log([share * field + (1 - share) * prior for share in np.linspace(0, 1, 11)])
    # Each fold gets the blend that does best on the other folds.
    best = [blends[:, baseline.folds != fold].sum(axis=1).argmax() for fold in range(FOLDS)]
    return np.choose(baseline.folds, blends[best])


def _fit_fields(baseline: Baseline, bumps: list[Floats]) -> list[FactorFit]:
    """Without each fold, fit how far the noise is shifted at each stimulus, and how wide it is."""
    steps = baseline.likelihood.steps
    shifts = _regress(baseline, bumps, steps.offsets)
    left = steps.offsets - shifts[baseline.folds, baseline.likelihood.stimulus_cells]
    sizes = np.linalg.norm(left, axis=1) / steps.imprecision
    excess = sizes / max(sizes[steps.plausible].mean(), 1e-12) - 1
    widths = np.exp(_regress(baseline, bumps, excess[:, None])[..., 0])
    fits = []
    for fold, no_bias in enumerate(baseline.without):
        moved = baseline.likelihood.with_noise_moved(shifts[fold], widths[fold])
        training = baseline.folds != fold
        fits.append(fit_factor(moved, Factor(), start=no_bias.values, training=training))
    return fits


def _bumps(windows: Windows) -> list[Floats]:
    """Cover the space with bumps of ever smaller widths. Each array is (lattice, bumps)."""
    space, lattice = windows.space, windows.lattice
    bumps: list[Floats] = []
    width = _WIDEST
    while True:
        count = round(space.volume / (1.25 * width) ** space.dimensions)
        if bumps and count > min(_MOST_BUMPS, len(lattice)):
            return bumps
        bumps.append(space.kernel(lattice, space.lattice(count), width**2))
        width /= _NARROWER


def _choose(regressions: list[_Regression]) -> list[tuple[_Regression, int]]:
    """Choose a width of bumps, and the number of a ridge, within each fold's training steps."""
    scores = np.array([regression.inner_scores() for regression in regressions])
    chosen = (np.unravel_index(each.argmax(), each.shape) for each in scores.swapaxes(0, 1))
    return [(regressions[width], int(ridge)) for width, ridge in chosen]


def _fit_smooth_factors(baseline: Baseline, bumps: list[Floats]) -> list[FactorFit]:
    """Fit a smooth factor without each fold. Its smoothness is judged from one Newton step."""
    prediction = baseline.whole.prediction
    regressions = []
    for basis in bumps:
        parts = [
            slope_and_curvature(baseline.likelihood, prediction, basis, baseline.folds == fold)
            for fold in range(FOLDS)
        ]
        slopes, curvatures = map(np.array, zip(*parts, strict=True))
        regressions.append(_Regression(basis, curvatures, slopes[:, :, None]))
    fits = []
    for fold, (regression, ridge) in enumerate(_choose(regressions)):
        basis = regression.bumps / np.sqrt(_RIDGES[ridge])
        fits.append(fit_smooth_factor(baseline.without[fold], basis, baseline.folds != fold).fit)
    return fits


def _regress(baseline: Baseline, bumps: list[Floats], targets: Floats) -> Floats:
    """Predict the steps' targets in each cell, without each fold. (folds, lattice, targets)."""
    likelihood = baseline.likelihood
    steps = likelihood.steps
    weights = steps.plausible / steps.imprecision**2
    sums = np.zeros((FOLDS, len(likelihood.windows.lattice), 1 + targets.shape[1]))
    rows = weights[:, None] * np.column_stack([np.ones(len(steps)), targets])
    np.add.at(sums, (baseline.folds, likelihood.stimulus_cells), rows)
    regressions = [
        _Regression(basis, (basis.T * sums[:, None, :, 0]) @ basis, basis.T @ sums[:, :, 1:])
        for basis in bumps
    ]
    predictions = []
    for fold, (regression, ridge) in enumerate(_choose(regressions)):
        coefficients = regression.coefficients(np.arange(FOLDS) != fold)[ridge]
        predictions.append(regression.bumps @ coefficients)
    return np.array(predictions)
