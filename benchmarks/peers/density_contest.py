"""Names a theory for each data set by the contest of held-out r, which commit f256559 has.

`benchmarks.power` runs it in that commit's checkout, and gives it pickled arrays on standard input.
It prints each winner.
"""

import pickle
import sys
from pathlib import Path
from typing import Any

import models
from experiments.dataset import DataSet, MemoryData, NamingData, ViewList
from models.resampling import Nodes
from simulations.views import fit_views
from simulations.workers import Workers

SIMULATED = frozenset({"simulated"})


def main() -> None:
    naming, canonical, memories = pickle.load(sys.stdin.buffer)
    predict, known = models.predict, {}

    def predict_once(model: Any, space: Any, lattice: Any, sigma_p: float, *others: Any) -> Any:
        """The data sets share their names, so the model's predictions are the same for all."""
        if (model, sigma_p) not in known:
            known[model, sigma_p] = predict(model, space, lattice, sigma_p, *others)
        return known[model, sigma_p]

    models.predict = predict_once  # type: ignore[assignment]
    for nodes, views in memories:
        data = DataSet(
            Path("planted"),
            {"object": MemoryData(Nodes(*nodes), views, SIMULATED)},
            {"object": NamingData(naming[0], naming[1], naming[2], SIMULATED)},
            {"object": ViewList(canonical, SIMULATED)},
            {},
        )
        contest = fit_views(data, permutations=0, workers=Workers(1)).objects["object"].contest
        assert contest
        print(contest.tied[0])


if __name__ == "__main__":
    main()
