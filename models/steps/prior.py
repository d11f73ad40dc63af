"""The prior of an observer who answers with a sample of their posterior, estimated from steps.

Such an observer's steps are reversible, and their equilibrium is the prior. Chains may take for
ever to reach it, but each step still shows which way the prior slopes. So a smooth factor f is
fitted to the steps, and the prior is the equilibrium of that fit, ``f · (noise ∗ f)``. Between
modes there are few steps, so the modes' weights are far less certain than their places.
"""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, normalize
from viewchain.models.resampling import Estimate, few_units_factor, widest_interval
from viewchain.models.steps.estimates import Lead
from viewchain.models.steps.factors import Factor, Table
from viewchain.models.steps.fitting import FactorFit, fit_factor
from viewchain.models.steps.likelihood import StepLikelihood
from viewchain.models.steps.smooth_factor import SmoothFit, fit_smooth_factor, slope_and_curvature
from viewchain.models.steps.windows import Windows

_DRAWS = 1000
_MOST_UNITS = 60  # More are resampled in as many groups.
_LENGTH = np.radians(60)  # over which log f is correlated
_ROUGH_SDS = np.geomspace(0.1, 20, 12)  # of log f's finer detail; the evidence chooses one
_BROAD_SD = 2  # of its broad shape. It is fixed and wide, so as not to make the modes look alike.
# The fitted steps only approximate the observer's, and less well the more the prior outweighs the
# percept. On exact observers the log prior came out from 10% too steep, for broad priors, to 40%
# too flat, for sharp ones. So the draws vary in steepness, by a log SD that grows with it.
_STEEPNESS_SD = 0.15
_STEEPNESS_SD_IF_ALL_PRIOR = 0.9
_NOTABLE_MISFIT = 0.05  # of the observer's gain


@dataclass(frozen=True)
class Prior:
    """A distribution on a lattice, with draws that show how uncertain it is.

    There are two sets of draws: by the error of steps, and by that of whole people. The second
    allows for people who differ, but is noisy when they are few. Intervals span both.
    """

    lattice: Floats
    density: Floats
    draws: Floats  # (2, draws, lattice)
    observer_fits: bool  # False if people clearly do not answer as the observer would
    offset: float  # on a circle, by which every response is moved to larger angles; in radians

    def weights(self, shares: Floats) -> list[Estimate]:
        """Estimate the mass in regions, given each cell's share in each. (lattice, regions)."""
        values = self.density @ shares
        lows, highs = widest_interval(self.draws @ shares)
        ends = zip(values, np.minimum(lows, values), np.maximum(highs, values), strict=True)
        return [Estimate(*map(float, each)) for each in ends]


def estimate_prior(likelihood: StepLikelihood, rng: np.random.Generator) -> Prior:
    """Fit the prior to some steps, with a Gaussian process on log f."""
    everything = np.ones(len(likelihood.steps), bool)
    no_bias = fit_factor(likelihood, Factor())
    basis = _likeliest_basis(no_bias)
    smooth = fit_smooth_factor(no_bias, basis, everything)

    errors = _draw_errors(smooth, basis, rng)
    sd = np.hypot(_STEEPNESS_SD, _STEEPNESS_SD_IF_ALL_PRIOR * _weight_of_prior(smooth.fit) ** 2)
    steepness = rng.lognormal(0, sd, (2, _DRAWS, 1))
    drawn = steepness * ((smooth.coefficients + errors) @ basis.T)
    density = _equilibrium(smooth.fit, basis @ smooth.coefficients)
    noise = likelihood.describe_noise(no_bias.values[None, 1 : no_bias.shared_count])
    return Prior(
        lattice=likelihood.windows.lattice,
        density=density,
        draws=_equilibrium(smooth.fit, drawn),
        observer_fits=not _shifts_fit_better(smooth.fit, no_bias),
        offset=float(noise["offset"][0]) if "offset" in noise else 0,
    )


def _weight_of_prior(fit: FactorFit) -> float:
    """Return the share of the noise's variance that the prior takes out of responses."""
    likelihood = fit.likelihood
    steps = likelihood.steps
    left = steps.offsets - likelihood.mean_offsets(fit.prediction)
    squares = np.average(np.vecdot(left, left), weights=fit.prediction.remembered)
    return max(1 - float(squares) / steps.space.dimensions / _noise_variance(fit), 0)


def _noise_variance(fit: FactorFit) -> float:
    """No noise is narrower than that which snapping responses to cells adds."""
    sd = fit.likelihood.describe_noise(fit.values[None, 1 : fit.shared_count])["sd"][0]
    return max(float(sd) ** 2, fit.likelihood.windows.spacing**2 / 12)


def _shifts_fit_better(sampled: FactorFit, no_bias: FactorFit) -> bool:
    """Test whether people report the centre of their belief, rather than a sample of it."""
    likelihood = sampled.likelihood
    if sampled.factor.fixed_pull.tilt is None:  # No bias was found.
        return False
    either = fit_factor(likelihood, Table(likelihood.windows, sampled.factor.fixed_pull.tilt))
    steps = likelihood.steps
    by_unit = np.bincount(steps.units, either.log_probability - sampled.log_probability)
    gain = (sampled.log_probability - no_bias.log_probability).mean()
    return bool(Lead.of(by_unit.astype(float), steps).estimate.low > max(_NOTABLE_MISFIT * gain, 0))


def _basis(windows: Windows, rough_sd: float) -> Floats:
    """Return a root of the covariance of log f: a Matérn process, with a broad Gaussian one."""
    lattice = windows.lattice
    distances = np.sqrt(3 * (2 - 2 * lattice @ lattice.T).clip(0)) / _LENGTH
    rough = (1 + distances) * np.exp(-distances)
    broad = windows.space.kernel(lattice, lattice, _LENGTH**2)
    covariance = rough_sd**2 * rough + _BROAD_SD**2 * broad
    return np.linalg.cholesky(covariance + 1e-6 * np.eye(len(lattice)))


def _likeliest_basis(no_bias: FactorFit) -> Floats:
    """Choose the roughness with the most evidence, by Laplace's method around a first fit."""
    likelihood = no_bias.likelihood
    everything = np.ones(len(likelihood.steps), bool)
    identity = np.eye(len(likelihood.windows.lattice))
    bases = [_basis(likelihood.windows, sd) for sd in _ROUGH_SDS]
    flexible = bases[-4]
    first = fit_smooth_factor(no_bias, flexible, everything)
    slope, curvature = slope_and_curvature(likelihood, first.fit.prediction, identity, everything)
    slope_at_zero = slope + curvature @ flexible @ first.coefficients

    def log_evidence(basis: Floats) -> float:
        root = np.linalg.cholesky(basis.T @ curvature @ basis + identity)
        explained = np.linalg.solve(root, slope_at_zero @ basis)
        return float(explained @ explained / 2 - np.log(root.diagonal()).sum())

    return max(bases, key=log_evidence)


def _draw_errors(smooth: SmoothFit, basis: Floats, rng: np.random.Generator) -> Floats:
    """Draw errors of the coefficients, by steps and by units. Shape (2, draws, coefficients)."""
    likelihood = smooth.fit.likelihood
    precision = smooth.curvature + np.eye(basis.shape[1])
    normal = rng.standard_normal((basis.shape[1], _DRAWS))
    by_steps = np.linalg.solve(np.linalg.cholesky(precision).T, normal)

    groups = likelihood.steps.units % _MOST_UNITS
    prediction = smooth.fit.prediction
    slopes = np.array([likelihood.surprise(prediction, groups == n) for n in np.unique(groups)])
    slopes = (slopes - slopes.mean(axis=0)) @ basis
    spread = np.sqrt(few_units_factor(min(likelihood.steps.effective_units, _MOST_UNITS)))
    resampled = slopes.T @ rng.normal(0, spread, (len(slopes), _DRAWS))
    by_units = np.linalg.solve(precision, resampled + normal)
    return np.array([by_steps.T, by_units.T])


def _equilibrium(fit: FactorFit, log_factors: Floats) -> Floats:
    """Return where steps with each factor, and this fit's noise, would end up."""
    windows = fit.likelihood.windows
    of_cells = windows.spacing**2 / 12
    variance = _noise_variance(fit)
    # Snapping responses to cells adds to the noise, which makes the same drift look less steep.
    log_factors = log_factors * (1 + of_cells / variance)
    factors = np.exp((log_factors - log_factors.max(axis=-1, keepdims=True)).clip(-100))
    noise = normalize(windows.space.kernel(windows.lattice, windows.lattice, variance))
    return normalize(factors * (factors @ noise.T))
