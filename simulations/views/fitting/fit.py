"""Fitting some objects: the paper's fit of densities, and the contest of theories on steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from viewchain.experiments.dataset import DataSet, ViewList
from viewchain.experiments.dataset.conditions import Group
from viewchain.experiments.dataset.view_lists import read_weighted_views
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.files.names import fold
from viewchain.experiments.files.text import file_hash
from viewchain.models import Circle, InputError, ViewModel
from viewchain.models.arrays import Floats
from viewchain.models.steps.across_objects import compare_across
from viewchain.models.steps.contest import Contest
from viewchain.simulations import defaults
from viewchain.simulations.views.comparison.measures import Comparisons, compare_conditions
from viewchain.simulations.views.evidence import (
    MAX_SAMPLES,
    Chains,
    Names,
    gather_chains,
    gather_names,
    model_for,
    provenance_of,
)
from viewchain.simulations.views.fitting.density_fit import DensityFit, fit_densities
from viewchain.simulations.views.fitting.grid import Evidence, communicative_need
from viewchain.simulations.views.fitting.looks import find_looks
from viewchain.simulations.views.fitting.theories import (
    MOST_OTHERS,
    OF_WORDS,
    Materials,
    Words,
    compare_theories,
    solve_words,
)
from viewchain.simulations.views.step_data import StepData, gather_steps
from viewchain.simulations.workers import Workers

MAX_PERMUTATIONS = 1_000_000
PAPERS_FIT = "the paper's fit"
CONTEST = "the theories"


@dataclass
class ObjectFit:
    """One object's data and results. A part is None if the data do not allow it.

    Attributes
    ----------
    densities : DensityFit or None
        The paper's fit, which needs chains and names. `parameters`, `r` and `p_value` are its own.
    contest : Contest or None
        The theories on single steps.
    left_out : dict
        The reason for each part that is None.
    """

    name: str
    group: Group
    chains: Chains | None = None
    names: Names | None = None
    source: Floats | None = None  # p(m)
    canonical: ViewList | None = None
    steps: StepData | None = None
    densities: DensityFit | None = None
    contest: Contest | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    fitted_together: list[str] = field(default_factory=list)  # those that share its σ_s

    @property
    def parameters(self) -> dict[str, float] | None:
        return self.densities.parameters if self.densities else None

    @property
    def r(self) -> float | None:
        return self.densities.r if self.densities else None

    @property
    def p_value(self) -> float | None:
        return self.densities.p_value if self.densities else None

    @property
    def evidence(self) -> Evidence | None:
        """What the paper's fit needs, if it is all there."""
        if self.chains and self.names and self.source is not None:
            return Evidence(self.name, self.chains, self.names, self.source)
        return None

    @property
    def provenance(self) -> list[str]:
        tables = [part.data for part in (self.chains, self.names) if part]
        return provenance_of([*tables, self.canonical], self.steps)


@dataclass(frozen=True)
class Fit:
    data: DataSet
    model: ViewModel
    settings: dict[str, object]  # the other arguments of `fit_views`
    hashes: dict[str, str]
    objects: dict[str, ObjectFit]
    left_out: dict[str, str]  # objects whose data could not be fitted, and why
    comparisons: Comparisons = field(default_factory=Comparisons)

    @property
    def by_condition(self) -> dict[str, dict[str, ObjectFit]]:
        """The objects of each condition, in which no object comes twice."""
        return _by_condition(self.objects)

    def across_objects(self) -> dict[str, Any] | None:
        """Compare the theories over all the objects, if they are several and of one condition."""
        return _across(self.objects) if len(self.by_condition) == 1 else None

    def across_objects_by_condition(self) -> dict[str, dict[str, Any]]:
        """Compare the theories over the objects of each condition that has several."""
        rankings = {condition: _across(fits) for condition, fits in self.by_condition.items()}
        return {condition: ranking for condition, ranking in rankings.items() if ranking}


def _across(fits: dict[str, ObjectFit]) -> dict[str, Any] | None:
    return compare_across({name: fit.contest for name, fit in fits.items() if fit.contest})


def _by_condition(fits: dict[str, ObjectFit]) -> dict[str, dict[str, ObjectFit]]:
    found: dict[str, dict[str, ObjectFit]] = {}
    for name, fit in fits.items():
        # Without conditions, an export says "memory" in some tables, and nothing in others.
        unnamed = "matching" if fit.group.matching else "memory"
        found.setdefault(fit.group.condition or unnamed, {})[name] = fit
    return found


def fit_views(
    data: DataSet,
    model: ViewModel | None = None,
    objects: Sequence[str] = (),
    permutations: int = defaults.PERMUTATIONS,
    seed: int = defaults.SEED,
    workers: Workers | None = None,
    bootstrap: int = defaults.BOOTSTRAP,
    source: Path | str = defaults.SOURCE,
) -> Fit:
    """Compare theories on single steps, make the paper's fit, and compare any conditions.

    Parameters
    ----------
    data : DataSet
        From `read_dataset` or `join_datasets`. Each part is done if its tables are there.
    model : ViewModel, optional
        The space and the grid. By default the sphere for 3D views, and the circle for angles.
    objects : sequence of str
        By default, every object that has enough data. ``NAME/CONDITION`` takes one condition.
    permutations : int
        Random turns for the test of the paper's fit. 0 skips the test.
    seed : int
    workers : Workers, optional
        By default, one for each core. Results do not depend on them.
    bootstrap : int
        Samples for the intervals of shares of the ceiling. 0 skips the theories.
    source : {"uniform", "canonical"} or path
        How often each view is meant. A path is that of a table of views.

    Returns
    -------
    Fit

    Raises
    ------
    InputError
        If an object that was asked for cannot be fitted, or if none can.
    """
    model = model_for(data, model)
    workers = workers or Workers()
    if not 0 <= permutations <= MAX_PERMUTATIONS:
        raise InputError(f"permutations must be from 0 to {MAX_PERMUTATIONS:,}")
    if bootstrap and not 100 <= bootstrap <= MAX_SAMPLES:
        raise InputError(f"bootstrap must be 0, or from 100 to {MAX_SAMPLES:,}")
    sources, hashes = _sources(data, source)

    fits, left_out = {}, {}
    for name in data.objects(objects):
        try:
            fits[name] = _gather(data, name, model, sources, with_steps=bool(bootstrap))
        except InputError as error:
            left_out[name] = str(error)
    if not fits or (objects and left_out):
        reasons = [*dict.fromkeys(left_out.values())] or [*data.unread.values()]
        cause = "\n".join(reasons) or "it has no rows in memory.csv, trials.csv or naming.csv"
        raise InputError(f"cannot fit {data.folder}: {cause}")

    # Conditions may differ in how well a stimulus is seen, so each has its own σ_s.
    for together in _by_condition(fits).values():
        complete = [evidence for fit in together.values() if (evidence := fit.evidence)]
        densities = fit_densities(
            complete, model, permutations=permutations, seed=seed, workers=workers
        )
        for name, fit in densities.items():
            fits[name].densities = fit
            fits[name].fitted_together = list(densities)
    _hold_contests(data, fits, model, bootstrap=bootstrap, seed=seed, workers=workers)

    settings: dict[str, object] = {
        "source": Path(source).name,
        "permutations": permutations,
        "bootstrap": bootstrap,
        "convention": data.convention,
        "seed": seed,
    }
    comparisons = compare_conditions(data, objects=objects)
    return Fit(data, model, settings, hashes, fits, left_out, comparisons)


def _gather(
    data: DataSet,
    name: str,
    model: ViewModel,
    sources: dict[str, ViewList] | None,
    *,
    with_steps: bool,
) -> ObjectFit:
    """Check an object's data. A table may be absent, but one that is there must be usable."""
    fit = ObjectFit(name, data.group(name), canonical=data.canonical.get(name))
    if name in data.memory:
        fit.chains = gather_chains(data, name, model)
    if name in data.naming:
        if sources is not None and name not in sources:
            raise InputError(f"the table for --source has no views of {name}")
        fit.names = gather_names(data, name, model)
        fit.source = communicative_need(fit.names, model, (sources or {}).get(name))
    if not fit.evidence:
        fit.left_out[PAPERS_FIT] = data.lacks("naming" if fit.chains else "memory", name)

    if not with_steps:
        fit.left_out[CONTEST] = "--bootstrap is 0"
    else:
        try:
            fit.steps = gather_steps(data, name, model.space)
        except InputError as error:
            fit.left_out[CONTEST] = str(error)
    if not (fit.evidence or fit.steps):
        raise InputError(fit.left_out[CONTEST if with_steps else PAPERS_FIT])
    return fit


def _hold_contests(
    data: DataSet,
    fits: dict[str, ObjectFit],
    model: ViewModel,
    *,
    bootstrap: int,
    seed: int,
    workers: Workers,
) -> None:
    """Give a contest to each object that has steps."""
    words: dict[str, list[Words]] = {}
    solved_for: dict[tuple[int, bytes], list[Words]] = {}
    for name, fit in fits.items():
        if fit.steps and fit.names and fit.source is not None:
            # Conditions often share their names, and IB is slow to solve.
            inputs = id(fit.names.data), fit.source.tobytes()
            if inputs not in solved_for:
                solved = fit.densities.encoders if fit.densities else None
                solved_for[inputs] = solve_words(fit.names, fit.source, model, solved, workers)
            words[name] = solved_for[inputs]
    for name, fit in fits.items():
        if fit.steps:
            others = {other: words[other] for other in _other_objects(data, name, list(words))}
            materials = gather_materials(data, fit.steps, name, words.get(name, []))
            fit.contest = compare_theories(
                materials, others, model, bootstrap=bootstrap, seed=seed, workers=workers
            )


def _other_objects(data: DataSet, name: str, named: list[str]) -> list[str]:
    """Choose whose words rival an object's own: other objects of its data set, each once."""
    own = data.group(name)
    chosen: dict[str, str] = {}
    for key in sorted(named, key=lambda other: (other < name, other)):
        other = data.group(key)
        is_rival = other.object != own.object and other.source == own.source
        if is_rival and (other.object not in chosen or other.condition == own.condition):
            chosen[other.object] = key
    return list(chosen.values())[:MOST_OTHERS]


def gather_materials(data: DataSet, steps: StepData, name: str, words: list[Words]) -> Materials:
    """Find what each theory needs, and note the reason for each that must be left out."""
    missing = {}
    looks = None
    try:
        looks = find_looks(data, name, steps.steps.space)
    except InputError as error:
        missing["shape"] = str(error)
    if name not in data.canonical:
        missing["frequency"] = data.lacks("canonical", name)
    if not words:
        own_words = [theory for theory in OF_WORDS if theory != "other_naming"]
        missing |= dict.fromkeys(own_words, data.lacks("naming", name))
    return Materials(name, steps.steps, words, data.canonical.get(name), looks, missing)


def _sources(
    data: DataSet, source: Path | str
) -> tuple[dict[str, ViewList] | None, dict[str, str]]:
    """The views whose density is p(m), by key, and the hashes of all input."""
    if source == "uniform":
        return None, data.hashes
    if source == "canonical":
        if not data.canonical:
            raise InputError("--source canonical needs canonical.csv, which is missing or empty")
        return data.canonical, data.hashes
    if not (path := Path(source)).is_file():
        raise InputError(f"the source {source} is no file; give uniform, canonical or a CSV file")
    reader = ViewReader(
        data.convention, data.space.period if isinstance(data.space, Circle) else None
    )
    reader.space = data.space
    lists = {fold(name): views for name, views in read_weighted_views(path, reader)}
    names = {key: fold(data.group(key).object) for key in data.objects()}
    by_key = {key: lists[name] for key, name in names.items() if name in lists}
    return by_key, data.hashes | {f"source: {path.name}": file_hash(path)}
