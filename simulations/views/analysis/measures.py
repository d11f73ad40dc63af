"""Every analysis that the files at hand allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import models
from experiments.dataset import DataSet
from experiments.dataset.attempts import Attempts, read_attempts
from experiments.dataset.files import file_hash
from experiments.dataset.folder import find_table
from experiments.dataset.names import fold
from experiments.dataset.word_list import WordList, read_word_list
from models import InputError, SO3Model, ViewModel, so3
from models.convergence import convergence
from models.modes import MODE_COUNTS
from models.nameability import EntropyAlongChains, entropy_along_chains
from models.step_tests import StepTests, step_tests
from simulations.views.analysis.canonical import CanonicalViews, compare_canonical
from simulations.views.evidence import (
    MAX_SAMPLES,
    Chains,
    Names,
    gather_chains,
    gather_names,
    random_for,
)
from simulations.views.landmarks import MODES, ROLL_SD, Landmarks, find_landmarks
from simulations.workers import Workers

T = TypeVar("T")


@dataclass(frozen=True)
class AnalysisOptions:
    modes: int | None = MODES  # None takes the number with most support
    bootstrap: int = 1000
    rotations: int = 1000
    roll_sd: float = ROLL_SD
    lattice_points: int = ViewModel.lattice_points
    fine_points: int = ViewModel.fine_points
    naming_variance: float = ViewModel.naming_variance
    kde_variance: float = ViewModel.kde_variance
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {
            "modes": (min(MODE_COUNTS), 24),
            "bootstrap": (100, MAX_SAMPLES),
            "rotations": (100, MAX_SAMPLES),
            "roll_sd": (0.02, 2),
        }
        for name, (least, most) in limits.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, but is {value}")

    @property
    def model(self) -> ViewModel:
        """For its lattices and kernels."""
        names = "lattice_points", "fine_points", "naming_variance", "kde_variance"
        return ViewModel(**{name: getattr(self, name) for name in names})


@dataclass
class ObjectAnalysis:
    """A part is None if it was left out."""

    name: str
    left_out: dict[str, str] = field(default_factory=dict)  # what, and why
    chains: Chains | None = None
    names: Names | None = None
    steps: tuple[StepTests, StepTests] | None = None  # against the seeds, and the one before
    roll_drifts: bool = False  # though positions have settled
    landmarks: Landmarks | None = None
    entropy: EntropyAlongChains | None = None
    canonical: CanonicalViews | None = None
    attempts: Attempts | None = None

    @property
    def provenance(self) -> list[str]:
        parts = self.chains, self.names, self.canonical
        return sorted({kind for part in parts if part for kind in part.data.provenance})

    def attempt(self, what: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except InputError as error:
            self.left_out[what] = str(error)
            return None


@dataclass(frozen=True)
class Analysis:
    data: DataSet
    options: AnalysisOptions
    objects: dict[str, ObjectAnalysis]
    words: WordList | None
    left_out: dict[str, str]
    hashes: dict[str, str]


def analyze_views(
    data: DataSet,
    options: AnalysisOptions | None = None,
    objects: Sequence[str] = (),
    workers: Workers | None = None,
) -> Analysis:
    """Analyse these objects, or all. Reads ``words.csv`` and ``trials.csv``, if they are there."""
    options, workers = options or AnalysisOptions(), workers or Workers()
    hashes, left_out = dict(data.hashes), {}

    def read(file: str, reader: Callable[..., T]) -> T | None:
        if path := data.folder.is_dir() and find_table(data.folder, file):
            hashes[path.name] = file_hash(path)
            return reader(path)
        return None

    words = read("words.csv", read_word_list)
    if not (words and words.people):
        words, left_out["the word list"] = None, "words.csv is missing or empty"
    attempts: dict[str, Attempts] = {}
    try:
        attempts = read("trials.csv", read_attempts) or {}
    except InputError as error:  # Other platforms have a trials.csv of their own.
        left_out["trials.csv"] = str(error)

    work = partial(_analyze_object, data, options, options.model, attempts)
    found = workers.map(work, data.objects(objects), "Analysing")
    if not words and not any(each.provenance for each in found):
        thin = [each.left_out["chains"] for each in found if each.name in data.memory]
        reasons = "\n".join(thin + [e.left_out["names"] for e in found if e.name in data.naming])
        raise InputError(
            f"cannot analyse {data.folder}: "
            + (reasons or "it has no rows in memory.csv, naming.csv, canonical.csv or words.csv")
        )
    return Analysis(data, options, {each.name: each for each in found}, words, left_out, hashes)


def _analyze_object(
    data: DataSet,
    options: AnalysisOptions,
    model: ViewModel,
    attempts: dict[str, Attempts],
    name: str,
) -> ObjectAnalysis:
    found, random = ObjectAnalysis(name), partial(random_for, options.seed, name)
    chains = found.attempt("chains", lambda: gather_chains(data, name, model))
    names = found.attempt("names", lambda: gather_names(data, name, model))
    found.chains, found.names, found.attempts = chains, names, attempts.get(fold(name))
    rotations = models.random_views(random("rotations"), options.rotations)
    if name in data.canonical:
        lattice = models.fibonacci_lattice(model.fine_points)
        found.canonical = compare_canonical(data.canonical[name], chains, lattice, rotations)
    else:
        found.left_out["canonical views"] = data.lacks("canonical", name)
    if not found.attempts:
        found.left_out["rejections"] = "trials.csv is missing, or has no answers to its chains"
    if chains is None:
        return found

    nodes, draws = chains.nodes, chains.nodes.resample(random("draws"), options.bootstrap)
    judged = nodes.iterations < len(chains.convergence.progress)
    found.steps = step_tests(
        nodes[judged], chains.cells[judged], chains.fine_lattice, model.kde_variance, draws
    )
    found.roll_drifts = _whole_views_drift(chains)
    found.landmarks = found.attempt(
        "modes", lambda: find_landmarks(chains, options.modes, options.roll_sd, random("modes"))
    )
    if names:
        named = names.data.views, names.data.counts
        found.entropy = entropy_along_chains(
            nodes, chains.data.views, *named, chains.convergence.pooled_from, draws, rotations
        )
    return found


def _whole_views_drift(chains: Chains) -> bool:
    """Whether they go on changing from the iteration at which positions have settled."""
    start = chains.convergence.converged_at
    if start is None:
        return False
    later, lattice = chains.nodes.iterations >= start, so3.lattice(SO3Model.fine_points)
    nodes = replace(chains.nodes[later], iterations=chains.nodes.iterations[later] - start)
    cells = so3.snap(chains.data.views[later], lattice)
    return convergence(nodes, cells, lattice, SO3Model.kde_variance).changed
