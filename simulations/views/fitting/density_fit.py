"""The paper's fit: the view model's densities against those of the chains, by Pearson's r."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viewchain import models
from viewchain.models import SO3, ViewModel
from viewchain.models.arrays import Floats, normalize
from viewchain.models.resampling import Estimate, p_value
from viewchain.simulations.views.evidence import random_for
from viewchain.simulations.views.fitting.grid import (
    Evidence,
    check_size,
    rotation_null,
    search_grids,
)
from viewchain.simulations.views.fitting.roll import Rolls, predict_rolls
from viewchain.simulations.workers import Workers

_JACKKNIFE_GROUPS = 40
_ONE_WORD_BITS = 0.001


@dataclass(frozen=True)
class DensityFit:
    """One object's best cell of the grid, and how well it does."""

    evidence: Evidence
    model: ViewModel
    seed: int
    surface: Floats  # r, with the axes (β, σ_p, σ_s)
    complexity: Floats  # (β, σ_p), like the next
    accuracy: Floats
    cell: tuple[int, int, int]  # the best one at the shared σ_s, which the beliefs belong to
    beliefs: Floats
    encoders: dict[float, list[Floats]]  # by σ_p, one for each β
    one_word_r: float  # the best that a single word reaches, at any σ_p and σ_s
    null: Floats  # the best r over the whole grid, for each random rotation of the memory data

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

    @cached_property
    def r_estimate(self) -> Estimate:
        """r with its interval, by leaving out each of some groups of chains, or of people."""
        chains = self.evidence.chains
        groups = chains.nodes.units[chains.nodes.chains] % _JACKKNIFE_GROUPS
        groups = np.unique(groups, return_inverse=True)[1]
        count = groups.max() + 1
        left_out = np.zeros((count, *chains.comparison.memory_kde.shape), np.float32)
        np.add.at(left_out, (groups, chains.nodes.iterations, chains.cells), 1)
        r = chains.comparison.r_without(self.evidence.patterns(self.beliefs), left_out)
        return Estimate.normal(self.r, r.std() * np.sqrt(count - 1), units=count).within(-1, 1)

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
        """None unless both the model and the data have roll."""
        if self.model.space != SO3 or not self.evidence.chains.has_roll:
            return None
        evidence, rng = self.evidence, random_for(self.seed, self.evidence.name, "modes")
        variance = self.model.naming_variance
        return predict_rolls(evidence.chains, evidence.names, self.model_kde, variance, rng)

    @property
    def encoder(self) -> Floats:
        return normalize(self.encoders[self.parameters["sigma_p"]][self.cell[0]].astype(float))

    @property
    def meanings(self) -> Floats:
        return models.view_meanings(self.evidence.names.viewspace, self.parameters["sigma_p"])

    @property
    def reconstructions(self) -> Floats:
        return models.reconstructions(self.evidence.source, self.meanings, self.encoder)

    def notes(self) -> Iterator[str]:
        """What a reader must know of the model before quoting the numbers."""
        if self.model.ib_steps is not None:
            yield f"The encoders are not IB optima: they had --ib-steps {self.model.ib_steps}."
        if self.model.sampled_percepts:
            yield "Percepts were sampled, once a chain, so r varies a little with --seed."
        if self.one_word:
            yield (
                "The paper's fit has a single word, which is where IB ends at any β ≤ 1. Its "
                "chains only climb the average meaning, so it is no evidence for categories."
            )
        if self.amplitude < 0.5:
            yield (
                f"In the paper's fit, the model's bias is only {self.amplitude:.0%} as strong as "
                "the data's. r measures where a bias lies, not its strength."
            )
        for name in self.on_edge:
            if not (name == "beta" and self.one_word):
                yield (
                    f"In the paper's fit, the best {name} ({self.parameters[name]:g}) is on the "
                    "edge of its grid, so a better one may lie beyond. Give another grid with a "
                    f"--{name.replace('_', '-')} for each value."
                )


def fit_densities(
    objects: Sequence[Evidence], model: ViewModel, *, permutations: int, seed: int, workers: Workers
) -> dict[str, DensityFit]:
    """Fit β and σ_p to each object, and one σ_s to all: the one with the highest mean r."""
    if not objects:
        return {}
    iterations = max(each.chains.iterations for each in objects)
    check_size(model, len(objects), iterations)
    grids = search_grids(objects, model, workers, iterations, seed)
    shared = int(np.sum([grid.r.max(axis=(0, 1)) for grid in grids], axis=0).argmax())
    one_word_model = replace(model, betas=(1,), ib_steps=None)

    fits = {}
    for evidence, grid in zip(objects, grids, strict=True):
        at_shared = grid.r[:, :, shared]
        beta, sigma_p = map(int, np.unravel_index(at_shared.argmax(), at_shared.shape))
        turns = model.space.random_turns(random_for(seed, evidence.name), permutations)
        (one_word,) = search_grids([evidence], one_word_model, Workers(1))
        fits[evidence.name] = DensityFit(
            evidence=evidence,
            model=model,
            seed=seed,
            surface=grid.r,
            complexity=grid.complexity,
            accuracy=grid.accuracy,
            cell=(beta, sigma_p, shared),
            encoders=dict(zip(model.sigma_ps, grid.encoders, strict=True)),
            beliefs=grid.beliefs[beta, sigma_p, shared, : evidence.chains.iterations + 1].astype(
                float
            ),
            one_word_r=float(one_word.r.max()),
            null=rotation_null(evidence, grid, turns, workers),
        )
    return fits
