import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.spatial.transform import Rotation
from scipy.special import softmax

from benchmarks import textbook
from viewchain import models
from viewchain.models import SPHERE

LATTICE, FINE = models.fibonacci_lattice(120), models.fibonacci_lattice(800)


@pytest.fixture(scope="module")
def naming():
    centres = models.positions(Rotation.random(9, rng=3).as_quat())
    return softmax(4 * LATTICE @ centres.T, axis=1)


@pytest.fixture(scope="module")
def counts():
    """Responses that gather in three places, with fewer and fewer an iteration."""
    rng = np.random.default_rng(0)
    return np.array(
        [
            rng.multinomial(400 - 60 * t, softmax(2 * t * (FINE @ np.eye(3)).max(axis=1)))
            for t in range(6)
        ]
    ).astype(float)


def test_viewspace_is_the_divergence_in_bits(naming):
    space = models.viewspace(naming)
    assert space[3] == pytest.approx(jensenshannon(naming[3:4], naming, 2, axis=1) ** 2, abs=1e-12)
    assert models.viewspace(np.eye(2)).tolist() == [[0, 1], [1, 0]]


def test_a_view_weighs_the_same_however_many_named_it():
    points = np.array([[1.0, 0, 0], [-1.0, 0, 0]])
    midway = np.array([[0, 1.0, 0]])
    naming = models.lattice_naming(np.array([[90.0, 0], [0, 1]]), points, midway, 0.2)
    assert naming[0] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("iterations", [20, 200])
@pytest.mark.parametrize(("beta", "sigma_p"), [(1, 0.001), (2, 0.001), (10, 0.001), (4, 0.04)])
def test_chains_match_the_textbook_without_underflow(naming, beta, sigma_p, iterations):
    source = np.full(120, 1 / 120)
    meanings = models.view_meanings(models.viewspace(naming), sigma_p)
    encoder = models.ib_curve(source, meanings, [beta]).encoders[0]
    heard = models.reconstructions(source, meanings, encoder)
    percepts = [models.kernel(LATTICE, LATTICE, sigma_s) for sigma_s in (0.0125, 0.8)]
    ours = models.simulate_chains(percepts, heard, iterations)
    for means, sigma_s in zip(ours, (0.0125, 0.8), strict=True):
        assert means == pytest.approx(
            textbook.chains(LATTICE, heard, sigma_s, iterations), abs=1e-5
        )


def test_grid_matches_the_textbook(naming, counts):
    model = models.ViewModel((1, 1.5, 3, 10), (0.0025, 0.02), (0.05, 0.4))
    space, comparison = models.viewspace(naming), models.Comparison(counts, LATTICE, FINE, 0.0125)
    objective, r = textbook.grid(
        space,
        LATTICE,
        SPHERE.interpolation(LATTICE, FINE).toarray(),
        comparison.memory_kde,
        comparison.responses,
        model.betas,
        model.sigma_ps,
        model.sigma_ss,
    )
    for p, sigma_p in enumerate(model.sigma_ps):
        curve, beliefs = models.predict(model, space, LATTICE, sigma_p, 5)
        assert (curve.objective - objective[:, p] <= 0.001 * np.array(model.betas)).all()
        assert comparison.r(comparison.patterns(beliefs)) == pytest.approx(r[:, p], abs=0.02)


def test_r_is_pearsons_weighted_by_responses(counts):
    beliefs = np.random.default_rng(1).dirichlet(np.ones(120), 6).astype(np.float32)
    comparison = models.Comparison(counts, LATTICE, FINE, 0.0125)
    expected = textbook.correlation(
        comparison.model_kde(beliefs), comparison.memory_kde, counts.sum(axis=1)
    )
    assert comparison.r(comparison.patterns(beliefs)) == pytest.approx(expected, abs=1e-5)


def test_the_null_refits_to_exactly_rotated_data(counts):
    beliefs = softmax(np.arange(6)[:, None] * LATTICE.T[:, None, :], axis=2).astype(np.float32)
    comparison = models.Comparison(counts, LATTICE, FINE, 0.0125)
    turns = Rotation.random(8, rng=5)
    expected = []
    for turn in turns:
        rotated = counts @ np.exp((turn.apply(FINE) @ FINE.T - 1) / 0.0125)
        rotated /= rotated.sum(axis=1, keepdims=True)
        kdes = map(comparison.model_kde, beliefs)
        expected.append([textbook.correlation(kde, rotated, counts.sum(axis=1)) for kde in kdes])
    assert len(set(np.argmax(expected, axis=1))) > 1
    null = comparison.refitter(comparison.patterns(beliefs))(turns.as_quat())
    assert null == pytest.approx(np.max(expected, axis=1), abs=0.002)


def test_jsd_pools_the_converged_iterations(counts):
    comparison = models.Comparison(counts, LATTICE, FINE, 0.0125, pooled_from=2)
    pooled = counts[2:].sum(axis=1) @ comparison.memory_kde[2:]
    expected = jensenshannon(pooled, np.ones(800), 2) ** 2
    assert comparison.jsd(np.full((6, 120), 1 / 120)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "settings", [{"betas": (np.nan,)}, {"sigma_ps": (0,)}, {"lattice_points": 10**6}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(models.InputError):
        models.ViewModel(**settings)
