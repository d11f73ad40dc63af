"""A theory's parameters, with intervals that show a ridge as a ridge."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.resampling import LEVEL, Estimate, few_units_factor, sums_by, widest_interval
from viewchain.models.steps.data import Steps
from viewchain.models.steps.fitting import FactorFit
from viewchain.models.steps.held_out import Candidate

_DRAWS = 400
# No theory is exactly true. A candidate that loses less than this share of the best one's gain is
# kept however many steps there are, or intervals would close on whatever best absorbs the misfit.
_NEGLIGIBLE_LOSS = 0.03


@dataclass(frozen=True)
class FittedParameter:
    """A number with its interval, or a choice among names, such as of another object."""

    estimate: Estimate | str
    on_edge: bool = False  # The interval reaches an end of the grid, so it may go further.

    def numbers(self) -> dict[str, Any]:
        if isinstance(self.estimate, str):
            return {"value": self.estimate}
        return self.estimate.numbers() | {"on_edge": self.on_edge}


@dataclass(frozen=True)
class Lead:
    """By how much one model beats another for each step, with its error over so many units."""

    value: float
    error: float
    units: float

    @classmethod
    def of(cls, by_unit: Floats, steps: Steps) -> "Lead":
        """From the differences in log probability, summed over each unit's steps."""
        error = np.linalg.norm(unit_errors(by_unit, steps))
        return cls(float(by_unit.sum() / len(steps)), float(error), steps.effective_units)

    @property
    def estimate(self) -> Estimate:
        return Estimate.normal(self.value, self.error, units=self.units)

    @property
    def tested_range(self) -> Estimate:
        """The lead with its 90% interval, which is above 0 if a one-sided test at 5% finds it."""
        from scipy.special import stdtrit

        reach = self.error * float(stdtrit(self.units - 1, 1 - LEVEL))
        return Estimate(self.value, self.value - reach, self.value + reach)


def unit_errors(by_unit: Floats, steps: Steps) -> Floats:
    """Return each unit's part of the error of a mean over steps. Their norm is the whole."""
    count = len(by_unit)
    expected = by_unit.sum() * steps.unit_sizes / len(steps)
    return (by_unit - expected) * np.sqrt(count / (count - 1)) / len(steps)


def plausible_candidates(candidates: list[Candidate], no_bias: FactorFit) -> np.ndarray:
    """Find the candidates that the best one does not clearly beat."""
    steps = no_bias.likelihood.steps
    best = max(candidates, key=lambda candidate: candidate.objective)
    gain = max(best.by_unit.sum() - no_bias.log_probability.sum(), 0) / len(steps)
    leads = [Lead.of(best.by_unit - each.by_unit, steps).estimate for each in candidates]
    return np.array([lead.low <= _NEGLIGIBLE_LOSS * gain for lead in leads])


def estimate_parameters(
    best: FactorFit, candidates: list[Candidate], plausible: np.ndarray, rng: np.random.Generator
) -> dict[str, FittedParameter]:
    """Give each setting and each fitted value of the best candidate an interval.

    A setting's interval spans the plausible candidates. A fitted value's is its sampling error at
    the best candidate, widened to its values at the other plausible ones.
    """
    kept = [each for each, is_plausible in zip(candidates, plausible, strict=True) if is_plausible]
    parameters = {name: _setting(name, best, candidates, kept) for name in best.factor.settings}

    # Other landmarks' weights belong to other places, so only a fixed table's fits compare.
    others = [] if best.factor.has_local_optima else [each.values for each in kept]
    along_ridge = _describe(best, np.array([best.values, *others]))
    sampled = [_describe(best, draws) for draws in _draw_values(best, rng)]
    for name, values in along_ridge.items():
        low, high = widest_interval(np.array([each[name] for each in sampled]))
        ends = min(low, values.min()), max(high, values.max())
        parameters[name] = FittedParameter(Estimate(float(values[0]), *map(float, ends)))
    return parameters


def _setting(
    name: str, best: FactorFit, candidates: list[Candidate], kept: list[Candidate]
) -> FittedParameter:
    """Span the plausible values of a grid, and all that lies short of the next ones out."""
    value = best.factor.settings[name]
    if isinstance(value, str):
        return FittedParameter(value)
    grid = np.unique([float(each.factor.settings[name]) for each in candidates])
    places = np.searchsorted(grid, [float(each.factor.settings[name]) for each in kept])
    first, last = places.min(), places.max()
    low, high = grid[first], grid[last]
    if isinstance(value, float):  # A count has nothing between its values.
        low = grid[max(first - 1, 0)]
        high = grid[min(last + 1, len(grid) - 1)]
    on_edge = len(grid) > 1 and grid[0] > 0 and (first == 0 or last == len(grid) - 1)
    return FittedParameter(Estimate(value, float(low), float(high)), on_edge=bool(on_edge))


def _draw_values(fit: FactorFit, rng: np.random.Generator) -> list[Floats]:
    """Draw values as they would vary: once by the steps' own scores, and once by the units'.

    The second allows for people who differ, but is noisy when they are few, so both are used.
    """
    steps = fit.likelihood.steps
    limits = fit.limits
    by_steps = np.linalg.inv(fit.curvature(np.ones(len(steps), bool)))
    unit_scores = sums_by(steps.units, fit.scores.T - fit.scores.mean(axis=1))
    spread = unit_scores.T @ unit_scores + np.diag(1 / limits.spread**2)
    by_units = few_units_factor(steps.effective_units) * by_steps @ spread @ by_steps
    return [
        rng.multivariate_normal(fit.values, covariance, _DRAWS, check_valid="ignore").clip(
            limits.least, limits.most
        )
        for covariance in (by_steps, by_units)
    ]


def _describe(fit: FactorFit, values: Floats) -> dict[str, Floats]:
    """Turn rows of values into the quantities that are reported."""
    guess_rate, noise, own = np.split(values, [1, fit.shared_count], axis=1)
    degrees = fit.likelihood.steps.space.degrees
    of_noise = fit.likelihood.describe_noise(noise)
    described = fit.factor.describe(own) | {"noise_deg": degrees(of_noise["sd"])}
    if "offset" in of_noise:
        described["offset_deg"] = degrees(of_noise["offset"])
    return described | {"guess_rate": guess_rate[:, 0]}
