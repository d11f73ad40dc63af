"""Fitting the view model over its grid, and testing the fit."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import models
from experiments.dataset import DataSet
from experiments.dataset.names import choose, fold
from models import InputError, ViewModel
from models.arrays import Floats
from models.comparison import p_value
from simulations.views.evidence import Evidence, gather
from simulations.workers import Workers

PERMUTATIONS = 10_000
MAX_PERMUTATIONS = 1_000_000
_MAX_GRID_BYTES = 4e9
_ROTATIONS_AT_ONCE = 100
_ONE_WORD_BITS = 0.001


@dataclass(frozen=True)
class Surface:
    """One object's results over the whole grid, with the axes (β, σ_p, σ_s)."""

    r: Floats
    complexity: Floats  # (β, σ_p), like the next
    accuracy: Floats
    best_beliefs: list[Floats]  # for each σ_s, at its best β and σ_p

    def best(self, s: int) -> tuple[int, int]:
        """The indices of the best β and σ_p, at the σ_s of index ``s``."""
        return divmod(int(self.r[:, :, s].argmax()), self.r.shape[1])


@dataclass(frozen=True)
class ObjectFit:
    evidence: Evidence
    model: ViewModel
    surface: Surface
    one_word_r: float  # the best that a single word reaches, at any σ_p and σ_s
    null: Floats  # the best r over the whole grid, for each random rotation of the memory data
    sigma_s_index: int

    @property
    def cell(self) -> tuple[int, int, int]:
        return (*self.surface.best(self.sigma_s_index), self.sigma_s_index)

    @property
    def parameters(self) -> dict[str, float]:
        return {name: values[i] for (name, values), i in zip(self._axes, self.cell, strict=True)}

    @property
    def on_edge(self) -> list[str]:
        """The parameters whose best value is an end of their grid."""
        return [
            name
            for (name, values), index in zip(self._axes, self.cell, strict=True)
            if len(values) > 1 and index in (0, len(values) - 1)
        ]

    @property
    def r(self) -> float:
        return float(self.surface.r[self.cell])

    @property
    def p_value(self) -> float | None:
        return p_value(self.r, self.null) if len(self.null) else None

    @property
    def jsd(self) -> float:
        return self.evidence.comparison.jsd(self.surface.best_beliefs[self.sigma_s_index])

    @property
    def model_kde(self) -> Floats:
        return self.evidence.comparison.model_kde(self.surface.best_beliefs[self.sigma_s_index])

    @property
    def one_word(self) -> bool:
        """Whether the best encoder says the same of every view."""
        return bool(self.surface.complexity[self.cell[:2]] < _ONE_WORD_BITS)

    @property
    def _axes(self) -> list[tuple[str, tuple[float, ...]]]:
        model = self.model
        return [("beta", model.betas), ("sigma_p", model.sigma_ps), ("sigma_s", model.sigma_ss)]


@dataclass(frozen=True)
class Fit:
    data: DataSet
    model: ViewModel
    permutations: int
    seed: int
    objects: dict[str, ObjectFit]  # fitted together: they share one σ_s
    left_out: dict[str, str]  # objects whose data could not be fitted, and why


def fit_views(
    data: DataSet,
    model: ViewModel | None = None,
    objects: Sequence[str] = (),
    permutations: int = PERMUTATIONS,
    seed: int = 0,
    workers: Workers | None = None,
) -> Fit:
    """Fit β and σ_p to each object, and one σ_s to all: the one with the highest mean r.

    Without ``objects``, every object with enough data is fitted.
    """
    model, workers = model or ViewModel(), workers or Workers()
    if not 0 <= permutations <= MAX_PERMUTATIONS:
        raise InputError(f"permutations must be from 0 to {MAX_PERMUTATIONS:,}")
    usable, left_out = _usable(data, objects, model)
    fits = {}
    for evidence in usable:
        surface, patterns = search_grid(evidence, model, workers)
        one_word = search_grid(evidence, replace(model, betas=(1,), ib_steps=None), Workers(1))[0]
        null = rotation_null(evidence, patterns, permutations, seed, workers)
        fits[evidence.name] = ObjectFit(evidence, model, surface, float(one_word.r.max()), null, 0)
    shared = int(np.sum([fit.surface.r.max(axis=(0, 1)) for fit in fits.values()], axis=0).argmax())
    fits = {name: replace(fit, sigma_s_index=shared) for name, fit in fits.items()}
    return Fit(data, model, permutations, seed, fits, left_out)


def search_grid(evidence: Evidence, model: ViewModel, workers: Workers) -> tuple[Surface, Floats]:
    """Score every cell of the grid. Also returns the cells' patterns, for `rotation_null`."""
    cells = len(model.betas) * len(model.sigma_ps) * len(model.sigma_ss)
    size = 12 * cells * (evidence.iterations + 1) * model.lattice_points
    if size > _MAX_GRID_BYTES:
        raise InputError(
            f"this grid needs {size / 1e9:.0f} GB for {evidence.name}, past the limit of "
            f"{_MAX_GRID_BYTES / 1e9:.0f} GB; give fewer values of beta, sigma_p or sigma_s"
        )
    work = partial(_search_sigma_p, evidence, model)
    curves, beliefs, patterns, r = zip(
        *workers.map(work, model.sigma_ps, f"Fitting {evidence.name}"), strict=True
    )
    surface = Surface(
        np.stack(r, axis=1),
        np.column_stack([curve.complexity for curve in curves]),
        np.column_stack([curve.accuracy for curve in curves]),
        best_beliefs=[],
    )
    best = map(surface.best, range(len(model.sigma_ss)))
    best_beliefs = [beliefs[p][b, s].astype(float) for s, (b, p) in enumerate(best)]
    return replace(surface, best_beliefs=best_beliefs), np.concatenate(patterns)


def rotation_null(
    evidence: Evidence, patterns: Floats, permutations: int, seed: int, workers: Workers
) -> Floats:
    """Refit the whole grid to randomly rotated memory data, and keep each best r."""
    if not permutations:
        return np.empty(0)
    # Seeded by name, so that an object's null is the same whichever objects are fitted with it.
    rng = np.random.default_rng([seed, zlib.crc32(evidence.name.encode())])
    rotations = models.random_views(rng, permutations)
    blocks = np.array_split(rotations, -(-permutations // _ROTATIONS_AT_ONCE))
    refit = evidence.comparison.refitter(patterns)
    return np.concatenate(workers.map(refit, blocks, f"Testing {evidence.name}"))


def _search_sigma_p(
    evidence: Evidence, model: ViewModel, sigma_p: float
) -> tuple[models.IBCurve, Floats, Floats, Floats]:
    curve, beliefs = models.predict(
        model, evidence.viewspace, evidence.lattice, sigma_p, evidence.iterations
    )
    patterns = evidence.comparison.patterns(beliefs)
    return replace(curve, encoders=()), beliefs, patterns, evidence.comparison.r(patterns)


def _usable(
    data: DataSet, objects: Sequence[str], model: ViewModel
) -> tuple[list[Evidence], dict[str, str]]:
    known = {fold(name): name for name in (*data.naming, *data.memory)}.values()
    names = sorted({choose(name, known, f"object in {data.folder}") for name in objects} or known)
    usable, left_out = [], {}
    for name in names:
        try:
            usable.append(gather(data, name, model))
        except InputError as error:
            left_out[name] = str(error)
    if not usable or (objects and left_out):
        reasons = "\n".join(left_out.values()) or "memory.csv and naming.csv have no rows"
        raise InputError(f"cannot fit {data.folder}: {reasons}")
    return usable, left_out
