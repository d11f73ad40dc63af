from itertools import product

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from sklearn.metrics import normalized_mutual_info_score

from benchmarks import textbook
from viewchain.models import Frontier, gnid, ib_curve, least_informative_source, nid, rkk_encoder
from viewchain.models.efficiency import curve_betas
from viewchain.models.naming_systems import (
    complexity_accuracy,
    gaussian_meanings,
    interpolate,
    squared_distances,
    word_informativeness,
)

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(40, 2))
SOURCE, MEANINGS = (
    RNG.dirichlet(np.full(40, 3)),
    gaussian_meanings(squared_distances(POINTS, POINTS), 0.1),
)


@pytest.fixture(scope="module")
def frontier():
    return Frontier.solve(SOURCE, MEANINGS)


def test_a_dense_curve_keeps_within_the_bound_while_betas_share_solutions(frontier):
    betas, curve = curve_betas(), frontier.curve
    assert (
        curve.objective - textbook.curve(SOURCE, MEANINGS, betas) <= 0.001 * betas.clip(max=10)
    ).all()
    assert len(set(map(id, curve.encoders))) < 750
    alone = ib_curve(SOURCE, MEANINGS, betas[::-10])
    assert alone.complexity == pytest.approx(curve.complexity[::-10], abs=0.15)


def test_an_optimal_system_finds_its_own_beta(frontier):
    own = frontier.curve.encoders[750]
    for match in (frontier.ib, frontier.ib_c):
        score = match(own[:, ::-1])
        assert (score.epsilon, score.gnid, score.nid) == pytest.approx((0, 0, 0), abs=2e-3)
        assert score.beta == pytest.approx(frontier.curve.betas[750], rel=0.05)


def test_epsilon_is_the_least_excess_over_beta(frontier):
    encoder = np.eye(4)[(POINTS > 0) @ [1, 2]] * 0.8 + 0.05
    excess = [
        textbook.solve(SOURCE, MEANINGS, beta, encoder, steps=0)[1] for beta in frontier.curve.betas
    ]
    excess -= frontier.curve.objective
    assert frontier.ib(encoder).epsilon == pytest.approx(
        excess.min() / frontier.curve.betas[excess.argmin()]
    )
    matched = frontier.ib_c(encoder)
    place = complexity_accuracy(SOURCE, MEANINGS, matched.optimum)
    assert place[0] == pytest.approx(matched.complexity, abs=0.03)
    assert matched.epsilon == pytest.approx(place[1] - matched.accuracy, abs=0.03)


def test_nid_is_scikit_learns_and_gnid_extends_it():
    first, second = np.random.default_rng(1).dirichlet(np.ones(4), (2, 40))
    even = np.full(40, 1 / 40)
    agreement = normalized_mutual_info_score(
        first.argmax(1), second.argmax(1), average_method="max"
    )
    assert nid(even, first, second) == pytest.approx(1 - agreement)
    assert gnid(SOURCE, first, np.repeat(first, 2, axis=1) / 2) == pytest.approx(0, abs=1e-9)
    assert gnid(SOURCE, first, np.ones((40, 1))) == pytest.approx(1)


def test_the_least_informative_source_of_a_z_channel():
    assert least_informative_source(np.array([[1, 0], [0.5, 0.5]])) == pytest.approx(
        [0.6, 0.4], abs=1e-3
    )


def test_rkk_finds_the_best_of_all_partitions():
    source, meanings = SOURCE[:7] / SOURCE[:7].sum(), MEANINGS[:7]
    best = max(
        complexity_accuracy(source, meanings, np.eye(3)[list(each)])[1]
        for each in product(range(3), repeat=7)
    )
    found = rkk_encoder(source, meanings, 3, np.random.default_rng(0))
    assert complexity_accuracy(source, meanings, found)[1] == pytest.approx(best)


def test_words_informativeness_averages_to_the_accuracy():
    encoder = np.random.default_rng(2).dirichlet(np.ones(5), 40)
    mean = SOURCE @ encoder @ word_informativeness(SOURCE, MEANINGS, encoder)
    assert mean == pytest.approx(complexity_accuracy(SOURCE, MEANINGS, encoder)[1])


@pytest.mark.filterwarnings("ignore:`degree`")
def test_interpolation_is_scipys_multiquadric():
    expected = RBFInterpolator(
        POINTS[:9], SOURCE[:9], kernel="multiquadric", epsilon=0.5**0.5, degree=-1
    )
    assert interpolate(POINTS[:9], SOURCE[:9], POINTS, 1) == pytest.approx(
        expected(POINTS), rel=1e-5
    )


def test_rkk_balances_sharp_meanings_and_takes_a_systems_own_best_partition():
    source, halves = np.full(6, 1 / 6), np.eye(2)[[0, 1, 0, 1, 1, 0]]
    optimum = rkk_encoder(source, np.eye(6), 2, np.random.default_rng(0))
    assert optimum.sum(axis=0).tolist() == [3, 3]
    score = Frontier.solve(source, np.eye(6), np.array([2.0])).rkk(halves, optimum)
    assert (score.epsilon, score.gnid) == pytest.approx((0, 0))
