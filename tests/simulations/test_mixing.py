"""Whether chains mix, and the prior that steps show where they do not."""

import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import planted, prior
from benchmarks.bayesian import Observers, on_faces
from viewchain.experiments.dataset import MemoryData
from viewchain.models import Circle, CircleModel
from viewchain.models.convergence import Convergence
from viewchain.models.mixing import measure_mixing
from viewchain.models.resampling import Nodes
from viewchain.simulations.views import AnalysisOptions, analyze_views
from viewchain.simulations.views.analysis.results import summary
from viewchain.simulations.views.evidence import gather_chains

QUICK = AnalysisOptions(bootstrap=100, rotations=100)
CIRCLE = Circle()


def numbers(data, **options):
    return summary(analyze_views(data, replace(QUICK, **options)))["objects"]["object"]


def mixing_of(matrix, first_modes, length=20):
    """Of Markov chains over modes with this transition matrix."""
    rng, paths = np.random.default_rng(0), [first_modes]
    for _ in range(length):
        paths.append(rng.multinomial(1, np.array(matrix)[paths[-1]]).argmax(axis=1))
    chain, iteration = np.indices((len(first_modes), length + 1)).reshape(2, -1)
    nodes = Nodes(chain, iteration, np.full(len(chain), -1))
    settled = Convergence("converged", 1, np.ones(length + 1), np.zeros(length + 1), 0.5, True)
    return measure_mixing(nodes, np.transpose(paths).ravel(), settled, nodes.resample(rng, 200))


@pytest.mark.parametrize(("leaving", "verdict"), [(0.01, "not mixed"), (0.15, "mixed")])
def test_the_timescale_is_that_of_the_chains_own_matrix(leaving, verdict):
    found = mixing_of([[1 - leaving, leaving], [leaving, 1 - leaving]], np.arange(4000) % 2)
    assert found.timescale == pytest.approx(-1 / np.log(1 - 2 * leaving), rel=0.1)
    assert found.seed_memory.covers(np.mean((1 - 2 * leaving) ** np.arange(16, 21)))
    assert found.crossing_share == pytest.approx(leaving, rel=0.1) and found.verdict == verdict


def test_chains_that_forget_their_seeds_but_fall_into_traps_have_not_mixed():
    found = mixing_of([[0, 0.5, 0.5], [0, 1, 0], [0, 0, 1]], np.zeros(500, int))
    assert abs(found.seed_memory.value) < 0.01 and found.timescale is None and not found.mixed


def test_a_few_chains_are_not_shown_to_mix():
    assert not mixing_of([[0.7, 0.3], [0.3, 0.7]], np.arange(10) % 2).mixed


def test_the_observers_sample_their_posterior():
    """With no margin, their chains must reach their prior."""
    observers = replace(on_faces(0.5), prior_sd_deg=30)
    rng = np.random.default_rng(0)
    points = np.tile(planted.AXES[1], (4000, 1))
    for _ in range(40):
        points = observers.sample_posterior(points, np.full((4000, 1), 4.0), rng)
    fine = observers.space.lattice(20_000)
    assert (points[:, 2] > 0.7).mean() == pytest.approx(
        observers.prior(fine) @ (fine[:, 2] > 0.7), abs=0.025
    )


@pytest.mark.parametrize(
    ("prior_sd_deg", "said"), [(15, "heaviest around the front"), (10, "cannot tell")]
)
def test_a_prior_with_seventy_percent_on_the_front_is_not_read_off_the_chains(prior_sd_deg, said):
    observers = replace(on_faces(0.7), prior_sd_deg=prior_sd_deg)
    found = numbers(observers.data(np.random.default_rng(0)))
    (front,) = (mode for mode in found["modes"] if mode["face"] == "front")
    low, high = front["prior_weight"]["interval"]
    assert front["weight"] < 0.35 and low < 0.69 < high
    assert found["mixing"]["mixed"] is False
    assert "have not mixed" in found["finding"][1] and said in found["finding"][2]


@pytest.mark.parametrize(
    "case", ["70% on the front", "Equal faces", "A circle, 70% on one of four"]
)
def test_intervals_of_prior_weights_cover_the_truth(case):
    found = [prior.recover(*prior.CASES[case], seed) for seed in range(5)]
    covered = [
        e.covers(t) for each in found for e, t in zip(each.estimates, each.truths, strict=True)
    ]
    assert np.mean(covered) >= 0.9 and all(each.observer_fits for each in found)


def test_where_no_step_crosses_between_modes_the_weights_are_not_told():
    far_apart = Observers(CIRCLE.lattice(2), np.array([0.7, 0.3]), 8, CIRCLE)
    found = numbers(far_apart.data(np.random.default_rng(0), 40, 10), modes=2)
    assert "cannot tell" in found["finding"][2]


def test_chains_that_mix_are_called_a_prior():
    people = planted.People(noise_deg=22, differences=0.1)
    observers = Observers(CIRCLE.lattice(2), np.array([0.75, 0.25]), 45, CIRCLE, people)
    found = numbers(observers.data(np.random.default_rng(0), 600, 100), modes=2)
    assert found["mixing"]["mixed"] and "fair picture of the prior" in found["finding"][1]
    for mode in found["modes"]:
        assert mode["weight"] == pytest.approx(mode["prior_weight"]["value"], abs=0.07)


def test_without_participants_there_is_no_verdict_on_convergence():
    memory = planted.chains(planted.toward_positions(planted.AXES), np.random.default_rng(0), 200)
    known, unknown = (numbers(planted.dataset(m)) for m in (memory, planted.without_people(memory)))
    assert known["convergence"]["to_seeds"]["last_significant_change"]
    convergence = unknown["convergence"]
    assert convergence["verdict"] == "untested" and unknown["converged_at"] is None
    assert convergence["late_drift_p"] is None and not convergence["roll_drifts"]
    for tests in (convergence["to_seeds"], convergence["successive"]):
        assert set(tests["p_of_change"]) == {None} and tests["last_significant_change"] is None
    assert "not tested" in unknown["notes"][0]


def personal_chains(seed):
    """Twelve people, each of whom makes 20 chains alone and is drawn to angles of their own."""
    rng, people = np.random.default_rng(seed), planted.People(trials=300, alone=True)
    own = [
        planted.circle_chains(
            CIRCLE, lambda s, at=at: -6 * np.sin(np.radians(2 * (s - at))), rng, 20, 15, people
        )
        for at in rng.uniform(0, 360, 12)
    ]
    chain, iteration = np.indices((240, 16)).reshape(2, -1)
    nodes = Nodes(chain, iteration, np.where(iteration > 0, chain // 20, -1))
    memory = MemoryData(nodes, np.vstack([each.views for each in own]), planted.SIMULATED)
    return planted.dataset(memory, space=CIRCLE)


def test_chains_within_one_person_get_intervals_over_people():
    """People in general have no bias here, though every sample of twelve seems to."""
    changed, covered = [], []
    for seed in range(30):
        chains = gather_chains(personal_chains(seed), "object", CircleModel())
        changed.append(chains.convergence.changed)
        score = np.cos(2 * np.radians(chains.data.views[:, 0]))
        error = np.sqrt(chains.nodes.covariance(score)[-1, -1])
        covered.append(abs(chains.nodes.means(score)[-1]) < 1.96 * error)
    assert sum(changed) <= 2 and sum(covered) >= 27
    assert any(re.search("within one person", note) for note in chains.notes())
