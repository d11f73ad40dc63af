"""Theories side by side: what each gains on held-out steps, and which are tied."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.resampling import Estimate, interval
from viewchain.models.steps.data import Steps
from viewchain.models.steps.estimates import (
    FittedParameter,
    Lead,
    estimate_parameters,
    plausible_candidates,
)
from viewchain.models.steps.factors import Setting
from viewchain.models.steps.fitting import FactorFit
from viewchain.models.steps.held_out import Baseline, Candidate, cross_validate

CEILING = "free"
# A smaller lead, in bits a trial, can come from the unevenness of the lattice's cells.
NEGLIGIBLE_LEAD = 0.001


@dataclass(frozen=True)
class CandidateGain:
    """How one candidate of a theory does on all the steps."""

    settings: Mapping[str, Setting]
    gain: float  # bits a trial; not held out
    plausible: bool  # The best candidate does not clearly beat it.


@dataclass(frozen=True)
class Theory:
    """One theory's results."""

    bits_by_unit: Floats  # gained over no bias, on each unit's steps while they were held out
    parameters: dict[str, FittedParameter]
    mean_offsets: Floats | None = None  # the bias that it predicts for each step
    candidates: Sequence[CandidateGain] = ()

    @classmethod
    def of(
        cls, baseline: Baseline, candidates: list[Candidate], rng: np.random.Generator
    ) -> "Theory":
        """Cross-validate a theory's candidates, and describe the best."""
        likelihood = baseline.likelihood
        top = max(candidates, key=lambda candidate: candidate.objective)
        best = FactorFit(likelihood, top.factor, top.values)
        plausible = plausible_candidates(candidates, baseline.whole)
        no_bias = baseline.whole.log_probability.sum()
        gains = [(each.by_unit.sum() - no_bias) / np.log(2) for each in candidates]
        return cls(
            bits_by_unit=baseline.bits_gained(cross_validate(baseline, candidates)),
            parameters=estimate_parameters(best, candidates, plausible, rng),
            mean_offsets=likelihood.mean_offsets(best.prediction),
            candidates=[
                CandidateGain(
                    each.factor.settings, float(gain / len(likelihood.steps)), bool(is_plausible)
                )
                for each, gain, is_plausible in zip(candidates, gains, plausible, strict=True)
            ],
        )


@dataclass(frozen=True)
class Ranking:
    """Which theories do best, given a way to estimate any difference between their gains.

    Attributes
    ----------
    names : sequence of str
        From the simplest, which is no bias, in the order that breaks ties. `CEILING` never wins.
    lead : callable
        Estimates by how many bits a trial the first of two theories beats the second.
    """

    names: Sequence[str]
    lead: Callable[[str, str], Lead]

    @property
    def contenders(self) -> list[str]:
        return [name for name in self.names if name != CEILING]

    def gain(self, name: str) -> Estimate:
        """Estimate a theory's bits a trial over no bias."""
        return self.lead(name, self.names[0]).estimate

    def beats(self, first: str, second: str) -> bool:
        """Return whether the first theory clearly does better than the second."""
        lead = self.lead(first, second)
        return lead.tested_range.low > 0 and lead.value > NEGLIGIBLE_LEAD

    @cached_property
    def best(self) -> str:
        return max(self.contenders, key=lambda name: self.gain(name).value)

    @cached_property
    def tied(self) -> list[str]:
        """The best, and those that it does not clearly beat; simplest first."""
        return [name for name in self.contenders if not self.beats(self.best, name)]

    @property
    def winner(self) -> str:
        return self.tied[0]

    def numbers(self) -> dict[str, Any]:
        models = {
            name: {
                "gain": self.gain(name).numbers(),
                "minus": {
                    other: self.lead(name, other).estimate.numbers()
                    for other in self.names
                    if other != name
                },
            }
            for name in self.names
        }
        return {"winner": self.winner, "best": self.best, "tied": self.tied, "models": models}


@dataclass(frozen=True)
class Contest:
    """The theories of one object."""

    steps: Steps
    theories: dict[str, Theory]  # in the order that breaks ties, with `CEILING` last
    left_out: dict[str, str]  # theories that the data do not allow, and why
    draws: Floats  # how often each unit is drawn in each bootstrap sample

    def lead(self, first: str, second: str) -> Lead:
        """Estimate by how many bits a trial the first theory beats the second."""
        difference = self.theories[first].bits_by_unit - self.theories[second].bits_by_unit
        return Lead.of(difference, self.steps)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(list(self.theories), self.lead)

    @property
    def best(self) -> str:
        return self.ranking.best

    @property
    def tied(self) -> list[str]:
        return self.ranking.tied

    @property
    def winner(self) -> str:
        return self.ranking.winner

    def share_of_ceiling(self, name: str) -> Estimate | None:
        """Estimate a theory's gain over the ceiling's. None if the ceiling's may be nothing."""
        if self.ranking.gain(CEILING).low <= NEGLIGIBLE_LEAD:
            return None
        own, ceiling = (self.theories[each].bits_by_unit for each in (name, CEILING))
        resampled = self.draws @ own / np.maximum(self.draws @ ceiling, 1e-9)
        return Estimate(float(own.sum() / ceiling.sum()), *interval(resampled))

    def numbers(self) -> dict[str, Any]:
        """Return the contest as it stands in ``fit.json``."""
        numbers = self.ranking.numbers()
        for name, theory in self.theories.items():
            share = self.share_of_ceiling(name)
            numbers["models"][name] |= {
                "share_of_ceiling": share and share.numbers(),
                "parameters": {key: each.numbers() for key, each in theory.parameters.items()},
            }
        return numbers | {
            "steps": len(self.steps),
            "held_out": self.steps.unit_kind,
            "units": len(self.steps.unit_sizes),
            "left_out": self.left_out,
        }
