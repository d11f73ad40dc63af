"""The view model's parameters, and what it predicts from a viewspace."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from viewchain.models import checks
from viewchain.models.arrays import Floats
from viewchain.models.chains import simulate_chains
from viewchain.models.errors import InputError
from viewchain.models.ib import IBCurve, ib_curve, reconstructions
from viewchain.models.semantics import view_meanings
from viewchain.models.spaces import SO3, SPHERE, Circle, Space

MAX_LATTICE_POINTS, MAX_FINE_POINTS = 4000, 10_000
MAX_GRID_CELLS = 20_000


@dataclass(frozen=True)
class ViewModel:
    """The grid to search and the model's fixed settings. Every σ is a variance."""

    space: Space = field(default=SPHERE, kw_only=True)
    betas: tuple[float, ...] = (1.0, *(1 + np.geomspace(0.05, 9, 19)).round(4).tolist())
    sigma_ps: tuple[float, ...] = (0.001, 0.0025, 0.005, 0.0075, 0.01, 0.02, 0.04)
    sigma_ss: tuple[float, ...] = (0.0125, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8)
    ib_steps: int | None = None  # plain updates from the identity, in place of convergence
    lattice_points: int = 324
    fine_points: int = 1600
    naming_variance: float = 0.2
    kde_variance: float = 0.0125
    sampled_percepts: bool = False  # each step draws its view from the belief
    # Those among which theories on steps choose. By default, a range that suits the space.
    naming_variances: tuple[float, ...] = field(default=(0.0125, 0.05, 0.2), kw_only=True)

    def __post_init__(self) -> None:
        for name in ("betas", "sigma_ps", "sigma_ss", "naming_variances"):
            object.__setattr__(
                self, name, tuple(np.unique(getattr(self, name)).astype(float).tolist())
            )
        positive = {
            **self.axes,
            "naming_variance": (self.naming_variance, *self.naming_variances),
            "kde_variance": (self.kde_variance,),
        }
        for name, values in positive.items():
            if not values or not all(0 < value < math.inf for value in values):
                raise InputError(
                    f"{name} must be above 0 and finite: got {', '.join(map(str, values))}"
                )
        if self.ib_steps is not None:
            checks.whole(self.ib_steps, "ib_steps", least=0)
        checks.whole(self.lattice_points, "lattice_points", least=12, most=MAX_LATTICE_POINTS)
        checks.whole(self.fine_points, "fine_points", least=12, most=MAX_FINE_POINTS)
        if not self.lattice_points <= self.fine_points <= MAX_FINE_POINTS:
            raise InputError(
                f"fine_points ({self.fine_points}) must be from lattice_points "
                f"({self.lattice_points}) to {MAX_FINE_POINTS:,}"
            )
        cells = len(self.betas) * len(self.sigma_ps) * len(self.sigma_ss)
        if cells > MAX_GRID_CELLS:
            raise InputError(f"the grid has {cells:,} cells; the limit is {MAX_GRID_CELLS:,}")

    @property
    def axes(self) -> dict[str, tuple[float, ...]]:
        """The grid's values, by each parameter's name."""
        return {"beta": self.betas, "sigma_p": self.sigma_ps, "sigma_s": self.sigma_ss}

    def settings(self) -> dict[str, Any]:
        """Return every setting as plain values, for a record of the fit."""
        return asdict(self) | space_settings(self.space)


@dataclass(frozen=True)
class SO3Model(ViewModel):
    """The same model on whole views, roll included. Its lattice is coarser, and its KDE wider."""

    space: Space = field(default=SO3, kw_only=True)
    betas: tuple[float, ...] = (1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 20.0)
    sigma_ps: tuple[float, ...] = (0.001, 0.0025, 0.005, 0.01, 0.02)
    sigma_ss: tuple[float, ...] = (0.05, 0.1, 0.2, 0.4, 0.8)
    lattice_points: int = 1944
    fine_points: int = 1944
    kde_variance: float = 0.05
    naming_variances: tuple[float, ...] = field(default=(0.05, 0.2), kw_only=True)


@dataclass(frozen=True)
class CircleModel(ViewModel):
    """The same model on a circle, where memory and words are finer. The data give the period."""

    space: Space = field(default=Circle(), kw_only=True)
    sigma_ps: tuple[float, ...] = (0.0025, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32)
    sigma_ss: tuple[float, ...] = (0.003, 0.0125, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8)
    lattice_points: int = 120
    fine_points: int = 360
    naming_variance: float = 0.0125
    naming_variances: tuple[float, ...] = field(default=(0.0008, 0.003, 0.0125, 0.05), kw_only=True)


def space_settings(space: Space) -> dict[str, Any]:
    """Return a space's name, and a circle's period, as results files record them."""
    return {"space": space.name} | ({"period": space.period} if isinstance(space, Circle) else {})


def predict(
    model: ViewModel,
    space: Floats,
    lattice: Floats,
    sigma_p: float,
    iterations: int,
    source: Floats | None = None,
    seed: int = 0,
) -> tuple[IBCurve, Floats]:
    """Solve IB at one σ_p, and run the chains for every β and σ_s.

    ``source`` is p(m), uniform by default. ``seed`` matters only to sampled percepts. Returns the
    IB solutions and the mean beliefs, shape (β, σ_s, iterations + 1, lattice).
    """
    source = np.full(len(space), 1 / len(space)) if source is None else source
    draws = seed if model.sampled_percepts else None
    meanings = view_meanings(space, sigma_p)
    curve = ib_curve(source, meanings, model.betas, steps=model.ib_steps)
    percepts = [model.space.kernel(lattice, lattice, sigma_s) for sigma_s in model.sigma_ss]
    beliefs = np.empty((len(model.betas), len(percepts), iterations + 1, len(space)), np.float32)
    for b, encoder in enumerate(curve.encoders):
        if b and np.array_equal(encoder, curve.encoders[b - 1]):  # Low betas share the one word.
            beliefs[b] = beliefs[b - 1]
        else:
            heard = reconstructions(source, meanings, encoder)
            beliefs[b] = simulate_chains(percepts, heard, iterations, draws)
    return curve, beliefs
