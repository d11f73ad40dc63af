"""Fitting some objects: the paper's fit of densities, and the contest of theories on steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from experiments.dataset import DataSet, ViewList
from experiments.dataset.files import file_hash
from experiments.dataset.folder import read_view_lists
from experiments.dataset.names import fold
from experiments.dataset.views import ViewReader
from models import Circle, InputError, ViewModel
from simulations.views.evidence import MAX_SAMPLES, model_for
from simulations.views.fitting.density_fit import DensityFit, fit_densities
from simulations.views.fitting.grid import gather
from simulations.workers import Workers

PERMUTATIONS = 10_000
MAX_PERMUTATIONS = 1_000_000
BOOTSTRAP = 1000


@dataclass(frozen=True)
class ObjectFit:
    densities: DensityFit


@dataclass(frozen=True)
class Fit:
    data: DataSet
    model: ViewModel
    settings: dict[str, object]  # the other arguments of `fit_views`
    hashes: dict[str, str]
    objects: dict[str, ObjectFit]
    left_out: dict[str, str]  # objects whose data could not be fitted, and why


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
    model, workers = model_for(data, model), workers or Workers()
    if not 0 <= permutations <= MAX_PERMUTATIONS:
        raise InputError(f"permutations must be from 0 to {MAX_PERMUTATIONS:,}")
    if bootstrap and not 100 <= bootstrap <= MAX_SAMPLES:
        raise InputError(f"bootstrap must be 0, or from 100 to {MAX_SAMPLES:,}")
    sources, hashes = _sources(data, source)
    usable = [
        gather(data, n, model, (sources and sources[fold(n)]) or None)
        for n in data.objects(objects)
    ]
    fits = fit_densities(usable, model, permutations=permutations, seed=seed, workers=workers)
    settings = {
        "source": Path(source).name,
        "permutations": permutations,
        "bootstrap": bootstrap,
        "convention": data.convention,
        "seed": seed,
    }
    return Fit(data, model, settings, hashes, {n: ObjectFit(f) for n, f in fits.items()}, {})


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
    lists = {fold(name): views for name, views in read_view_lists(path, reader, weighted=True)}
    return lists, data.hashes | {f"source: {path.name}": file_hash(path)}
