"""The step likelihood, against the formula written out plainly."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

from viewchain.models import SO3, SPHERE, Circle
from viewchain.models.steps.axes import axes_candidates
from viewchain.models.steps.data import Steps
from viewchain.models.steps.estimates import Lead
from viewchain.models.steps.factors import Factor, Table
from viewchain.models.steps.fitting import FactorFit, fit_factor
from viewchain.models.steps.free import fit_free
from viewchain.models.steps.held_out import Baseline, cross_validate, fit_candidates
from viewchain.models.steps.likelihood import StepLikelihood
from viewchain.models.steps.windows import Windows

CIRCLE = Circle()
LATTICES = {CIRCLE: CIRCLE.lattice(120), SPHERE: SPHERE.lattice(324), SO3: SO3.lattice(1200)}


def make_steps(space, stimuli, responses, people=40):
    who = np.arange(len(stimuli)) % people
    return Steps(space, stimuli, responses, participants=who, chains=np.full(len(who), -1))


def unbiased(space, rng, count=4000, scales=1.0, guesses=0.04):
    stimuli = space.locate(space.sample(rng, count))
    parts = 3 if space == SO3 else space.coordinates
    responses = space.move(stimuli, scales * rng.normal(0, 0.2, (count, parts)))
    guessed = rng.random(count) < guesses
    responses[guessed] = space.locate(space.sample(rng, guessed.sum()))
    return make_steps(space, stimuli, responses)


def likelihood_of(steps):
    return StepLikelihood(steps, Windows.around(steps, LATTICES[steps.space]))


def bumpy(points):
    return np.exp(np.cos(3 * np.radians(CIRCLE.angles(points))))


def sampled_from_the_formula(rng, gamma, count=20_000):
    """p(r | s) = 0.95 K + 0.05 uniform, with K ∝ normal(r − s; 12°) · f(r)^γ, on a fine grid."""
    stimuli = rng.uniform(0, 360, (count, 1))
    errors = np.arange(-60, 60, 0.25)
    odds = stats.norm.pdf(errors, 0, 12) * np.exp(np.cos(3 * np.radians(stimuli + errors))) ** gamma
    responses = stimuli + errors[(odds / rng.exponential(size=odds.shape)).argmax(axis=1), None]
    guessed = rng.random(count) < 0.05
    responses[guessed] = rng.uniform(0, 360, (guessed.sum(), 1))
    return make_steps(CIRCLE, CIRCLE.locate(stimuli), CIRCLE.locate(responses))


def held_out_gain(baseline, factors):
    scores = cross_validate(baseline, fit_candidates(baseline, factors))
    return Lead.of(baseline.bits_gained(scores), baseline.likelihood.steps)


@pytest.mark.parametrize("space", LATTICES, ids=str)
def test_probabilities_sum_to_one_however_sharp_the_factor(space):
    rng, lattice = np.random.default_rng(0), LATTICES[space]
    windows = Windows.around(unbiased(space, rng), lattice)
    one_stimulus = np.tile(space.locate(space.sample(rng, 1)), (len(lattice), 1))
    every_response = replace(
        make_steps(space, one_stimulus, lattice), participants=np.full(len(lattice), -1)
    )
    factor = Table.of(windows, rng.random((len(lattice),) * 2) ** 20)
    noise = [30, 2, 1] if space == SPHERE else [30, 2, 1, 5]
    fit = FactorFit(
        StepLikelihood(every_response, windows), factor, np.array([0.1, *noise, 2, 1, 1])
    )
    assert np.exp(fit.log_probability).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("margin_deg", [180, 20])
def test_the_fit_recovers_the_formula_that_made_the_steps(margin_deg):
    steps = sampled_from_the_formula(np.random.default_rng(0), gamma=0.8)
    passed = np.degrees(steps.errors) <= margin_deg
    likelihood = likelihood_of(make_steps(CIRCLE, steps.stimuli[passed], steps.responses[passed]))
    fit = fit_factor(likelihood, Table.of(likelihood.windows, bumpy(LATTICES[CIRCLE])))
    guess_rate, gaussian, tail, shared, offset, gamma, *shifts = fit.values
    assert gamma + sum(shifts) == pytest.approx(0.8, abs=0.2) and gamma > 0.4
    if margin_deg == 180:
        assert guess_rate == pytest.approx(0.05, abs=0.006)
        sd = likelihood.describe_noise(np.array([[gaussian, tail, shared, offset]]))["sd"][0]
        assert np.degrees(sd) == pytest.approx(12, abs=0.3)


def test_the_gain_is_that_of_the_true_probabilities():
    steps = sampled_from_the_formula(np.random.default_rng(1), gamma=1)
    stimuli = CIRCLE.angles(steps.stimuli)
    errors = (CIRCLE.angles(steps.responses) - stimuli + 180) % 360 - 180
    grid = np.arange(-60, 60)
    normaliser = np.exp(np.cos(3 * np.radians(stimuli[:, None] + grid))) @ stats.norm.pdf(
        grid, 0, 12
    )
    truth = 0.95 * stats.norm.pdf(errors, 0, 12) * bumpy(steps.responses) / normaliser + 0.05 / 360
    no_bias = optimize.minimize_scalar(
        lambda sd: -np.log2(0.95 * stats.norm.pdf(errors, 0, sd) + 0.05 / 360).mean(), (8, 20)
    )
    baseline = Baseline.fit(likelihood_of(steps), np.random.default_rng(0))
    factor = Table.of(baseline.likelihood.windows, bumpy(LATTICES[CIRCLE]))
    expected = np.log2(truth).mean() + no_bias.fun
    assert held_out_gain(baseline, [factor]).value == pytest.approx(expected, rel=0.04)
    free = baseline.bits_gained(fit_free(baseline)).sum() / len(steps)
    assert 0.9 * expected < free < 1.02 * expected


@pytest.mark.parametrize("space", LATTICES, ids=str)
def test_scores_are_the_derivatives_of_the_log_probability(space):
    likelihood = likelihood_of(unbiased(space, np.random.default_rng(0), 500, guesses=0))
    factor = axes_candidates(likelihood.windows)[-1]
    start = np.concatenate(
        [fit_factor(likelihood, Factor()).values, factor.starts(np.zeros(len(LATTICES[space])))[0]]
    )
    fit = FactorFit(likelihood, factor, start + 0.05)
    for scores, step in zip(fit.scores, 0.005 * np.eye(len(start)), strict=True):
        above, below = (replace(fit, values=fit.values + sign * step) for sign in (1, -1))
        expected = (above.log_probability - below.log_probability) / 0.01
        assert np.abs(scores - expected).max() < 0.03 * np.abs(expected).max() + 2e-3


def test_the_fit_is_as_good_as_a_general_optimisers():
    likelihood = likelihood_of(sampled_from_the_formula(np.random.default_rng(2), 0.5, 3000))
    fit = fit_factor(likelihood, Table.of(likelihood.windows, bumpy(LATTICES[CIRCLE])))
    everything = np.ones(3000, bool)
    best = optimize.minimize(
        lambda values: -replace(fit, values=values).objective(everything),
        fit.limits.start + 0.05,
        method="Powell",
        bounds=list(zip(fit.limits.least, np.minimum(fit.limits.most, 5), strict=True)),
    )
    assert fit.objective(everything) > -best.fun - 0.2


def test_choosing_among_many_useless_factors_gains_nothing_held_out():
    gains = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        baseline = Baseline.fit(likelihood_of(unbiased(CIRCLE, rng, 1000)), rng)
        windows = baseline.likelihood.windows
        factors = [Table.of(windows, rng.lognormal(0, 0.3, 120)) for _ in range(60)]
        candidates = fit_candidates(baseline, factors)
        assert (
            max(each.by_unit.sum() for each in candidates)
            > baseline.whole.log_probability.sum() + 1
        )
        gains += [
            held_out_gain(baseline, each).value for each in (factors, axes_candidates(windows))
        ]
    assert np.mean(gains[::2]) < 0 and np.mean(gains[1::2]) < 0


@pytest.mark.parametrize(
    "noise", ["heavy tails", "people differ", "precise people differ", "roll is less precise"]
)
def test_a_factor_gains_nothing_by_mending_the_shape_of_the_noise(noise):
    """IB's reconstructions peak at the stimulus, so they could stand in for a better noise."""
    rng, count = np.random.default_rng(0), 8000
    space = SO3 if "roll" in noise else SPHERE
    scales = {
        "heavy tails": np.sqrt(2 / rng.chisquare(4, (count, 1))),
        "people differ": np.resize(rng.lognormal(-0.2, 0.4, 40), count)[:, None],
        "precise people differ": np.resize(rng.lognormal(-0.8, 0.3, 40), count)[:, None],
        "roll is less precise": np.array([0.8, 0.8, 1.4]),
    }
    baseline = Baseline.fit(likelihood_of(unbiased(space, rng, count, scales[noise])), rng)
    places = SPHERE.locate(LATTICES[SO3]) if space == SO3 else LATTICES[SPHERE]
    peaked = [
        Table.of(baseline.likelihood.windows, SPHERE.kernel(places, places, variance) + floor)
        for variance in (0.01, 0.05)
        for floor in (0, 0.01, 0.3)
    ]
    assert held_out_gain(baseline, peaked).value < 0.001


def test_people_are_allowed_to_differ_only_if_they_do():
    rng = np.random.default_rng(0)
    factors = np.resize(rng.lognormal(0, 0.3, 40), 4000)
    assert np.ptp(unbiased(SPHERE, rng).imprecision) < 0.15
    differing = unbiased(SPHERE, rng, scales=factors[:, None])
    assert np.corrcoef(differing.imprecision, factors)[0, 1] > 0.9


def test_the_interval_of_a_lead_is_students_over_people():
    steps = unbiased(CIRCLE, np.random.default_rng(0), 400)
    by_person = np.random.default_rng(1).normal(1, 3, 40)
    expected = stats.ttest_1samp(by_person / 10, 0)
    lead = Lead.of(by_person, steps)
    assert (lead.estimate.low, lead.estimate.high) == pytest.approx(expected.confidence_interval())
    assert lead.tested_range.low == pytest.approx(expected.confidence_interval(0.9).low)


@pytest.mark.parametrize(
    ("people", "chains", "kind"), [(5, 40, "people"), (2, 40, "chains"), (1, 1, "trials")]
)
def test_whole_people_are_held_out_or_else_chains(people, chains, kind):
    steps = unbiased(CIRCLE, np.random.default_rng(0), 400)
    steps = replace(steps, participants=np.arange(400) % people, chains=np.arange(400) % chains)
    assert steps.unit_kind == kind
    folds = steps.draw_folds(np.random.default_rng(0))[steps.units]
    assert np.bincount(folds).tolist() == [80] * 5
