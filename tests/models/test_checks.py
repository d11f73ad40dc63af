"""Whatever `models` offers either normalises its input or refuses it."""

import inspect

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

from viewchain import models
from viewchain.experiments.dataset.domains import Language
from viewchain.models import SO3, SPHERE, Circle, Comparison, Frontier, InputError
from viewchain.simulations.efficiency import evaluate

RNG = np.random.default_rng(0)
LATTICE = models.fibonacci_lattice(12)
COUNTS = RNG.integers(1, 30, (12, 3)) + 90 * np.eye(3, dtype=int)[np.arange(12) // 4]
ENCODER = COUNTS / COUNTS.sum(axis=1, keepdims=True)
SOURCE = np.full(12, 1 / 12)
SPACE = models.viewspace(ENCODER)
MEANINGS = models.view_meanings(SPACE, 0.05)
VIEWS = models.even_views(12)
PERCEPT = models.kernel(LATTICE, LATTICE, 0.3)
FRONTIER = Frontier.solve(SOURCE, MEANINGS, np.geomspace(1, 100, 30))
COMPARISON = Comparison(COUNTS.T, LATTICE, LATTICE, 0.1)

# A good call of each function.
CALLS = {
    models.entropy: (ENCODER,),
    models.mutual_information: (ENCODER / 12,),
    models.jsd: (ENCODER, ENCODER[::-1]),
    models.complexity_accuracy: (SOURCE, MEANINGS, ENCODER),
    models.gnid: (SOURCE, ENCODER, ENCODER[::-1] ** 2),
    models.nid: (SOURCE, ENCODER, np.roll(ENCODER, 1, axis=0)),
    models.least_informative_source: (ENCODER,),
    models.gaussian_meanings: (SPACE, 0.1),
    models.reconstructions: (SOURCE, MEANINGS, ENCODER),
    models.rkk_encoder: (SOURCE, MEANINGS, 3, RNG, 2),
    models.ib_curve: (SOURCE, MEANINGS, np.array([2.0])),
    models.random_views: (RNG, 3),
    models.even_views: (3,),
    models.views_at: (SOURCE, SOURCE),
    models.angle_between: (VIEWS, VIEWS[::-1]),
    models.positions: (VIEWS,),
    models.roll: (VIEWS,),
    models.fibonacci_lattice: (5,),
    models.kernel: (LATTICE, LATTICE, 0.1),
    models.histograms: (LATTICE, np.arange(12) % 2, LATTICE),
    models.kde: (COUNTS.T, LATTICE, 0.1),
    models.lattice_naming: (ENCODER, LATTICE, LATTICE, 0.1),
    models.viewspace: (ENCODER,),
    models.view_meanings: (SPACE, 0.1),
    models.simulate_chains: (PERCEPT[None], MEANINGS, 3),
    models.predict: (models.ViewModel(betas=(2,), sigma_ss=(0.1,)), SPACE, LATTICE, 0.1, 2),
    Frontier.solve: (SOURCE, MEANINGS, np.array([2.0])),
    FRONTIER.ib: (ENCODER,),
    FRONTIER.ib_c: (ENCODER,),
    FRONTIER.rkk: (ENCODER, np.eye(3)[np.arange(12) // 4]),
    FRONTIER.epsilon: (1.0, 0.5),
    Comparison: (COUNTS.T, LATTICE, LATTICE, 0.1, 1),
    COMPARISON.jsd: (MEANINGS[:3],),
    COMPARISON.patterns: (MEANINGS[:3],),
    SPHERE.locate: (VIEWS,),
    SO3.locate: (VIEWS,),
    Circle().locate: (SOURCE[:, None],),
}


def name_of(function):
    return function.__qualname__


def as_numbers(result):
    if hasattr(result, "epsilon"):
        return [result.complexity, result.accuracy, result.epsilon, result.gnid, result.nid]
    return np.array(result)


def test_every_public_function_is_tried_here():
    offered = (getattr(models, name) for name in models.__all__)
    assert set(filter(inspect.isfunction, offered)) <= set(CALLS)


@pytest.mark.parametrize("function", CALLS, ids=name_of)
def test_a_missing_value_or_negative_setting_in_any_argument_is_refused(function):
    arguments = CALLS[function]
    assert function(*arguments) is not None
    for place, good in enumerate(arguments):
        if isinstance(good, np.ndarray):
            bad = good.astype(float)
            bad.flat[-1] = np.nan
        elif isinstance(good, int | float):
            bad = -good
        else:
            continue
        with pytest.raises(InputError):
            function(*arguments[:place], bad, *arguments[place + 1 :])


@pytest.mark.parametrize(
    "function", [f for f in CALLS if any(a is ENCODER for a in CALLS[f])], ids=name_of
)
def test_counts_give_what_their_proportions_do(function):
    counted = [COUNTS.tolist() if each is ENCODER else each for each in CALLS[function]]
    assert as_numbers(function(*counted)) == pytest.approx(as_numbers(function(*CALLS[function])))


def test_measures_of_counts_are_scipys():
    first, second = COUNTS[0], COUNTS[-1]
    assert models.jsd(first, second) == pytest.approx(jensenshannon(first, second, 2) ** 2)
    assert models.entropy(first) == pytest.approx(entropy(first, base=2))
    assert models.mutual_information([[30, 10], [10, 30]]) == pytest.approx(0.18872, abs=1e-5)


def test_a_percept_may_have_any_scale():
    scaled = models.simulate_chains([PERCEPT * 1e30], MEANINGS, 3)
    assert scaled == pytest.approx(models.simulate_chains([PERCEPT], MEANINGS, 3))


def test_rounded_quaternions_are_scaled_to_unit_length():
    assert models.angle_between(VIEWS.round(2), VIEWS.round(2)).max() < 1e-3


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (models.entropy, ([0.5, -0.5, 1],), "p has a negative"),
        (models.entropy, (["a", "b"],), "p must be an array of real numbers"),
        (models.jsd, ([1, 2], [3]), "2 outcomes in p but 1 in q"),
        (FRONTIER.ib, (ENCODER.T,), "source has 12 entries but encoder has 3 rows"),
        (FRONTIER.ib, (ENCODER * (np.arange(12) != 4)[:, None],), "row 4 of encoder is all 0"),
        (FRONTIER.rkk, (ENCODER, np.eye(12)), "3 words in encoder but 12 in optimum"),
        (models.gnid, (SOURCE * 12, ENCODER, ENCODER), "source sums to 12"),
        (models.complexity_accuracy, (SOURCE, SPACE, ENCODER), "of meanings sums to"),
        (models.gaussian_meanings, (PERCEPT, 1), "distances, not similarities"),
        (models.rkk_encoder, (SOURCE, MEANINGS, 13, RNG), "words must be .* from 1 to 12"),
        (models.positions, (2 * VIEWS,), "row 0 of views has length 2"),
        (models.angle_between, (LATTICE, LATTICE), "first must have 4 coordinates"),
        (models.kernel, (3 * LATTICE, LATTICE, 1), "row 0 of centres has length 3"),
        (models.histograms, (LATTICE, [0], LATTICE), "12 points but 1 entries"),
        (models.even_views, (2.5,), "count must be a whole number"),
        (models.simulate_chains, (PERCEPT, MEANINGS, 3), "each of percepts must be a 2-D"),
        (Circle().locate, (np.array([10.0, 20.0]),), r"shape \(n, 1\)"),
        (COMPARISON.r, (MEANINGS[:3],), "12 values in a pattern but 36"),
        (evaluate, (MEANINGS, [Language("x", [*"abc"], -COUNTS, frozenset())]), "x has a negative"),
        (evaluate, (MEANINGS, [Language("x", [*"ab"], COUNTS, frozenset())]), "but 2 words"),
    ],
)
def test_input_that_would_give_a_wrong_number_is_named(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)
