"""IB beside its rivals: each through the same chain model, and scored on held-out chains."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import models
from models import ViewModel, rivals
from models.arrays import Floats
from models.held_out import Halves, Scores
from models.resampling import interval
from models.rotations import axis_views
from simulations.views.fitting.grid import Evidence, Grid

# From the simplest to the most flexible, which is the order in which ties are broken.
THEORIES = {
    "no_bias": "No bias",
    "one_word": "One word",
    "nameability": "Nameability",
    "axes": "The object's axes",
    "frequency": "Canonical frequency",
    "ib": "IB",
    "other_naming": "Another object's IB",
}
MOST_OTHERS = 7
# A smaller lead can come from the coarseness of a grid, or from IB's local optima.
_CLEAR = 0.02

Axes = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Theory:
    axes: Axes  # its parameters' grids
    best: int  # the cell that fits all the chains best
    scores: Scores

    @property
    def held_out_r(self) -> float:
        return float(self.scores.held_out.mean())

    def parameters(self) -> dict[str, dict[str, Any]]:
        """Each one's best value and, if it is a number, its interval."""
        shape = [len(values) for values in self.axes.values()] or [1]
        best, resampled = (np.unravel_index(at, shape) for at in (self.best, self.scores.cells))
        numbers = {}
        for (name, values), at, chosen in zip(self.axes.items(), best, resampled, strict=False):
            numbers[name] = {"value": values[int(at)]}
            if name != "object":
                numbers[name]["interval"] = interval(np.take(values, chosen))
                ends = [end for end in (values[0], values[-1]) if end and len(values) > 1]
                numbers[name]["on_edge"] = values[int(at)] in ends
        return numbers


@dataclass(frozen=True)
class Contest:
    theories: dict[str, Theory]
    ceiling: Floats  # in each split
    left_out: dict[str, str]

    def lead(self, first: str, second: str) -> Floats:
        """In held-out r, in each split."""
        return self.theories[first].scores.held_out - self.theories[second].scores.held_out

    @property
    def best(self) -> str:
        return max(self.theories, key=lambda name: self.theories[name].held_out_r)

    @property
    def tied(self) -> list[str]:
        """The best, and those that it does not clearly beat; simplest first."""
        leads = {name: self.lead(self.best, name) for name in self.theories}
        return [n for n, lead in leads.items() if interval(lead)[0] <= 0 or lead.mean() < _CLEAR]

    def numbers(self) -> dict[str, Any]:
        def estimate(samples: Floats) -> dict[str, Any]:
            return {"value": float(samples.mean()), "interval": interval(samples)}

        return {
            "winner": self.tied[0],
            "best": self.best,
            "tied": self.tied,
            "noise_ceiling": estimate(self.ceiling),
            "models": {
                name: {
                    "held_out_r": estimate(theory.scores.held_out),
                    "minus": {o: estimate(self.lead(name, o)) for o in self.theories if o != name},
                    "parameters": theory.parameters(),
                }
                for name, theory in self.theories.items()
            },
            "left_out": self.left_out,
        }


def compare_theories(
    evidence: Evidence,
    model: ViewModel,
    halves: Halves,
    ib: Floats,
    one_word: Grid,
    others: Mapping[str, Grid],
) -> Contest:
    """``ib`` is `Halves.products` of the object's own grid; ``others`` are other objects' grids."""
    lattice, sigma_ss = evidence.names.lattice, {"sigma_s": model.sigma_ss}
    percepts = [models.kernel(lattice, lattice, sigma_s) for sigma_s in model.sigma_ss]

    def products(beliefs: Iterable[Floats]) -> Floats:
        return np.hstack([halves.products(evidence.patterns(each)) for each in beliefs])

    def prior(appeal: Floats, **axes: Sequence[float]) -> tuple[Axes, Floats]:
        appeal, axes["plateau"] = rivals.flatten_tops(appeal, rivals.PLATEAUS), rivals.PLATEAUS
        priors = rivals.priors(appeal, rivals.STRENGTHS).reshape(-1, len(lattice))
        beliefs = [models.simulate_chains(percepts, p, evidence.chains.iterations) for p in priors]
        return {**axes, "strength": rivals.STRENGTHS, **sigma_ss}, products(
            [np.array(beliefs, np.float32)]
        )

    def landmarks(views: Floats) -> tuple[Axes, Floats]:
        return prior(rivals.landmark_appeal(views, lattice, rivals.WIDTHS), width=rivals.WIDTHS)

    def candidates() -> Iterator[tuple[str, tuple[Axes, Floats]]]:
        # Unbiased chains stay uniform, and a constant correlates with nothing.
        yield "no_bias", ({}, np.zeros_like(ib[:, :1]))
        yield "one_word", ({"sigma_p": model.sigma_ps, **sigma_ss}, products([one_word.beliefs]))
        yield "nameability", prior(evidence.names.lattice_nameability)
        yield "axes", landmarks(axis_views())
        if evidence.canonical:
            yield "frequency", landmarks(evidence.canonical.views)
        yield "ib", (model.axes, ib)
        if others:
            beliefs = (other.beliefs for other in others.values())
            yield "other_naming", ({"object": list(others), **model.axes}, products(beliefs))

    theories = {
        name: Theory(axes, int(table.sum(axis=0).argmax()), halves.score(table))
        for name, (axes, table) in candidates()
    }
    reasons = {
        "frequency": f"{evidence.name} has no rows in canonical.csv",
        "other_naming": "no other object was fitted with it",
    }
    return Contest(
        theories, halves.ceiling, {k: v for k, v in reasons.items() if k not in theories}
    )
