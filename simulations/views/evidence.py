"""One object's data, checked and placed on a model's lattices."""

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from viewchain import models
from viewchain.experiments.dataset import DataSet, MemoryData, NamingData
from viewchain.experiments.files.cells import UNSTATED
from viewchain.experiments.files.names import choose
from viewchain.models import CircleModel, InputError, SO3Model, ViewModel
from viewchain.models.arrays import Floats, Ints
from viewchain.models.convergence import Convergence, convergence
from viewchain.models.nameability import nameability
from viewchain.models.resampling import Nodes
from viewchain.models.rotations import roll_varies
from viewchain.models.spaces import Circle, Space, count_cells

MIN_CHAINS = 10
MIN_NAMED_VIEWS = 24
MAX_GAP = math.radians(60)  # between any place in a space and the data nearest to it
_MAX_SEED_GAP = math.radians(95)
MAX_SAMPLES = 10_000

_VERDICTS = {
    "unchanged": "The chains show no change from their seeds",
    "drifting": "The chains are still drifting at their end",
    "undecided": "The chains are too few or too short to show that they have converged",
    "untested": (
        "memory.csv names no participants, and a few careless people can look like drift, so "
        "convergence is not tested"
    ),
}


@dataclass(frozen=True)
class Chains:
    data: MemoryData
    space: Space
    fine_lattice: Floats
    cells: Ints  # each node's point of that lattice
    convergence: Convergence
    comparison: models.Comparison
    seeds_are_spread: bool  # over the whole space
    matching: bool = False  # They are those of a matching control.

    @property
    def nodes(self) -> Nodes:
        return self.data.nodes

    @property
    def points(self) -> Floats:
        """Each node's place in the space."""
        return self.space.locate(self.data.views)

    @property
    def has_roll(self) -> bool:
        """Whether these are 3D views that are turned on the screen at all."""
        return not isinstance(self.space, Circle) and roll_varies(self.data.views)

    @property
    def iterations(self) -> int:
        return len(self.nodes.sizes) - 1

    @property
    def pooled(self) -> np.ndarray:
        """Which nodes count as converged."""
        return self.nodes.iterations >= self.convergence.pooled_from

    @property
    def pooled_kde(self) -> Floats:
        return self.comparison.pooled(self.comparison.memory_kde)

    def pooling(self) -> dict[str, object]:
        return {
            "converged_at": self.convergence.converged_at,
            "pooled_iterations": [self.convergence.pooled_from, self.iterations],
            "pooled_responses": int(self.pooled.sum()),
        }

    def counts(self) -> dict[str, object]:
        sizes = self.nodes.sizes
        return {
            "chains": len(np.unique(self.nodes.chains)),
            "iterations": self.iterations,
            "chains_at_last_iteration": int(sizes[-1]),
            "responses": int(sizes[1:].sum()),
            "nodes_by_iteration": sizes.tolist(),
            "memory_participants": self.data.participants,
        }

    def notes(self) -> Iterator[str]:
        """What a reader must know of these data before quoting a number."""
        nodes, counts = self.nodes, self.counts()
        if self.matching:
            yield "These are matching-control chains: they show the controls' bias, not memory's."
        if not self.seeds_are_spread:
            yield (
                f"The seeds lie in only one part of {self.space.title}, so responses gather there "
                "with or without a bias, and convergence cannot be shown."
            )
        elif verdict := _VERDICTS.get(self.convergence.verdict):
            yield f"{verdict}. Responses are pooled from iteration {self.convergence.pooled_from}."
        if counts["chains_at_last_iteration"] != counts["chains"]:
            yield (
                f"Chains are unfinished: iteration {self.iterations} is reached by "
                f"{nodes.sizes[-1]} of {counts['chains']}. Iterations are weighted by their "
                "responses."
            )
        if thin := int((nodes.sizes < MIN_CHAINS).sum()):
            yield f"Iterations with under {MIN_CHAINS} responses: {thin}. They are mostly noise."
        ends = np.zeros(nodes.chains.max() + 1, int)
        np.maximum.at(ends, nodes.chains, nodes.iterations + 1)
        if holes := ends.sum() - len(nodes.chains):
            yield f"Nodes missing from within chains, as after an exclusion: {holes}."
        if nodes.separate_people is not None and nodes.units.max() + 1 < len(nodes.index):
            yield "Each chain stays within one person, so intervals and tests are over people."


@dataclass(frozen=True)
class Names:
    data: NamingData
    space: Space
    lexicon_size: int  # the words used for any object
    lattice: Floats
    on_lattice: Floats  # (lattice, words)
    viewspace: Floats  # (lattice, lattice)

    @property
    def lattice_nameability(self) -> Floats:
        return nameability(self.on_lattice, self.lexicon_size)

    def smoothed(self, variance: float) -> "Names":
        """Return the same names, averaged onto the lattice with another variance."""
        on_lattice = _on_lattice(self.data, self.space, self.lattice, variance)
        return replace(self, on_lattice=on_lattice, viewspace=models.viewspace(on_lattice))

    def counts(self) -> dict[str, object]:
        names = self.data.counts.sum(axis=1).astype(int)
        return {
            "named_views": len(names),
            "names": int(names.sum()),
            "fewest_names_a_view": int(names.min()),
            "most_names_a_view": int(names.max()),
            "words_used": len(self.data.words),
            "naming_participants": self.data.participants,
        }

    def notes(self) -> Iterator[str]:
        names = self.data.counts.sum(axis=1)
        if names.min() != names.max():
            yield (
                f"Naming is uneven: the {len(names)} named views have from {names.min():.0f} to "
                f"{names.max():.0f} names each. A view with fewer seems more nameable."
            )
        for word in sorted({"NA", "NaN", "#N/A", "?", "*"}.intersection(self.data.words)):
            yield f"{word} was taken as a word. If it marks missing answers, remove those rows."


class _FromSomeone(Protocol):
    @property
    def provenance(self) -> frozenset[str]: ...


def provenance_of(tables: Sequence[_FromSomeone | None], steps: _FromSomeone | None) -> list[str]:
    """Say who gave an object's data. Steps that do not say are from whoever the tables are."""
    kinds = {kind for table in tables if table for kind in table.provenance}
    if steps:
        kinds |= steps.provenance - {UNSTATED} if kinds else steps.provenance
    return sorted(kinds)


def random_for(seed: int, *names: str) -> np.random.Generator:
    """Seeded by name, so that one object's result is the same whatever else is computed."""
    return np.random.default_rng([seed, *(zlib.crc32(name.encode()) for name in names)])


def model_for(data: DataSet, model: ViewModel | None = None) -> ViewModel:
    """Return the model in the data's own space, or the default one for that space."""
    on_a_circle = isinstance(data.space, Circle)
    if model is None:
        model = CircleModel() if on_a_circle else ViewModel()
    if on_a_circle != isinstance(model.space, Circle):
        held, remedy = ("angles", "CircleModel") if on_a_circle else ("3D views", "ViewModel")
        raise InputError(
            f"{data.folder} holds {held}, which cannot be fitted on {model.space.title}; leave "
            f"out --space, or in Python give a {remedy}"
        )
    return replace(model, space=data.space) if on_a_circle else model


def build_model(data: DataSet, *, space: str | None = None, **settings: Any) -> ViewModel:
    """Make the model that suits a data set.

    Parameters
    ----------
    data : DataSet
    space : {"sphere", "so3", "circle"}, optional
        By default the sphere for 3D views, and the circle for angles.
    **settings
        Fields of `ViewModel`. One that is None keeps the default of the space. A
        ``naming_variance`` is also the only one that the theories try.

    Returns
    -------
    ViewModel
    """
    kinds = {kind.space.name: kind for kind in (ViewModel, SO3Model, CircleModel)}
    model = model_for(data, kinds[choose(space, kinds, "space")]() if space else None)
    given = {name: value for name, value in settings.items() if value is not None}
    if "naming_variance" in given:
        given.setdefault("naming_variances", (given["naming_variance"],))
    return replace(model, **given)


def widest_gap(space: Space, points: Floats) -> float:
    """Return the greatest distance from any place in the space to the nearest of these points."""
    places = space.lattice(500)
    return float(space.distance(places, points[space.snap(places, points)]).max())


def gather_chains(data: DataSet, name: str, model: ViewModel) -> Chains:
    """Build an object's memory KDEs, or say why its data are too thin."""
    if name not in data.memory:
        raise InputError(data.lacks("memory", name))
    memory, space = data.memory[name], model.space
    _check_chains(name, memory.nodes)
    lattice, fine = space.lattice(model.lattice_points), space.lattice(model.fine_points)
    cells = space.snap(space.locate(memory.views), fine)
    found = convergence(memory.nodes, cells, fine, model.kde_variance, space=space)
    seeds = space.locate(memory.views[memory.nodes.iterations == 0])
    # Leaving a few seeds is then most of the whole change, and would hide any later drift.
    seeds_are_spread = widest_gap(space, seeds) <= _MAX_SEED_GAP
    if found.verdict == "converged" and not seeds_are_spread:
        found = replace(found, verdict="undecided", converged_at=None)
    counts = count_cells(cells, memory.nodes.iterations, len(fine))
    comparison = models.Comparison(
        counts, lattice, fine, model.kde_variance, found.pooled_from, space=space
    )
    matching = data.group(name).matching
    return Chains(memory, space, fine, cells, found, comparison, seeds_are_spread, matching)


def gather_names(data: DataSet, name: str, model: ViewModel) -> Names:
    """Build an object's viewspace, or say why its data are too thin."""
    if name not in data.naming:
        raise InputError(data.lacks("naming", name))
    naming, space = data.naming[name], model.space
    lattice, points = space.lattice(model.lattice_points), space.locate(naming.views)
    if len(points) < MIN_NAMED_VIEWS:
        raise InputError(
            f"{name} has too little naming data: {len(points)} named view(s), where "
            f"{MIN_NAMED_VIEWS} are needed"
        )
    if (gap := widest_gap(space, points)) > MAX_GAP:
        raise InputError(
            f"the named views of {name} do not cover {space.title}: one place is "
            f"{space.degrees(gap):.0f}° from any, where {space.degrees(MAX_GAP):.0f}° is allowed"
        )
    on_lattice = _on_lattice(naming, space, lattice, model.naming_variance)
    viewspace = models.viewspace(on_lattice)
    if viewspace.max() < 1e-9:
        raise InputError(f"all views of {name} have the same words, so there is no viewspace")
    return Names(naming, space, len(_lexicon(data, name)), lattice, on_lattice, viewspace)


def _lexicon(data: DataSet, name: str) -> set[str]:
    """Return the words used for any object, but not those of another data set or condition."""
    own, own_key = data.origin(name)
    group = own.group(own_key)
    # Where this object's names are divided, its other conditions may be other languages.
    foreign = {
        other.condition
        for key, other in own.groups.items()
        if other.object == group.object and own.naming.get(key) is not own.naming[own_key]
    }
    tables = [rows for key, rows in own.naming.items() if own.group(key).condition not in foreign]
    return {word for rows in tables for word in rows.words}


def _on_lattice(naming: NamingData, space: Space, lattice: Floats, variance: float) -> Floats:
    points = space.locate(naming.views)
    return models.lattice_naming(naming.counts, points, lattice, variance, space=space)


def _check_chains(name: str, nodes: Nodes) -> None:
    if not nodes.sizes[0]:
        raise InputError(
            f"{name} has no iteration 0 in memory.csv. Iteration 0 is each chain's seed: add the "
            "seeds, or subtract 1 if they are numbered 1"
        )
    if not nodes.sizes.all():
        raise InputError(
            f"{name} has no iteration {nodes.sizes.argmin()} in memory.csv, but later ones"
        )
    started = len(np.unique(nodes.chains[nodes.iterations > 0]))
    if started < MIN_CHAINS:
        raise InputError(
            f"{name} has too little memory data: {started} chain(s) with a response, where "
            f"{MIN_CHAINS} are needed"
        )
