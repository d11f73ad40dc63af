"""One object's data, checked and made ready for fitting."""

from dataclasses import dataclass

import numpy as np

import models
from experiments.dataset import DataSet, MemoryData, NamingData
from experiments.dataset.names import fold
from models import InputError, ViewModel
from models.arrays import Floats

MIN_CHAINS = 10
MIN_NAMED_VIEWS = 24
MAX_NAMING_GAP_DEG = 60


@dataclass(frozen=True)
class Evidence:
    name: str
    memory: MemoryData
    naming: NamingData
    lattice: Floats
    fine_lattice: Floats
    lattice_naming: Floats  # (lattice, words)
    viewspace: Floats  # (lattice, lattice)
    comparison: models.Comparison

    @property
    def iterations(self) -> int:
        return int(self.memory.iterations.max())

    @property
    def provenance(self) -> list[str]:
        return sorted(self.memory.provenance | self.naming.provenance)

    def counts(self) -> dict[str, int | list[int]]:
        names = self.naming.counts.sum(axis=1).astype(int)
        return {
            "chains": len(np.unique(self.memory.chains)),
            "iterations": self.iterations,
            "chains_at_last_iteration": int(self.comparison.responses[-1]),
            "responses": int(self.comparison.responses[1:].sum()),
            "nodes_by_iteration": self.comparison.responses.astype(int).tolist(),
            "named_views": len(names),
            "names": int(names.sum()),
            "fewest_names_a_view": int(names.min()),
            "most_names_a_view": int(names.max()),
            "words_used": len(self.naming.words),
        }


def gather(data: DataSet, name: str, model: ViewModel) -> Evidence:
    """Build an object's viewspace and memory KDEs, or say why its data cannot be fitted."""
    memory = next((rows for key, rows in data.memory.items() if fold(key) == fold(name)), None)
    naming = next((rows for key, rows in data.naming.items() if fold(key) == fold(name)), None)
    if memory is None or naming is None:
        missing = "memory.csv" if memory is None else "naming.csv"
        raise InputError(f"{name} has no rows in {missing}; a fit needs both tasks")
    lattice = models.fibonacci_lattice(model.lattice_points)
    fine = models.fibonacci_lattice(model.fine_points)
    named_at = models.positions(naming.views)
    _check_memory(name, memory)
    _check_naming(name, naming, np.degrees(np.arccos((lattice @ named_at.T).max(axis=1).min())))

    on_lattice = models.lattice_naming(naming.counts, named_at, lattice, model.naming_variance)
    space = models.viewspace(on_lattice)
    if space.max() < 1e-9:
        raise InputError(f"all views of {name} have the same words, so there is no viewspace")
    counts = models.histograms(models.positions(memory.views), memory.iterations, fine)
    comparison = models.Comparison(counts, lattice, fine, model.kde_variance)
    return Evidence(name, memory, naming, lattice, fine, on_lattice, space, comparison)


def _check_memory(name: str, memory: MemoryData) -> None:
    nodes = np.bincount(memory.iterations)
    if not nodes[0]:
        raise InputError(
            f"{name} has no iteration 0 in memory.csv. Iteration 0 is each chain's seed: add the "
            "seeds, or subtract 1 if they are numbered 1"
        )
    if not nodes.all():
        raise InputError(f"{name} has no iteration {nodes.argmin()} in memory.csv, but later ones")
    started = len(np.unique(memory.chains[memory.iterations > 0]))
    if started < MIN_CHAINS:
        raise InputError(
            f"{name} has too little memory data: {started} chain(s) with a response, where a fit "
            f"needs {MIN_CHAINS}"
        )


def _check_naming(name: str, naming: NamingData, widest_gap_deg: float) -> None:
    if len(naming.views) < MIN_NAMED_VIEWS:
        raise InputError(
            f"{name} has too little naming data: {len(naming.views)} named view(s), where a fit "
            f"needs {MIN_NAMED_VIEWS}"
        )
    if widest_gap_deg > MAX_NAMING_GAP_DEG:
        raise InputError(
            f"the named views of {name} do not cover the sphere: one place is "
            f"{widest_gap_deg:.0f}° from any, where a fit allows {MAX_NAMING_GAP_DEG}°"
        )
