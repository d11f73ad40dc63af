"""Cross-validating a theory: all of it is chosen without the steps that it is scored on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.steps.data import FOLDS
from viewchain.models.steps.factors import Factor
from viewchain.models.steps.fitting import FactorFit, fit_factor
from viewchain.models.steps.likelihood import StepLikelihood

_ROUGHLY = 2  # nats, over all steps
_MOST_AVERAGED = 12


@dataclass(frozen=True)
class Baseline:
    """Steps dealt into folds, and the fits of no bias that every theory starts from."""

    folds: Ints  # of each step
    whole: FactorFit
    without: list[FactorFit]  # each fold

    @classmethod
    def fit(cls, likelihood: StepLikelihood, rng: np.random.Generator) -> "Baseline":
        folds = likelihood.steps.draw_folds(rng)[likelihood.steps.units]
        whole = fit_factor(likelihood, Factor())
        without = [
            fit_factor(likelihood, Factor(), start=whole.values, training=folds != fold)
            for fold in range(FOLDS)
        ]
        return cls(folds, whole, without)

    @property
    def likelihood(self) -> StepLikelihood:
        return self.whole.likelihood

    @property
    def held_out(self) -> Floats:
        return held_out_scores(self.without, self.folds)

    def bits_gained(self, held_out: Floats) -> Floats:
        """From each step's held-out log probability, sum each unit's bits over no bias."""
        return np.bincount(self.likelihood.steps.units, held_out - self.held_out) / np.log(2)


@dataclass(frozen=True)
class Candidate:
    """A factor's fit to all the steps, without the arrays that have a row for each step."""

    factor: Factor
    values: Floats
    objective: float
    by_unit: Floats  # the log probability of each unit's steps
    objective_without: Floats  # what a fit without each fold would reach


def fit_candidates(baseline: Baseline, factors: Iterable[Factor]) -> list[Candidate]:
    """Fit each factor to all the steps. It is quickest if neighbours in the list are alike."""
    everything = np.ones(len(baseline.folds), bool)
    candidates: list[Candidate] = []
    for factor in factors:
        if factor.has_local_optima or not candidates:
            start = _cold_start(baseline.whole, factor, everything)
        else:
            start = candidates[-1].values
        candidates.append(_fit_candidate(baseline, factor, start))
    return candidates


def _fit_candidate(baseline: Baseline, factor: Factor, start: Floats) -> Candidate:
    likelihood = baseline.likelihood
    everything = np.ones(len(baseline.folds), bool)
    if factor.has_local_optima:
        fit = fit_factor(likelihood, factor, start=start)
        step, rise = np.zeros_like(start), 0.0
    else:
        # The last Newton step is small, so its effect is predicted rather than computed.
        fit = fit_factor(likelihood, factor, start=start, tolerance=_ROUGHLY)
        step, rise = fit.newton_step(everything)
    changes = step @ fit.scores
    log_probability = fit.log_probability + changes - changes**2 / 2
    trainings = (baseline.folds != fold for fold in range(FOLDS))
    without = [fit.objective(each) + fit.newton_step(each)[1] for each in trainings]
    return Candidate(
        factor=factor,
        values=(fit.values + step).clip(fit.limits.least, fit.limits.most),
        objective=fit.objective(everything) + rise,
        by_unit=np.bincount(likelihood.steps.units, log_probability).astype(float),
        objective_without=np.array(without),
    )


def cross_validate(baseline: Baseline, candidates: list[Candidate]) -> Floats:
    """Return each step's log probability, under a theory that was fitted without its fold."""
    by_fold = [_predict_without(baseline, candidates, fold) for fold in range(FOLDS)]
    return np.choose(baseline.folds, by_fold)


def held_out_scores(fits: list[FactorFit], folds: Ints) -> Floats:
    """Take each step's log probability from the fit that left its fold out."""
    return np.choose(folds, [fit.log_probability for fit in fits])


def _predict_without(baseline: Baseline, candidates: list[Candidate], fold: int) -> Floats:
    """Average the predictions of the likeliest candidates, by how well they fit the other folds.

    Taking only the best would charge a theory with many near ties for the luck of that choice.
    """
    training = baseline.folds != fold
    if candidates[0].factor.has_local_optima:
        no_bias = baseline.without[fold]
        starts = [(each.factor, _cold_start(no_bias, each.factor, training)) for each in candidates]
    else:
        objectives = np.array([each.objective_without[fold] for each in candidates])
        likely = np.argsort(-objectives, kind="stable")[:_MOST_AVERAGED]
        starts = [(candidates[number].factor, candidates[number].values) for number in likely]
    fits = [
        fit_factor(baseline.likelihood, factor, start=start, training=training)
        for factor, start in starts
    ]
    weights = _chances_of_being_best(fits, training)
    return np.log(weights @ np.exp([fit.log_probability for fit in fits]))


def _chances_of_being_best(fits: list[FactorFit], training: np.ndarray) -> Floats:
    """Weigh each fit by the chance that other people would have preferred it to the best one."""
    from scipy.special import ndtr

    units = fits[0].likelihood.steps.units
    merits = np.array([fit.objective(training) - len(fit.values) for fit in fits])  # Akaike's
    by_unit = np.array([np.bincount(units, fit.log_probability * training) for fit in fits])
    behind = (by_unit - by_unit[merits.argmax()])[:, np.unique(units[training])]
    errors = behind.std(axis=1) * np.sqrt(behind.shape[1])
    return normalize(ndtr((merits - merits.max()) / errors.clip(1e-6)))


def _cold_start(no_bias: FactorFit, factor: Factor, training: np.ndarray) -> Floats:
    """Choose first values from the training steps alone. Of several, follow each a little way."""
    likelihood = no_bias.likelihood
    surprise = likelihood.surprise(no_bias.prediction, training)
    starts = [np.concatenate([no_bias.values, own]) for own in factor.starts(surprise)]
    if len(starts) == 1:
        return starts[0]
    fits = [
        fit_factor(likelihood, factor, start=start, training=training, tolerance=2 * _ROUGHLY)
        for start in starts
    ]
    return max(fits, key=lambda fit: fit.objective(training)).values
