"""Fitting the view model to some objects, and testing the fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

import models
from experiments.dataset import DataSet, ViewList
from experiments.dataset.files import file_hash
from experiments.dataset.folder import read_view_lists
from experiments.dataset.names import fold
from models import InputError, ViewModel
from models.arrays import Floats, Ints, normalize
from models.held_out import Halves
from models.resampling import interval, p_value
from simulations.views.evidence import MAX_SAMPLES, random_for
from simulations.views.fitting.grid import (
    Evidence,
    Grid,
    check_size,
    gather,
    rotation_null,
    search_grids,
)
from simulations.views.fitting.roll import Rolls, predict_rolls
from simulations.views.fitting.theories import MOST_OTHERS, Contest, compare_theories
from simulations.workers import Workers

PERMUTATIONS = 10_000
MAX_PERMUTATIONS = 1_000_000
BOOTSTRAP = 1000
_ONE_WORD_BITS = 0.001


@dataclass(frozen=True)
class ObjectFit:
    evidence: Evidence
    model: ViewModel
    seed: int
    surface: Floats  # r, with the axes (β, σ_p, σ_s)
    complexity: Floats  # (β, σ_p), like the next
    accuracy: Floats
    cell: tuple[int, int, int]  # the best one at the shared σ_s, which the next two belong to
    encoder: Floats
    beliefs: Floats
    one_word_r: float  # the best that a single word reaches, at any σ_p and σ_s
    null: Floats  # the best r over the whole grid, for each random rotation of the memory data
    intervals: dict[str, list[float]]  # of r and the parameters
    contest: Contest | None

    @property
    def parameters(self) -> dict[str, float]:
        axes = self.model.axes.items()
        return {name: values[i] for (name, values), i in zip(axes, self.cell, strict=True)}

    @property
    def on_edge(self) -> list[str]:
        """The parameters whose best value is an end of their grid."""
        return [
            name
            for (name, values), index in zip(self.model.axes.items(), self.cell, strict=True)
            if len(values) > 1 and index in (0, len(values) - 1)
        ]

    @property
    def r(self) -> float:
        return float(self.surface[self.cell])

    @property
    def p_value(self) -> float | None:
        return p_value(self.r, self.null) if len(self.null) else None

    @property
    def jsd(self) -> float:
        return self.evidence.chains.comparison.jsd(self.beliefs)

    @property
    def model_kde(self) -> Floats:
        return self.evidence.chains.comparison.model_kde(self.beliefs)

    @property
    def amplitude(self) -> float:
        """How uneven the model's pooled density is, as a share of the data's. r ignores this."""
        chains = self.evidence.chains
        return float(chains.comparison.pooled(self.model_kde).std() / chains.pooled_kde.std())

    @property
    def one_word(self) -> bool:
        """Whether the best encoder says the same of every view."""
        return bool(self.complexity[self.cell[:2]] < _ONE_WORD_BITS)

    @cached_property
    def rolls(self) -> Rolls | None:
        """None on the sphere, where the model knows no roll."""
        if self.model.space == "sphere":
            return None
        evidence, rng = self.evidence, random_for(self.seed, self.evidence.name, "modes")
        variance = self.model.naming_variance
        return predict_rolls(evidence.chains, evidence.names, self.model_kde, variance, rng)

    @property
    def meanings(self) -> Floats:
        return models.view_meanings(self.evidence.names.viewspace, self.parameters["sigma_p"])

    @property
    def reconstructions(self) -> Floats:
        return models.reconstructions(self.evidence.source, self.meanings, self.encoder)


@dataclass(frozen=True)
class Fit:
    data: DataSet
    model: ViewModel
    settings: dict[str, object]  # the other arguments of `fit_views`
    hashes: dict[str, str]
    objects: dict[str, ObjectFit]  # fitted together: they share one σ_s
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
    """Fit β and σ_p to each object, and one σ_s to all: the one with the highest mean r.

    Without ``objects``, every object with enough data is fitted. A ``bootstrap`` of 0 skips the
    intervals and the rival theories. ``source`` is "uniform", "canonical" or a table of views.
    """
    model, workers = model or ViewModel(), workers or Workers()
    if not 0 <= permutations <= MAX_PERMUTATIONS:
        raise InputError(f"permutations must be from 0 to {MAX_PERMUTATIONS:,}")
    if bootstrap and not 100 <= bootstrap <= MAX_SAMPLES:
        raise InputError(f"bootstrap must be 0, or from 100 to {MAX_SAMPLES:,}")
    sources, hashes = _sources(data, source)
    usable, left_out = _usable(data, objects, model, sources)
    iterations = max(each.chains.iterations for each in usable)
    check_size(model, len(usable), iterations)

    grids, nulls = {}, []
    for each, grid in zip(
        usable, search_grids(usable, model, workers, iterations, seed), strict=True
    ):
        rotations = models.random_views(random_for(seed, each.name), permutations)
        grids[each.name] = grid
        nulls.append(rotation_null(each, grid, rotations, workers))

    def rivals(evidence: Evidence) -> tuple[float, Floats, Contest | None]:
        return _against_rivals(evidence, model, grids, bootstrap, seed)

    one_word_rs, resampled, contests = zip(
        *workers.map(rivals, usable, "Rival theories"), strict=True
    )
    # The data themselves come first, then each bootstrap sample.
    surfaces = [
        np.concatenate([g.r[None], r]) for g, r in zip(grids.values(), resampled, strict=True)
    ]
    shared = np.sum([r.max(axis=(1, 2)) for r in surfaces], axis=0).argmax(axis=1)
    fits = {}
    for number, each in enumerate(usable):
        grid, (cell, intervals) = grids[each.name], _choose(surfaces[number], shared, model)
        fits[each.name] = ObjectFit(
            *(each, model, seed, grid.r, grid.complexity, grid.accuracy, cell),
            normalize(grid.encoders[cell[1]][cell[0]].astype(float)),
            grid.beliefs[cell][: each.chains.iterations + 1].astype(float),
            *(one_word_rs[number], nulls[number], intervals, contests[number]),
        )
    settings = {"source": Path(source).name, "permutations": permutations, "bootstrap": bootstrap}
    return Fit(
        data,
        model,
        {**settings, "convention": data.convention, "seed": seed},
        hashes,
        fits,
        left_out,
    )


def _against_rivals(
    evidence: Evidence, model: ViewModel, grids: dict[str, Grid], bootstrap: int, seed: int
) -> tuple[float, Floats, Contest | None]:
    """The one-word model's r, the grid's r in each bootstrap sample, and the contest."""
    name, chains, own = evidence.name, evidence.chains, grids[evidence.name]
    one_word = search_grids([evidence], replace(model, betas=(1,), ib_steps=None), Workers(1))[0]
    if not bootstrap:
        return float(one_word.r.max()), np.empty((0, *own.r.shape)), None
    rng = random_for(seed, name, "halves")
    halves = Halves(chains.comparison, chains.nodes, chains.cells, bootstrap, rng)
    ib = halves.products(evidence.patterns(own.beliefs))
    following = sorted(set(grids) - {name}, key=lambda other: (other < name, other))
    others = {other: grids[other] for other in following[:MOST_OTHERS]}
    contest = compare_theories(evidence, model, halves, ib, one_word, others)
    return float(one_word.r.max()), halves.fitted(ib).reshape(-1, *own.r.shape), contest


def _choose(
    surfaces: Floats, shared: Ints, model: ViewModel
) -> tuple[tuple[int, int, int], dict[str, list[float]]]:
    """The first surface's best cell at its shared σ_s, and intervals from those of the rest."""
    at_shared = surfaces[np.arange(len(surfaces)), :, :, shared].reshape(len(surfaces), -1)
    (b, p), r = np.divmod(at_shared.argmax(axis=1), len(model.sigma_ps)), at_shared.max(axis=1)
    intervals = {}
    if len(surfaces) > 1:
        # Half of the chains give a noisier KDE and so a lower r; only its spread carries over.
        intervals["r"] = interval((r[0] + r[1:] - r[1:].mean()).clip(-1, 1))
        for (name, values), chosen in zip(model.axes.items(), (b, p, shared), strict=True):
            intervals[name] = interval(np.take(values, chosen[1:]))
    return (int(b[0]), int(p[0]), int(shared[0])), intervals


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
    lists = {
        fold(name): views for name, views in read_view_lists(path, data.convention, weighted=True)
    }
    return lists, data.hashes | {f"source: {path.name}": file_hash(path)}


def _usable(
    data: DataSet, objects: Sequence[str], model: ViewModel, sources: dict[str, ViewList] | None
) -> tuple[list[Evidence], dict[str, str]]:
    usable, left_out = [], {}
    for name in data.objects(objects):
        try:
            source = sources.get(fold(name)) if sources else None
            if sources is not None and not source:
                raise InputError(f"the table for --source has no views of {name}")
            usable.append(gather(data, name, model, source))
        except InputError as error:
            left_out[name] = str(error)
    if not usable or (objects and left_out):
        reasons = (
            "\n".join(dict.fromkeys(left_out.values()))
            or "it has no rows in memory.csv or naming.csv"
        )
        raise InputError(f"cannot fit {data.folder}: {reasons}")
    return usable, left_out
