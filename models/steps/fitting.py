"""Maximum likelihood for one factor, with its noise and its guess rate.

Each update is a Newton step whose curvature is the steps' own scores, squared (Berndt, Hall, Hall
and Hausman, 1974). From a neighbouring candidate's fit that takes two or three passes over the
data, where a general optimiser takes twenty. The scores also give intervals, and say what the fit
would be without any fold.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.steps.factors import Factor, Parameter
from viewchain.models.steps.likelihood import Prediction, StepLikelihood

_TOLERANCE = 0.05  # nats, over all steps
_MOST_UPDATES = 60
_MOST_HALVINGS = 6
_GUESS_RATE = Parameter(0.03, least=1e-4, most=0.95)
# The weights of the noise's terms, in the order of `StepLikelihood`.
_NOISE = (
    Parameter(0.8, least=0, most=50, spread=20),
    Parameter(0.4, least=0, most=50, spread=20),
    Parameter(0, least=0, most=50, spread=20),
    Parameter(0, least=-50, most=50, spread=20),
)


@dataclass(frozen=True)
class FactorFit:
    """A factor at some values of its parameters.

    `values` holds the guess rate, then the weights of the noise's terms, then the factor's own.
    """

    likelihood: StepLikelihood
    factor: Factor
    values: Floats

    @property
    def shared_count(self) -> int:
        """The number of values that every factor has."""
        return 1 + len(self.likelihood.noise_terms)

    @cached_property
    def prediction(self) -> Prediction:
        guess_rate, noise, own = np.split(self.values, [1, self.shared_count])
        return self.likelihood.predict(noise, guess_rate[0], self.factor.pull(own))

    @property
    def log_probability(self) -> Floats:
        """Of each step, held out or not."""
        return self.prediction.log_probability

    @cached_property
    def scores(self) -> Floats:
        """The derivative of each step's log probability by each value. (values, steps)."""
        derivatives = self.factor.derivatives(self.values[self.shared_count :])
        return self.likelihood.scores(self.prediction, derivatives)

    @cached_property
    def limits(self) -> Parameter:
        """Every parameter, with each field as an array."""
        noise = _NOISE[: len(self.likelihood.noise_terms)]
        return Parameter(*np.transpose([_GUESS_RATE, *noise, *self.factor.parameters]))

    def objective(self, training: np.ndarray) -> float:
        """Return the log probability of the training steps, with that of the weak priors."""
        limits = self.limits
        penalty = (((self.values - limits.start) / limits.spread) ** 2).sum() / 2
        return float(self.log_probability @ training - penalty)

    def curvature(self, training: np.ndarray) -> Floats:
        return (self.scores * training) @ self.scores.T + np.diag(1 / self.limits.spread**2 + 1e-6)

    def newton_step(self, training: np.ndarray) -> tuple[Floats, float]:
        """Return the change of values that should be best, and the rise that it should bring."""
        from scipy.optimize import lsq_linear, nnls

        limits = self.limits
        slope = self.scores @ training - (self.values - limits.start) / limits.spread**2
        curvature = self.curvature(training)
        least = np.maximum(limits.least - self.values, -limits.stride)
        most = np.minimum(limits.most - self.values, limits.stride)
        # The best step within bounds is a least-squares problem. Upper bounds seldom matter.
        root = np.linalg.cholesky(curvature)
        target = np.linalg.solve(root, slope)
        step = least + nnls(root.T, target - least @ root, maxiter=1000)[0]
        if (step > most).any():
            step = lsq_linear(root.T, target, (least, most), method="bvls").x
        return step, float(step @ slope - step @ curvature @ step / 2)


def fit_factor(
    likelihood: StepLikelihood,
    factor: Factor,
    *,
    start: Floats | None = None,
    training: np.ndarray | None = None,
    tolerance: float = _TOLERANCE,
) -> FactorFit:
    """Fit a factor to the ``training`` steps, by default all, and score every step."""
    if training is None:
        training = np.ones(len(likelihood.steps), bool)
    if start is None:
        parameters = _GUESS_RATE, *_NOISE[: len(likelihood.noise_terms)], *factor.parameters
        start = np.array([parameter.start for parameter in parameters])
    fit = FactorFit(likelihood, factor, start)
    for _ in range(_MOST_UPDATES):
        step, expected_rise = fit.newton_step(training)
        if expected_rise < tolerance:
            break
        better = _search_line(fit, step, training)
        if better is None:
            break
        rise = better.objective(training) - fit.objective(training)
        fit = better
        if rise < tolerance:
            break
    return fit


def _search_line(fit: FactorFit, step: Floats, training: np.ndarray) -> FactorFit | None:
    """Halve a step until it is an improvement."""
    limits = fit.limits
    for halvings in range(_MOST_HALVINGS):
        values = (fit.values + step / 2**halvings).clip(limits.least, limits.most)
        trial = replace(fit, values=values)
        if trial.objective(training) > fit.objective(training):
            return trial
    return None
