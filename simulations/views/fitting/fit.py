"""Fitting some objects: the paper's fit of densities, and the contest of theories on steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from viewchain.experiments.dataset import DataSet, ViewList
from viewchain.experiments.dataset.view_lists import read_weighted_views
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.files.names import fold
from viewchain.experiments.files.text import file_hash
from viewchain.models import Circle, InputError, ViewModel
from viewchain.models.arrays import Floats
from viewchain.models.steps.across_objects import compare_across
from viewchain.models.steps.contest import Contest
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

PERMUTATIONS = 10_000
MAX_PERMUTATIONS = 1_000_000
BOOTSTRAP = 1000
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
    chains: Chains | None = None
    names: Names | None = None
    source: Floats | None = None  # p(m)
    canonical: ViewList | None = None
    steps: StepData | None = None
    densities: DensityFit | None = None
    contest: Contest | None = None
    left_out: dict[str, str] = field(default_factory=dict)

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

    def across_objects(self) -> dict[str, Any] | None:
        """Compare the theories over all the objects, if there are several."""
        return compare_across(
            {name: fit.contest for name, fit in self.objects.items() if fit.contest}
        )


def fit_views(
    data: DataSet,
    model: ViewModel | None = None,
    objects: Sequence[str] = (),
    permutations: int = PERMUTATIONS,
    seed: int = 0,
    workers: Workers | None = None,
    bootstrap: int = BOOTSTRAP,
    source: Path | str = "uniform",
) -> Fit:
    """Compare theories on single steps, and make the paper's fit of densities.

    Parameters
    ----------
    data : DataSet
        From `read_dataset`. Each part is done if its tables are there.
    model : ViewModel, optional
        The space and the grid. By default the sphere for 3D views, and the circle for angles.
    objects : sequence of str
        By default, every object that has enough data.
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

    complete = [evidence for fit in fits.values() if (evidence := fit.evidence)]
    densities = fit_densities(
        complete, model, permutations=permutations, seed=seed, workers=workers
    )
    for name, fit in densities.items():
        fits[name].densities = fit
    _hold_contests(data, fits, model, bootstrap=bootstrap, seed=seed, workers=workers)

    settings: dict[str, object] = {
        "source": Path(source).name,
        "permutations": permutations,
        "bootstrap": bootstrap,
        "convention": data.convention,
        "seed": seed,
    }
    return Fit(data, model, settings, hashes, fits, left_out)


def _gather(
    data: DataSet,
    name: str,
    model: ViewModel,
    sources: dict[str, ViewList] | None,
    *,
    with_steps: bool,
) -> ObjectFit:
    """Check an object's data. A table may be absent, but one that is there must be usable."""
    fit = ObjectFit(name, canonical=data.canonical.get(name))
    if name in data.memory:
        fit.chains = gather_chains(data, name, model)
    if name in data.naming:
        if sources is not None and fold(name) not in sources:
            raise InputError(f"the table for --source has no views of {name}")
        fit.names = gather_names(data, name, model)
        fit.source = communicative_need(fit.names, model, (sources or {}).get(fold(name)))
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
    for name, fit in fits.items():
        if fit.steps and fit.names and fit.source is not None:
            solved = fit.densities.encoders if fit.densities else None
            words[name] = solve_words(fit.names, fit.source, model, solved, workers)
    for name, fit in fits.items():
        if fit.steps:
            following = sorted(set(words) - {name}, key=lambda other: (other < name, other))
            others = {other: words[other] for other in following[:MOST_OTHERS]}
            materials = gather_materials(data, fit.steps, name, words.get(name, []))
            fit.contest = compare_theories(
                materials, others, model, bootstrap=bootstrap, seed=seed, workers=workers
            )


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
    """The views whose density is p(m), by folded name, and the hashes of all input."""
    if source == "uniform":
        return None, data.hashes
    if source == "canonical":
        if not data.canonical:
            raise InputError("--source canonical needs canonical.csv, which is missing or empty")
        return {fold(name): views for name, views in data.canonical.items()}, data.hashes
    if not (path := Path(source)).is_file():
        raise InputError(f"the source {source} is no file; give uniform, canonical or a CSV file")
    reader = ViewReader(
        data.convention, data.space.period if isinstance(data.space, Circle) else None
    )
    reader.space = data.space
    lists = {fold(name): views for name, views in read_weighted_views(path, reader)}
    return lists, data.hashes | {f"source: {path.name}": file_hash(path)}
