"""One object's data, checked and placed on a model's lattices."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import models
from experiments.dataset import DataSet, MemoryData, NamingData
from models import InputError, ViewModel
from models.arrays import Floats, Ints
from models.convergence import Convergence, convergence
from models.nameability import nameability
from models.resampling import Nodes
from models.spaces import SPACES, count_cells

MIN_CHAINS = 10
MIN_NAMED_VIEWS = 24
MAX_NAMING_GAP_DEG = 60
MAX_SAMPLES = 10_000

_VERDICTS = {
    "unchanged": "The chains show no change from their seeds",
    "drifting": "The chains are still drifting at their end",
    "undecided": "The chains are too few or too short to show that they have converged",
}


@dataclass(frozen=True)
class Chains:
    data: MemoryData
    fine_lattice: Floats
    cells: Ints  # each node's point of that lattice
    convergence: Convergence
    comparison: models.Comparison

    @property
    def nodes(self) -> Nodes:
        return self.data.nodes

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
        if "matching" in self.data.conditions:
            yield "These are matching-control chains: they show the controls' bias, not memory's."
        if verdict := _VERDICTS.get(self.convergence.verdict):
            yield (
                f"{verdict}, so what is pooled from iteration {self.convergence.pooled_from} on "
                "may not be the prior."
            )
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
        if not self.data.participants:
            yield (
                "memory.csv names no participants. If each answered in many chains, tests of "
                "convergence will find too much change."
            )


@dataclass(frozen=True)
class Names:
    data: NamingData
    lexicon_size: int  # the words used for any object
    lattice: Floats
    on_lattice: Floats  # (lattice, words)
    viewspace: Floats  # (lattice, lattice)

    @property
    def lattice_nameability(self) -> Floats:
        return nameability(self.on_lattice, self.lexicon_size)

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


def random_for(seed: int, *names: str) -> np.random.Generator:
    """Seeded by name, so that one object's result is the same whatever else is computed."""
    return np.random.default_rng([seed, *(zlib.crc32(name.encode()) for name in names)])


def gather_chains(data: DataSet, name: str, model: ViewModel) -> Chains:
    """Build an object's memory KDEs, or say why its data are too thin."""
    if name not in data.memory:
        raise InputError(data.lacks("memory", name))
    memory, space = data.memory[name], SPACES[model.space]
    _check_chains(name, memory.nodes)
    lattice, fine = space.lattice(model.lattice_points), space.lattice(model.fine_points)
    cells = space.snap(space.locate(memory.views), fine)
    found = convergence(memory.nodes, cells, fine, model.kde_variance)
    counts = count_cells(cells, memory.nodes.iterations, len(fine))
    comparison = models.Comparison(counts, lattice, fine, model.kde_variance, found.pooled_from)
    return Chains(memory, fine, cells, found, comparison)


def gather_names(data: DataSet, name: str, model: ViewModel) -> Names:
    """Build an object's viewspace, or say why its data are too thin."""
    if name not in data.naming:
        raise InputError(data.lacks("naming", name))
    naming, space = data.naming[name], SPACES[model.space]
    lattice, points = space.lattice(model.lattice_points), space.locate(naming.views)
    if len(points) < MIN_NAMED_VIEWS:
        raise InputError(
            f"{name} has too little naming data: {len(points)} named view(s), where "
            f"{MIN_NAMED_VIEWS} are needed"
        )
    if (
        gap := space.angles_deg(lattice, points[space.snap(lattice, points)]).max()
    ) > MAX_NAMING_GAP_DEG:
        raise InputError(
            f"the named views of {name} do not cover {space.NAME}: one place is {gap:.0f}° from "
            f"any, where {MAX_NAMING_GAP_DEG}° is allowed"
        )
    on_lattice = models.lattice_naming(naming.counts, points, lattice, model.naming_variance)
    viewspace = models.viewspace(on_lattice)
    if viewspace.max() < 1e-9:
        raise InputError(f"all views of {name} have the same words, so there is no viewspace")
    lexicon = {word for each in data.naming.values() for word in each.words}
    return Names(naming, len(lexicon), lattice, on_lattice, viewspace)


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
