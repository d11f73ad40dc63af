"""Every analysis that the files at hand allow."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeVar

from viewchain.experiments.dataset import DataSet
from viewchain.experiments.dataset.conditions import condition_numbers
from viewchain.experiments.dataset.flags import Flag, read_participant_flags
from viewchain.experiments.dataset.folder import find_table
from viewchain.experiments.dataset.joining import labelled_person
from viewchain.experiments.dataset.word_list import WordList, read_word_list
from viewchain.experiments.files.tables import read_table
from viewchain.experiments.files.text import file_hash
from viewchain.models import Circle, InputError, Space, ViewModel
from viewchain.models.arrays import Floats
from viewchain.models.convergence import convergence
from viewchain.models.divergence_tests import DivergenceTests, divergence_tests
from viewchain.models.mixing import Mixing, measure_mixing
from viewchain.models.modes import MODE_COUNTS, mode_rolls
from viewchain.models.nameability import EntropyAlongChains, entropy_along_chains
from viewchain.simulations import defaults
from viewchain.simulations.views.analysis.canonical import CanonicalViews, compare_canonical
from viewchain.simulations.views.analysis.flagged import Analysed, Flagged, count_flags
from viewchain.simulations.views.analysis.prior import PriorFromSteps, prior_from_steps
from viewchain.simulations.views.analysis.rejections import Rejections, find_rejections
from viewchain.simulations.views.comparison.measures import Comparisons, compare_conditions
from viewchain.simulations.views.evidence import (
    MAX_GAP,
    MAX_SAMPLES,
    Chains,
    Names,
    build_model,
    gather_chains,
    gather_names,
    provenance_of,
    random_for,
    widest_gap,
)
from viewchain.simulations.views.landmarks import MODES, Landmarks, find_landmarks
from viewchain.simulations.views.step_data import gather_steps
from viewchain.simulations.workers import Workers

T = TypeVar("T")
_OF_THE_MODEL = ("lattice_points", "fine_points", "naming_variance", "kde_variance")


@dataclass(frozen=True)
class AnalysisOptions:
    """How to analyse. A lattice or variance that is None has the default of the data's space."""

    # None takes the number with most support. "usual" is six for 3D views, and None on a circle.
    modes: int | Literal["usual"] | None = "usual"
    bootstrap: int = defaults.BOOTSTRAP
    rotations: int = defaults.ROTATIONS
    roll_sd: float = defaults.ROLL_SD
    lattice_points: int | None = None
    fine_points: int | None = None
    naming_variance: float | None = None
    kde_variance: float | None = None
    seed: int = defaults.SEED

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
        return build_model(data, **{name: getattr(self, name) for name in _OF_THE_MODEL})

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
    comparisons: Comparisons = field(default_factory=Comparisons)


def analyze_views(
    data: DataSet,
    options: AnalysisOptions | None = None,
    objects: Sequence[str] = (),
    workers: Workers | None = None,
) -> Analysis:
    """Run every analysis that a data set's files allow, and compare its conditions.

    Parameters
    ----------
    data : DataSet
        From `read_dataset` or `join_datasets`. Its folder's ``words.csv`` and ``participants.csv``
        are read too.
    options : AnalysisOptions, optional
    objects : sequence of str
        By default, all. ``NAME/CONDITION`` takes one condition of an object.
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
    try:
        words = _read_words(data, hashes)
    except _NoWordList as reason:
        left_out["the word list"] = str(reason)

    work = partial(_analyze_object, data, options)
    found = workers.map(work, data.objects(objects), "Analysing")
    if not words and not any(each.provenance for each in found):
        thin = [each.left_out["chains"] for each in found if each.name in data.memory]
        thin += [each.left_out["names"] for each in found if each.name in data.naming]
        thin += [each.left_out["the prior"] for each in found if "the prior" in each.left_out]
        if data.unread and not thin:
            thin = ["it has no memory or naming data that can be read, and no other task's are."]
        reasons = "\n".join([*thin, *data.unread.values()])
        raise InputError(
            f"cannot analyse {data.folder}: "
            + (
                reasons
                or "it has no rows in memory.csv, naming.csv, trials.csv or the other tables"
            )
        )

    flags = _read_flags(data, hashes)
    flagged = None if flags is None else count_flags(flags, _analysed(data, found, words))
    by_name = {each.name: each for each in found}
    comparisons = compare_conditions(data, objects=objects)
    return Analysis(data, options, by_name, words, left_out, hashes, flagged, comparisons)


class _NoWordList(Exception):
    """There is no word list to show. Unlike an InputError, that does not stop the analysis."""


def _read_words(data: DataSet, hashes: dict[str, str]) -> WordList:
    """Read words.csv, and add its hash to ``hashes``."""
    if data.parts:
        raise _NoWordList("two data sets' lists are not pooled; analyse each alone for its own")
    if path := data.folder.is_dir() and find_table(data.folder, "words.csv"):
        hashes[path.name] = file_hash(path)
        words = read_word_list(path)
        if len(set(condition_numbers(read_table(path, ["word"], ["condition"])))) > 1:
            raise _NoWordList("words.csv has several conditions; remove that column to pool them")
        if words.people:
            return words
    raise _NoWordList("words.csv is missing or empty")


def _read_flags(data: DataSet, hashes: dict[str, str], label: str = "") -> list[Flag] | None:
    """Gather the flags on people and on answers, and add the hash of participants.csv."""
    if data.parts:
        of_parts = [_read_flags(part, hashes, label) for label, part in data.parts.items()]
        if all(flags is None for flags in of_parts):
            return None
        return [flag for flags in of_parts for flag in flags or ()]
    flags = data.answer_flags
    if path := data.folder.is_dir() and find_table(data.folder, "participants.csv"):
        of_people = read_participant_flags(path)
        if of_people is not None:
            hashes[f"{label}/{path.name}" if label else path.name] = file_hash(path)
            flags = [*of_people, *(flags or ())]
    if flags and label:
        return [replace(f, participant=labelled_person(label, f.participant)) for f in flags]
    return flags


def _analysed(
    data: DataSet, objects: Sequence[ObjectAnalysis], words: WordList | None
) -> list[Analysed]:
    """List the responses that any result rests on, each once, by task and object."""
    # Rows that serve several conditions are one Python object, so its id counts them once.
    tables: dict[tuple[str, str], dict[int, dict[str, int]]] = defaultdict(dict)
    for found in objects:
        for task, by_person in _responses_used(data, found):
            tables[task, data.group(found.name).object][id(by_person)] = by_person
    parts = [Analysed("words", "", words.by_person)] if words else []
    for (task, name), counts in tables.items():
        parts.append(Analysed(task, name, sum(map(Counter, counts.values()), Counter())))
    return parts


def _responses_used(data: DataSet, found: ObjectAnalysis) -> Iterator[tuple[str, dict[str, int]]]:
    if found.rejections or (found.prior and found.prior.data.file == "trials.csv"):
        # The chains' responses are among the trials.
        yield "memory", data.trials[found.name].by_person
    elif found.chains:
        yield "memory", found.chains.data.by_person
    if found.names:
        yield "naming", found.names.data.by_person
    if found.canonical:
        yield "canonical", found.canonical.data.by_person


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
