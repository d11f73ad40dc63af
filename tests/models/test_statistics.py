from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy
from sklearn.metrics import silhouette_score

from benchmarks import planted, textbook
from viewchain import models
from viewchain.models import SO3, SPHERE, modes
from viewchain.models.agglomerative import agglomerative_curve
from viewchain.models.chains import chain_beliefs, trace_chains
from viewchain.models.divergence_tests import divergence_tests
from viewchain.models.nameability import entropy_along_chains, nameability
from viewchain.models.resampling import Nodes, p_value

LATTICE, FINE = SPHERE.lattice(100), SPHERE.lattice(500)


@pytest.fixture(scope="module")
def memory():
    """Short chains, with a tenth of their nodes missing."""
    rng = np.random.default_rng(0)
    whole = planted.chains(planted.toward_positions(planted.AXES), rng, 120, 5)
    kept = rng.random(len(whole.views)) > 0.1
    nodes, views = whole.nodes[kept], whole.views[kept]
    return nodes, views, SPHERE.snap(models.positions(views), FINE)


def kdes(nodes, cells, weights):
    counts = np.zeros((6, len(FINE)))
    np.add.at(counts, (nodes.iterations, cells), weights[nodes.chains])
    return models.kde(counts, FINE, 0.05)


def test_p_counts_the_observation_and_ties():
    assert p_value(0.5, np.array([0.1, 0.5, 0.9])) == 3 / 4
    assert p_value(1, np.zeros(999)) == 0.001


def test_divergence_tests_resample_whole_chains(memory):
    nodes, _, cells = memory
    nodes = Nodes(nodes.chains, nodes.iterations, np.full(len(cells), -1))
    draws = nodes.resample(np.random.default_rng(0), 60)
    to_seeds, successive = divergence_tests(nodes, cells, FINE, 0.05, draws, space=SPHERE)
    whole, *samples = (kdes(nodes, cells, weights) for weights in [np.ones(120), *draws])
    divergences = np.array([jensenshannon(k[:1], k[1:], 2, axis=1) ** 2 for k in [whole, *samples]])
    assert to_seeds.jsd == pytest.approx(divergences[0], abs=1e-5)
    assert to_seeds.errors == pytest.approx(divergences[1:].std(axis=0), rel=1e-3)
    assert to_seeds.change_errors == pytest.approx(np.diff(divergences[1:]).std(axis=0), rel=1e-3)
    steps = jensenshannon(whole[:-1], whole[1:], 2, axis=1) ** 2
    assert successive.jsd == pytest.approx(steps, abs=1e-5)


def test_the_covariance_matches_repeated_experiments_with_people_who_differ():
    rng, (chain, iteration) = np.random.default_rng(0), np.indices((200, 9)).reshape(2, -1)
    people = np.where(iteration > 0, (iteration - 1) * 5 + rng.integers(5, size=len(chain)), -1)
    means, estimates = [], []
    for _ in range(300):
        score = (rng.normal(0, 0.5, 40)[people] * (people >= 0) + rng.normal(size=1800)).reshape(
            200, 9
        )
        for step in range(1, 9):
            score[:, step] += 0.6 * score[:, step - 1]
        nodes = Nodes(chain, iteration, people)
        means.append(nodes.means(score.ravel()))
        estimates.append(nodes.covariance(score.ravel()))
    truth, estimate = np.cov(np.transpose(means)), np.mean(estimates, axis=0)
    assert truth[8, 8] > 5 * score[:, 8].var() / 200
    assert estimate[7:, 7:] == pytest.approx(truth[7:, 7:], rel=0.3)


def test_r_without_some_responses_is_that_of_the_rest(memory):
    nodes, _, cells = memory
    counts = models.histograms(FINE[cells], nodes.iterations, FINE)
    comparison = models.Comparison(counts, LATTICE, FINE, 0.05)
    beliefs = np.random.default_rng(1).dirichlet(np.ones(100), 6)
    gone = nodes.chains < 30
    left_out = models.histograms(FINE[cells[gone]], nodes.iterations[gone], FINE)
    rest = kdes(nodes, cells, np.arange(120) >= 30)
    expected = textbook.correlation(comparison.model_kde(beliefs), rest, nodes.sizes)
    found = comparison.r_without(comparison.patterns(beliefs), left_out[None])
    assert found == pytest.approx([expected], abs=1e-4)


def test_entropy_is_that_of_the_nearest_named_view(memory):
    (nodes, views, _), rng = memory, np.random.default_rng(0)
    naming = planted.names(planted.AXES, rng, views=300)
    found = entropy_along_chains(
        *(nodes, views, naming.views, naming.counts, 4),
        *(nodes.resample(rng, 50), models.random_views(rng, 20)),
        space=SO3,
    )
    nearest = np.abs(views @ naming.views.T).argmax(axis=1)
    bits = entropy(naming.counts, base=2, axis=1)[nearest]
    assert found.means == pytest.approx([bits[nodes.iterations == t].mean() for t in range(6)])
    fall = bits[nodes.iterations == 0].mean() - bits[nodes.iterations >= 4].mean()
    assert found.fall == pytest.approx(fall)
    assert nameability(np.array([[9.0, 0], [3, 3]]), 4) == pytest.approx([1, 0.5])


def test_the_silhouette_is_scikit_learns():
    weights = np.random.default_rng(0).integers(1, 4, 100)
    points, centres = np.repeat(LATTICE, weights, axis=0), LATTICE[[3, 40, 41, 90]]
    expected = silhouette_score(points, modes.nearest(points, centres))
    assert modes.silhouette(LATTICE, weights * 1.0, centres) == pytest.approx(expected, abs=1e-6)


def test_roll_peaks_wrap_around():
    views = models.views_at(0, 0, [179, -179, 179, -179, 60])
    density = modes.roll_kernels(views, np.array([0, 0, 1]), 0.3).mean(axis=0)
    assert [modes.ROLLS_DEG[top] for top, _ in modes.circular_peaks(density)] == [180, 60]
    assert density.mean() == pytest.approx(1)


def test_agglomerative_ib_matches_trying_every_merger():
    rng = np.random.default_rng(0)
    source, meanings = rng.dirichlet(np.ones(7)), rng.dirichlet(np.ones(5), 7)
    words, expected = list(source[:, None] * meanings), []
    while True:
        expected.append(
            [entropy(np.sum(words, axis=1), base=2), models.mutual_information(np.array(words))]
        )
        if len(words) == 1:
            break
        mergers = (
            [words[a] + words[b], *(w for n, w in enumerate(words) if n not in (a, b))]
            for a, b in combinations(range(len(words)), 2)
        )
        words = max(mergers, key=lambda rows: models.mutual_information(np.array(rows)))
    assert np.transpose(agglomerative_curve(source, meanings)) == pytest.approx(np.array(expected))


def test_a_fixed_prior_runs_through_the_same_chains():
    prior, percept = (
        np.random.default_rng(0).dirichlet(np.ones(100)),
        models.kernel(LATTICE, LATTICE, 0.05),
    )
    expected = textbook.chains(LATTICE, np.tile(prior, (100, 1)), 0.05, 30)
    assert models.simulate_chains([percept], prior, 30)[0] == pytest.approx(expected, abs=1e-8)


def test_sampled_percepts_draw_each_cue_from_the_belief():
    percept = models.kernel(LATTICE, LATTICE, 0.2)
    heard = np.random.default_rng(0).dirichlet(np.ones(100), 100)
    after = percept[:, None] * heard  # by chain and cue
    after /= after.sum(axis=2, keepdims=True)
    expected = np.einsum("cv,cvu->u", percept / percept.sum(axis=1, keepdims=True), after) / 100
    runs = [models.simulate_chains([percept], heard, 1, seed)[0, 1] for seed in range(400)]
    assert np.mean(runs, axis=0) == pytest.approx(expected, rel=0.06)
    assert np.isfinite(models.simulate_chains([percept], heard, 300, seed=0)).all()
    path = trace_chains(percept, heard, 5, seed=1)[:, 7]
    assert (chain_beliefs(percept, heard, 5, 1, 7).argmax(axis=1) == path).all()
