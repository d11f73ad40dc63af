"""Every analysis that the files at hand allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeVar

from viewchain.experiments.dataset import DataSet
from viewchain.experiments.dataset.flags import read_participant_flags
from viewchain.experiments.dataset.folder import find_table
from viewchain.experiments.dataset.word_list import WordList, read_word_list
from viewchain.experiments.files.text import file_hash
from viewchain.models import Circle, InputError, Space, ViewModel
from viewchain.models.arrays import Floats
from viewchain.models.convergence import convergence
from viewchain.models.divergence_tests import DivergenceTests, divergence_tests
from viewchain.models.mixing import Mixing, measure_mixing
from viewchain.models.modes import MODE_COUNTS, mode_rolls
from viewchain.models.nameability import EntropyAlongChains, entropy_along_chains
from viewchain.simulations.views.analysis.canonical import CanonicalViews, compare_canonical
from viewchain.simulations.views.analysis.flagged import Analysed, Flagged, count_flags
from viewchain.simulations.views.analysis.prior import PriorFromSteps, prior_from_steps
from viewchain.simulations.views.analysis.rejections import Rejections, find_rejections
from viewchain.simulations.views.evidence import (
    MAX_GAP,
    MAX_SAMPLES,
    Chains,
    Names,
    gather_chains,
    gather_names,
    model_for,
    provenance_of,
    random_for,
    widest_gap,
)
from viewchain.simulations.views.landmarks import MODES, ROLL_SD, Landmarks, find_landmarks
from viewchain.simulations.views.step_data import gather_steps
from viewchain.simulations.workers import Workers

T = TypeVar("T")
_OF_THE_MODEL = ("lattice_points", "fine_points", "naming_variance", "kde_variance")


@dataclass(frozen=True)
class AnalysisOptions:
    """How to analyse. A lattice or variance that is None has the default of the data's space."""

    # None takes the number with most support. "usual" is six for 3D views, and None on a circle.
    modes: int | Literal["usual"] | None = "usual"
    bootstrap: int = 1000
    rotations: int = 1000
    roll_sd: float = ROLL_SD
    lattice_points: int | None = None
    fine_points: int | None = None
    naming_variance: float | None = None
    kde_variance: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {
            "modes": (min(MODE_COUNTS), 24),
            "bootstrap": (100, MAX_SAMPLES),
            "rotations": (100, MAX_SAMPLES),
            "roll_sd": (0.02, 2),
        }
        for name, (least, most) in limits.items():
            if (value := getattr(self, name)) not in (None, "usual") and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, but is {value}")

    def model(self, data: DataSet) -> ViewModel:
        """Return a model in the data's space, for its lattices and kernels."""
        given = {name: getattr(self, name) for name in _OF_THE_MODEL}
        return replace(model_for(data), **{k: v for k, v in given.items() if v is not None})

    def settled(self, data: DataSet) -> "AnalysisOptions":
        """Return these options with the defaults of the data's space filled in."""
        model = self.model(data)
        values = {name: getattr(model, name) for name in _OF_THE_MODEL}
        if self.modes == "usual":
            values["modes"] = None if isinstance(data.space, Circle) else MODES
        return replace(self, **values)


@dataclass
class ObjectAnalysis:
    """A part is None if it was left out."""

    name: str
    left_out: dict[str, str] = field(default_factory=dict)  # what, and why
    chains: Chains | None = None
    names: Names | None = None
    # Against the seeds, and against the iteration before.
    divergences: tuple[DivergenceTests, DivergenceTests] | None = None
    roll_drifts: bool = False  # though positions have settled
    landmarks: Landmarks | None = None
    mixing: Mixing | None = None
    prior: PriorFromSteps | None = None
    entropy: EntropyAlongChains | None = None
    canonical: CanonicalViews | None = None
    rejections: Rejections | None = None

    @property
    def provenance(self) -> list[str]:
        tables = [part.data for part in (self.chains, self.names, self.canonical) if part]
        return provenance_of(tables, self.prior.data if self.prior else None)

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
    flagged: Flagged | None = None  # None if no table has a column of flags


def analyze_views(
    data: DataSet,
    options: AnalysisOptions | None = None,
    objects: Sequence[str] = (),
    workers: Workers | None = None,
) -> Analysis:
    """Run every analysis that a data set's files allow.

    Parameters
    ----------
    data : DataSet
        From `read_dataset`. Its folder's ``words.csv`` and ``participants.csv`` are read too.
    options : AnalysisOptions, optional
    objects : sequence of str
        By default, all.
    workers : Workers, optional
        By default, one for each core.

    Returns
    -------
    Analysis
    """
    options = (options or AnalysisOptions()).settled(data)
    workers = workers or Workers()
    hashes, left_out = dict(data.hashes), dict(data.unread)

    words = None
    if path := data.folder.is_dir() and find_table(data.folder, "words.csv"):
        hashes[path.name] = file_hash(path)
        words = read_word_list(path)
    if not (words and words.people):
        words, left_out["the word list"] = None, "words.csv is missing or empty"

    work = partial(_analyze_object, data, options)
    found = workers.map(work, data.objects(objects), "Analysing")
    if not words and not any(each.provenance for each in found):
        thin = [each.left_out["chains"] for each in found if each.name in data.memory]
        thin += [each.left_out["names"] for each in found if each.name in data.naming]
        thin += [each.left_out["the prior"] for each in found if "the prior" in each.left_out]
        reasons = "\n".join([*thin, *data.unread.values()])
        raise InputError(
            f"cannot analyse {data.folder}: "
            + (
                reasons
                or "it has no rows in memory.csv, naming.csv, trials.csv or the other tables"
            )
        )

    flags = data.answer_flags
    if path := data.folder.is_dir() and find_table(data.folder, "participants.csv"):
        of_people = read_participant_flags(path)
        if of_people is not None:
            hashes[path.name] = file_hash(path)
            flags = [*of_people, *(flags or ())]
    flagged = None if flags is None else count_flags(flags, _analysed(data, found, words))
    by_name = {each.name: each for each in found}
    return Analysis(data, options, by_name, words, left_out, hashes, flagged)


def _analysed(
    data: DataSet, objects: Sequence[ObjectAnalysis], words: WordList | None
) -> list[Analysed]:
    """List the responses that any result rests on, each once."""
    parts = [Analysed("words", "", words.by_person)] if words else []
    for found in objects:
        name = found.name
        if found.rejections or (found.prior and found.prior.data.file == "trials.csv"):
            # The chains' responses are among the trials.
            parts.append(Analysed("memory", name, data.trials[name].by_person))
        elif found.chains:
            parts.append(Analysed("memory", name, found.chains.data.by_person))
        if found.names:
            parts.append(Analysed("naming", name, found.names.data.by_person))
        if found.canonical:
            parts.append(Analysed("canonical", name, found.canonical.data.by_person))
    return parts


def _analyze_object(data: DataSet, options: AnalysisOptions, name: str) -> ObjectAnalysis:
    found = ObjectAnalysis(name)
    model = options.model(data)
    random = partial(random_for, options.seed, name)
    turns = model.space.random_turns(random("rotations"), options.rotations)

    chains = found.chains = found.attempt("chains", lambda: gather_chains(data, name, model))
    found.names = found.attempt("names", lambda: gather_names(data, name, model))
    found.rejections = found.attempt("rejections", lambda: find_rejections(data, name, model.space))
    if name in data.canonical:
        lattice = model.space.lattice(model.fine_points)
        found.canonical = compare_canonical(
            data.canonical[name], chains, model.space, lattice, turns
        )
    else:
        found.left_out["canonical views"] = data.lacks("canonical", name)
    if chains:
        _analyze_chains(found, chains, options, model, turns, data.space)

    def prior() -> PriorFromSteps:
        steps = gather_steps(data, name, model.space)
        return prior_from_steps(steps, found.landmarks, random("prior"))

    # Chains that are there but cannot be used should be mended, not passed over.
    if chains or (name in data.trials and name not in data.memory):
        found.prior = found.attempt("the prior", prior)
    return found


def _analyze_chains(
    found: ObjectAnalysis,
    chains: Chains,
    options: AnalysisOptions,
    model: ViewModel,
    turns: Floats,
    views_space: Space,
) -> None:
    """Fill in the parts that follow chains through their iterations."""
    random = partial(random_for, options.seed, found.name)
    nodes = chains.nodes
    draws = nodes.resample(random("draws"), options.bootstrap)
    judged = nodes.iterations < len(chains.convergence.progress)
    found.divergences = divergence_tests(
        nodes[judged],
        chains.cells[judged],
        chains.fine_lattice,
        model.kde_variance,
        draws,
        space=model.space,
    )
    found.roll_drifts = _roll_drifts(chains)
    count = options.modes if isinstance(options.modes, int) else None
    found.landmarks = found.attempt(
        "modes", lambda: find_landmarks(chains, count, options.roll_sd, random("modes"))
    )
    if found.landmarks:
        found.mixing = measure_mixing(
            nodes,
            found.landmarks.mode_of(chains.points),
            chains.convergence,
            draws,
            explored=widest_gap(model.space, chains.points) <= MAX_GAP / 2,
        )
    if names := found.names:
        found.entropy = entropy_along_chains(
            nodes,
            chains.data.views,
            names.data.views,
            names.data.counts,
            chains.convergence.pooled_from,
            draws,
            turns,
            space=views_space,
        )


def _roll_drifts(chains: Chains) -> bool:
    """Test whether roll goes on changing from the iteration at which positions have settled."""
    start = chains.convergence.converged_at
    if start is None or not chains.has_roll:
        return False
    later = chains.nodes.iterations >= start
    nodes = replace(chains.nodes[later], iterations=chains.nodes.iterations[later] - start)
    circle = Circle()
    lattice = circle.lattice(120)
    rolls = circle.locate(mode_rolls(chains.data.views[later])[:, None])
    return convergence(nodes, circle.snap(rolls, lattice), lattice, 0.05, space=circle).changed
