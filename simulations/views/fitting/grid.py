"""The view model's predictions for one object, in every cell of the grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from viewchain import models
from viewchain.experiments.dataset import ViewList
from viewchain.models import InputError, ViewModel
from viewchain.models.arrays import Floats
from viewchain.models.spaces import density
from viewchain.simulations.views.evidence import Chains, Names
from viewchain.simulations.workers import Workers

_MAX_BYTES = 4e9
_ROTATIONS_AT_ONCE = 100


@dataclass(frozen=True)
class Evidence:
    """What the paper's fit needs of one object."""

    name: str
    chains: Chains
    names: Names
    source: Floats  # p(m)

    def patterns(self, beliefs: Floats) -> Floats:
        """Beliefs of at least as many iterations as the chains have, ready to be correlated."""
        return self.chains.comparison.patterns(beliefs[..., : self.chains.iterations + 1, :])


@dataclass(frozen=True)
class Grid:
    """The axes are β, σ_p and σ_s."""

    beliefs: Floats  # (β, σ_p, σ_s, iterations + 1, lattice)
    r: Floats
    complexity: Floats  # (β, σ_p), like the next
    accuracy: Floats
    encoders: list[list[Floats]]  # [σ_p][β]

    @classmethod
    def of(
        cls, curves: Sequence[models.IBCurve], beliefs: Sequence[Floats], r: Sequence[Floats]
    ) -> "Grid":
        """From one of each for each σ_p."""
        return cls(
            np.stack(beliefs, axis=1),
            np.stack(r, axis=1),
            np.column_stack([curve.complexity for curve in curves]),
            np.column_stack([curve.accuracy for curve in curves]),
            [[encoder.astype(np.float32) for encoder in curve.encoders] for curve in curves],
        )


def communicative_need(names: Names, model: ViewModel, source: ViewList | None) -> Floats:
    """Return p(m) on the lattice: the density of some views, or else uniform."""
    if source is None:
        return np.full(len(names.lattice), 1 / len(names.lattice))
    variance = model.naming_variance
    return density(source.views, names.lattice, variance, space=model.space, weights=source.weights)


def check_size(model: ViewModel, objects: int, iterations: int) -> None:
    cells = len(model.betas) * len(model.sigma_ps) * len(model.sigma_ss)
    size = 4 * (objects + 2) * cells * (iterations + 1) * model.lattice_points
    if size > _MAX_BYTES:
        raise InputError(
            f"this grid needs {size / 1e9:.0f} GB, past the limit of {_MAX_BYTES / 1e9:.0f} GB; "
            "give fewer objects, or fewer values of beta, sigma_p or sigma_s"
        )


def search_grids(
    objects: Sequence[Evidence],
    model: ViewModel,
    workers: Workers,
    iterations: int = 0,
    seed: int = 0,
) -> list[Grid]:
    """Predict at least so many iterations in each cell of each object's grid, and score it."""
    cells = list(product(objects, model.sigma_ps))
    results = workers.stream(partial(_search_sigma_p, model, iterations, seed), cells, "Fitting")
    grids, column = [], []
    for result in results:
        column.append(result)
        if len(column) == len(model.sigma_ps):
            grids.append(Grid.of(*zip(*column, strict=True)))
            column = []
    return grids


def rotation_null(evidence: Evidence, grid: Grid, rotations: Floats, workers: Workers) -> Floats:
    """Refit the whole grid to the memory data after each rotation, and keep each best r."""
    if not len(rotations):
        return np.empty(0)
    blocks = np.array_split(rotations, -(-len(rotations) // _ROTATIONS_AT_ONCE))
    refit = evidence.chains.comparison.refitter(evidence.patterns(grid.beliefs))
    return np.concatenate(workers.map(refit, blocks, f"Testing {evidence.name}"))


def _search_sigma_p(
    model: ViewModel, iterations: int, seed: int, cell: tuple[Evidence, float]
) -> tuple[models.IBCurve, Floats, Floats]:
    evidence, sigma_p = cell
    names, iterations = evidence.names, max(iterations, evidence.chains.iterations)
    curve, beliefs = models.predict(
        model, names.viewspace, names.lattice, sigma_p, iterations, evidence.source, seed
    )
    return curve, beliefs, evidence.chains.comparison.r(evidence.patterns(beliefs))
