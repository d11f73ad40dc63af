"""How often each significance test rejects when it should not.

Run it as ``python -m benchmarks.calibration [--sets N] [--seed S]``. In each simulated data set
the chains converge early, names and canonical views have nothing to do with them, and people
differ.
"""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from models.held_out import Halves
from scipy.spatial.transform import Rotation

import models
from app.cli.common import print_table, track
from benchmarks import planted
from experiments.dataset import DataSet
from models import rivals
from models.resampling import LEVEL, interval, two_sided_p
from simulations.views import AnalysisOptions, analyze_views, fit_views
from simulations.views.evidence import Chains
from simulations.workers import Workers

_SETTLED = 11  # By this iteration the chains have forgotten their seeds.
_MODEL = models.ViewModel((1, 1.5, 3, 10), (0.0025, 0.01), (0.05, 0.2, 0.8))
ROUTINGS = {"viewchain's routing": planted.People(), "shallowest first": planted.People(overlap=0)}


def null_data(seed: int, people: planted.People, chains: int = 500) -> DataSet:
    """Chains are drawn to the object's axes. All else is turned against them at random."""
    rng = np.random.default_rng(seed)
    memory = planted.chains(planted.toward_positions(planted.AXES), rng, chains, people=people)
    naming = planted.names(planted.scattered(rng, 6), rng)
    return planted.dataset(memory, naming, planted.typical_views(planted.scattered(rng, 3), rng))


def rejections(data: DataSet, samples: int = 1000) -> dict[str, float]:
    """Whether each test rejects at 5%; for a family of tests, the share of them that do."""
    options = AnalysisOptions(bootstrap=samples, rotations=samples)
    found = analyze_views(data, options, workers=Workers(1)).objects["object"]
    assert found.chains and found.steps and found.entropy and found.canonical and found.landmarks
    rejected: dict[str, float] = {}
    for name, tests in zip(("JSD to the seeds", "Successive JSD"), found.steps, strict=True):
        p = two_sided_p(tests.changes, tests.change_errors)[_SETTLED - 1 :]
        rejected[f"{name}: one late step"] = float((p < LEVEL).mean())
        rejected[f"{name}: any, with Bonferroni"] = bool(p.min() < LEVEL / len(p))
    fit = fit_views(data, _MODEL, permutations=samples, workers=Workers(1), bootstrap=0)
    p_values: Mapping[str, object] = {
        "Late drift": found.chains.convergence.late_drift_p,
        "Fall in naming entropy": found.entropy.p_value,
        "Fall in naming entropy: any iteration": found.entropy.p_by_iteration.min(),
        "Canonical views meet the prior": found.canonical.numbers["p_value"],
        "The fit": fit.objects["object"].p_value,
    }
    return {
        **rejected,
        **{name: bool(np.array(p) < LEVEL) for name, p in p_values.items()},
        "One theory beats its equal": _twins_differ(found.chains, samples),
        "A roll peak in any mode": any(mode.roll.peaks_deg for mode in found.landmarks.modes),
        "Roll still drifts": found.roll_drifts,
        "Not called converged": not found.chains.convergence.converged_at,
    }


def _twins_differ(chains: Chains, samples: int) -> bool:
    """Two priors miss the chains' axes by the same turn, in opposite directions."""
    lattice, rng = models.fibonacci_lattice(1600), np.random.default_rng(0)
    counts = models.histograms(
        models.positions(chains.data.views), chains.nodes.iterations, lattice
    )
    comparison = models.Comparison(counts, lattice, lattice, models.ViewModel.kde_variance)
    halves, scores = Halves(comparison, chains.nodes, chains.cells, samples, rng), []
    percepts = [models.kernel(lattice, lattice, 0.2)]
    for angle in (10, -10):
        turn = Rotation.from_euler("z", angle, degrees=True)
        views = (Rotation.from_quat(models.rotations.axis_views()) * turn).as_quat()
        priors = rivals.priors(rivals.landmark_appeal(views, lattice, [0.1])[0], rivals.STRENGTHS)
        beliefs = np.array([models.simulate_chains(percepts, p, chains.iterations) for p in priors])
        scores.append(halves.score(halves.products(comparison.patterns(beliefs))).held_out)
    low, high = interval(scores[0] - scores[1])
    return not low <= 0 <= high


def _one(people: planted.People, known: bool, seed: int) -> dict[str, float]:
    data = null_data(seed, people)
    if not known:
        memory = data.memory["object"]
        nodes = replace(memory.nodes, participants=np.full(len(memory.views), -1))
        data.memory["object"] = replace(memory, nodes=nodes)
    return rejections(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=100, help="for each column")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    columns = {name: (people, True) for name, people in ROUTINGS.items()}
    columns["the same, people unknown"] = (ROUTINGS["shallowest first"], False)
    seeds, workers = range(options.seed, options.seed + options.sets), Workers(track=track)
    results = [workers.map(partial(_one, *how), seeds, name) for name, how in columns.items()]
    print_table(
        ("Rejections at 5%", *columns),
        (
            (test, *(f"{np.mean([each[test] for each in column]):.1%}" for column in results))
            for test in results[0][0]
        ),
    )


if __name__ == "__main__":
    main()
