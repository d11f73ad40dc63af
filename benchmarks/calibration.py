"""How often each significance test rejects when it should not.

Run it as ``python -m benchmarks.calibration [--sets N] [--seed S]``. In each simulated data set
the chains converge early, names and canonical views have nothing to do with them, and people
differ.
"""

import argparse
from collections.abc import Mapping
from functools import partial

import numpy as np

from benchmarks import planted
from viewchain import models
from viewchain.app.cli.common import print_table, track
from viewchain.experiments.dataset import DataSet
from viewchain.models.resampling import LEVEL, two_sided_p
from viewchain.simulations.views import AnalysisOptions, analyze_views, fit_views
from viewchain.simulations.workers import Workers

_SETTLED = 11  # By this iteration the chains have forgotten their seeds.
_MODEL = models.ViewModel((1, 1.5, 3, 10), (0.0025, 0.01), (0.05, 0.2, 0.8))
ROUTINGS = {
    "viewchain's routing": planted.People(),
    "shallowest first": planted.People(overlap=0),
    "within people": planted.People(trials=300, alone=True),
}


def null_data(seed: int, people: planted.People, chains: int = 500) -> DataSet:
    """Chains are drawn to the object's axes. All else is turned against them at random."""
    rng = np.random.default_rng(seed)
    memory = planted.chains(planted.toward_positions(planted.AXES), rng, chains, people=people)
    naming = planted.names(planted.scattered(rng, 6), rng)
    return planted.dataset(memory, naming, planted.typical_views(planted.scattered(rng, 3), rng))


def rejections(data: DataSet, samples: int = 1000) -> dict[str, float]:
    """Whether each test rejects at 5%; for a family of tests, the share of them that do."""
    options = AnalysisOptions(bootstrap=samples, rotations=samples)
    analysis = analyze_views(data, options, workers=Workers(1))
    found = analysis.objects["object"]
    assert found.chains and found.entropy and found.canonical and found.landmarks and found.mixing
    fit = fit_views(data, _MODEL, permutations=samples, workers=Workers(1), bootstrap=0)
    p_values: Mapping[str, object] = {
        "Fall in naming entropy": found.entropy.p_value,
        "Fall in naming entropy: any iteration": found.entropy.p_by_iteration.min(),
        "Canonical views meet the late responses": found.canonical.numbers["p_value"],
        "The paper's fit": fit.objects["object"].p_value,
    }
    rejected: dict[str, float] = {name: bool(np.array(p) < LEVEL) for name, p in p_values.items()}
    rejected["A roll peak in any mode"] = any(
        m.roll and m.roll.peaks_deg for m in found.landmarks.modes
    )
    rejected["Called mixed"] = found.mixing.mixed
    convergence = found.chains.convergence
    if convergence.late_drift_p is None:  # Without participants, nothing more is tested.
        return rejected

    assert found.divergences
    for name, tests in zip(("JSD to the seeds", "Successive JSD"), found.divergences, strict=True):
        p = two_sided_p(tests.changes, tests.change_errors)[_SETTLED - 1 :]
        rejected[f"{name}: one late step"] = float((p < LEVEL).mean())
        rejected[f"{name}: any, with Bonferroni"] = bool(p.min() < LEVEL / len(p))
    return rejected | {
        "Late drift": convergence.late_drift_p < LEVEL,
        "Roll still drifts": found.roll_drifts,
        "Not called converged": not convergence.converged_at,
    }


def _one(people: planted.People, known: bool, seed: int) -> dict[str, float]:
    data = null_data(seed, people)
    if not known:
        data.memory["object"] = planted.without_people(data.memory["object"])
    return rejections(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=100, help="for each column")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    columns = {name: (people, True) for name, people in ROUTINGS.items()}
    columns["people unknown"] = (ROUTINGS["viewchain's routing"], False)
    seeds, workers = range(options.seed, options.seed + options.sets), Workers(track=track)
    results = [
        workers.map(partial(_one, *how), seeds, name, pure_python=True)
        for name, how in columns.items()
    ]

    def rate(test: str, column: list[dict[str, float]]) -> str:
        return (
            f"{np.mean([each[test] for each in column]):.1%}" if test in column[0] else "not tested"
        )

    print_table(
        ("Rejections at 5%", *columns),
        ((test, *(rate(test, column) for column in results)) for test in results[0][0]),
    )


if __name__ == "__main__":
    main()
