"""Simulated objects whose memory follows one known theory.

None of these people are the model that is fitted. The observers report the *mean* of a wide belief,
plus noise of their own; the others move a fixed share of the way to a landmark. How much each is
biased has nothing to do with how precise they are, where the fitted model ties the two together.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks import planted
from viewchain import models
from viewchain.experiments.dataset import DataSet
from viewchain.models import SPHERE, ViewModel
from viewchain.models.arrays import Floats, normalize
from viewchain.models.spaces import density
from viewchain.models.steps.contest import Contest
from viewchain.simulations.views.evidence import Names, gather_names, random_for
from viewchain.simulations.views.fitting.fit import gather_materials
from viewchain.simulations.views.fitting.theories import (
    THEORIES,
    Words,
    compare_theories,
    solve_words,
)
from viewchain.simulations.views.step_data import gather_steps
from viewchain.simulations.workers import Workers

BETA, SIGMA_P = 2.0, 0.005  # of the IB observers
TILT_DEG = 25
SALIENCE = np.array([3.0, 0.4, 1.5, 1.5, 0.8, 0.2])  # of unequal faces
# Shape alone, with words that follow it.
OF_SHAPE = (
    "equal faces",
    "unequal faces",
    "tilted faces",
    "faces of unequal pull",
    "a prior on tilted, unequal faces",
)
# Each kind of world, and the theory that is true in it.
TRUTHS = {name: name for name in THEORIES if name not in ("axes", "shape")}
TRUTHS |= dict.fromkeys(OF_SHAPE, "axes")
# The share of the variance of an error that is bias. In people's memory for hue it is about 0.12.
STRENGTHS = {"weak": 0.03, "strong": 0.2}
_DEFAULT_MODEL = ViewModel()
_UNIFORM = np.full(ViewModel.lattice_points, 1 / ViewModel.lattice_points)


@dataclass(frozen=True)
class World:
    """An object with its names and canonical views, and another object with other names.

    ``bias_share`` scales the bias to that share of the variance of an error in position.
    """

    kind: str
    seed: int = 0
    bias_share: float = 0.2
    model: ViewModel = _DEFAULT_MODEL
    beta: float = BETA

    @cached_property
    def tilt(self) -> Rotation:
        axis = SPHERE.locate(SPHERE.sample(self._random("tilt"), 1))[0]
        return Rotation.from_rotvec(axis * TILT_DEG * ("tilted" in self.kind), degrees=True)

    @cached_property
    def faces(self) -> Floats:
        return self.tilt.apply(planted.AXES)

    @cached_property
    def without_memory(self) -> DataSet:
        rng = self._random("names")
        centres = self.faces if self.kind in OF_SHAPE else planted.scattered(rng, 6)
        salience = SALIENCE if "unequal" in self.kind else None
        naming = {
            "object": planted.names(centres, rng, salience=salience),
            "other": planted.names(planted.scattered(rng, 6), rng),
        }
        canonical = planted.typical_views(planted.scattered(rng, 3), rng)
        return replace(planted.dataset(canonical=canonical), naming=naming)

    @cached_property
    def bias(self) -> planted.Bias:
        unscaled = self._unscaled_bias()
        rng = self._random("scale")
        size = np.sqrt((unscaled(SPHERE.sample(rng, 4000), rng) ** 2).sum(axis=1).mean())
        noise = np.sqrt(2) * np.radians(planted.People.noise_deg)
        scale = noise * np.sqrt(self.bias_share / (1 - self.bias_share)) / size if size else 0
        return lambda views, rng: scale * unscaled(views, rng)

    def data(self, chains: int, seed: int, *, people_known: bool = True) -> DataSet:
        """Run so many chains of 20 iterations."""
        rng = np.random.default_rng([self.seed, chains, seed])
        memory = planted.chains(self.bias, rng, chains)
        if not people_known:
            memory = planted.without_people(memory)
        return replace(self.without_memory, memory={"object": memory})

    def contest(self, data: DataSet, *, with_other: bool = False) -> Contest:
        """Compare the theories as `simulate` does, but solve IB only once for all data sets."""
        steps = gather_steps(data, "object", SPHERE)
        materials = gather_materials(data, steps, "object", self.words)
        others = {"other": self.other_words} if with_other else {}
        return compare_theories(
            materials, others, self.model, bootstrap=200, seed=0, workers=Workers(1)
        )

    @cached_property
    def words(self) -> list[Words]:
        return self._solve("object")

    @cached_property
    def other_words(self) -> list[Words]:
        return self._solve("other")

    def _solve(self, name: str) -> list[Words]:
        names = gather_names(self.without_memory, name, self.model)
        source = normalize(np.ones(len(names.lattice)))
        return solve_words(names, source, self.model, None, Workers(1))

    def _random(self, purpose: str) -> np.random.Generator:
        return random_for(self.seed, purpose)

    def _unscaled_bias(self) -> planted.Bias:
        if self.kind == "no_bias":
            return planted.toward_positions(self.faces, 0)
        if self.kind in ("equal faces", "tilted faces"):
            return planted.toward_positions(self.faces)
        if self.kind == "unequal faces":
            return planted.toward_positions(self.faces, reach=np.log(SALIENCE) / 8)
        if self.kind == "faces of unequal pull":
            return planted.toward_positions(self.faces, 0.2 * np.sqrt(SALIENCE))
        own, other = (
            gather_names(self.without_memory, n, ViewModel()) for n in ("object", "other")
        )
        canonical = self.without_memory.canonical["object"].views
        factors: dict[str, Callable[[], Floats]] = {
            OF_SHAPE[-1]: lambda: SPHERE.kernel(own.lattice, self.faces, 0.08) @ SALIENCE + 0.02,
            "frequency": lambda: density(canonical, own.lattice, 0.1, space=SPHERE),
            "one_word": lambda: _heard(own, 1),
            "nameability": lambda: own.lattice_nameability,
            "categories": lambda: own.on_lattice @ normalize(own.on_lattice.T),
            "ib": lambda: _heard(own, self.beta),
            "other_naming": lambda: _heard(other, self.beta),
        }
        return planted.observer(own.lattice, factors[self.kind]())


@lru_cache(maxsize=4)
def shared_world(world: World) -> World:
    """Return this process's first copy of a world, which may have solved IB already."""
    return world


def _heard(names: Names, beta: float) -> Floats:
    meanings = models.view_meanings(names.viewspace, SIGMA_P)
    encoder = models.ib_curve(_UNIFORM, meanings, [beta]).encoders[0]
    return models.reconstructions(_UNIFORM, meanings, encoder)
