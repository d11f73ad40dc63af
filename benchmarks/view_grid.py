"""One object's default grid and permutation test, against the textbook baseline."""

import resource
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import textbook
from benchmarks.simulated import write_dataset
from viewchain import models
from viewchain.app.cli.common import print_table
from viewchain.experiments.dataset import DataSet, read_dataset
from viewchain.experiments.tasks.memory import Memory
from viewchain.experiments.tasks.naming import Naming
from viewchain.models import SPHERE
from viewchain.simulations.defaults import PERMUTATIONS
from viewchain.simulations.views.evidence import gather_chains, gather_names
from viewchain.simulations.views.fitting.grid import (
    Evidence,
    communicative_need,
    rotation_null,
    search_grids,
)
from viewchain.simulations.workers import Workers

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def cases(seed: int) -> DataSet:
    """The paper's size; a pilot; and many sharp words that have nothing to do with the chains."""
    pilot = Memory(chains=60, iterations=10), Naming(views=300, names_per_view=2)
    with tempfile.TemporaryDirectory() as folder:
        tasks = {"paper": (Memory(), Naming()), "pilot": pilot}
        data = read_dataset(write_dataset(Path(folder), seed, tasks))
    rng, naming = np.random.default_rng(seed), data.naming["paper"]
    centres = models.positions(models.random_views(rng, len(naming.words)))
    counts = rng.multinomial(9, softmax(8 * models.positions(naming.views) @ centres.T, axis=1))
    data.memory["unrelated"] = data.memory["paper"]
    data.naming["unrelated"] = replace(naming, counts=counts.astype(float))
    return data


def measure(data: DataSet, name: str, threads: int) -> tuple[list[str], bool]:
    """A row of the table, and whether its answers are within the bound."""
    model, workers = models.ViewModel(), Workers(threads)
    chains, names = gather_chains(data, name, model), gather_names(data, name, model)
    evidence = Evidence(name, chains, names, communicative_need(names, model, None))
    betas = np.array(model.betas)[:, None]
    (surface,), ours = timed(lambda: search_grids([evidence], model, workers))
    turns = models.random_views(np.random.default_rng(0), PERMUTATIONS)
    test = timed(lambda: rotation_null(evidence, surface, turns, workers))[1]
    to_fine = SPHERE.interpolation(names.lattice, chains.fine_lattice)
    with threadpool_limits(threads):
        (objective, r), theirs = timed(
            lambda: textbook.grid(
                *(names.viewspace, names.lattice, to_fine),
                *(chains.comparison.memory_kde, chains.comparison.responses),
                *(model.betas, model.sigma_ps, model.sigma_ss),
            )
        )
    excess = surface.complexity - betas * surface.accuracy - objective
    used, r_gap = (excess / (0.001 * betas.clip(max=10))).max(), surface.r.max() - r.max()
    row = [name, f"{theirs:.1f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}", f"{test / theirs:.3f}"]
    return [*row, f"{used:.0%}", f"{r_gap:+.4f}"], used <= 1 and abs(r_gap) <= 0.02


def run(options: Namespace) -> None:
    data = cases(options.seed)
    rows, accurate = zip(*(measure(data, n, options.threads) for n in data.memory), strict=True)
    kernels = {pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(f"{options.threads} thread(s); BLAS kernel {', '.join(map(str, kernels))}")
    header = "Data", "Textbook", "Ours", "Ratio", "Test / textbook", "F bound used", "Best r gap"
    print_table(header, rows)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        f"Peak memory of this whole run: {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB"
    )
    if not all(accurate):
        sys.exit("Outside the accuracy bound.")
