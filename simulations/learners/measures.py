"""How efficient a learner's systems are, and how like people's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from viewchain.experiments.dataset.learning import LearningData
from viewchain.models import gnid
from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.iterated_learning import counts_of, encoder_of
from viewchain.models.naming_systems import nids
from viewchain.models.resampling import mean_interval
from viewchain.simulations.color.controls import STEPS, rotate_hues
from viewchain.simulations.learners.domains import Domain

MEASURES = {
    "complexity": "Complexity, bits",
    "accuracy": "Accuracy, bits",
    "epsilon": "Efficiency loss ε, bits",
    "ib_alignment": "IB alignment",
    "wcs_alignment": "WCS alignment",
    "english_alignment": "English alignment",
    "words": "Words in use",
    "stability": "Alignment to the one before",
}
SCORES = (*list(MEASURES)[:-1], "beta", "english_gnid", "closest_language", "unanswered")

Row = dict[str, Any]


def score(domain: Domain, counts: Floats) -> Row:
    """Those of `SCORES` that the domain allows, for counts of shape (items, words)."""
    frontier, modes = domain.frontier, _modes(counts)
    encoder = encoder_of(counts, frontier.source)
    fit = frontier.ib(encoder)
    row: Row = {
        "complexity": fit.complexity,
        "accuracy": fit.accuracy,
        "epsilon": max(fit.epsilon, 0),
        "beta": fit.beta,
        "ib_alignment": float(_alignments(domain, modes, fit.optimum.argmax(axis=1)[None])[0]),
        "words": int(counts.any(axis=0).sum()),
        "unanswered": int((modes < 0).sum()),
    }
    if domain.english:
        row["english_gnid"] = gnid(frontier.source, encoder, normalize(domain.english.counts))
    if domain.languages and row["words"] > 1:
        closest = _alignments(domain, modes, domain.language_modes).argmax()
        row["closest_language"] = domain.languages[int(closest)].name
    return row | _human_alignments(domain, modes)


@dataclass(frozen=True)
class ChainScores:
    """One learner's chains, measured."""

    learner: str
    data: LearningData
    generations: list[Row]
    # By measure: what each hue rotation adds, for each last system. Shape (chains, steps).
    rotations: dict[str, Floats]

    @classmethod
    def of(cls, learner: str, data: LearningData, domain: Domain) -> "ChainScores":
        about = {"learner": learner, "provenance": "; ".join(sorted(data.provenance))}
        rows = []
        for chain in data.chains:
            for number, each in chain.generations.items():
                row = {"chain": chain.name, "generation": number, "terms": chain.terms}
                if before := chain.generations.get(number - 1):
                    both = np.where(before.system < 0, -1, each.system)
                    row["stability"] = float(_alignments(domain, both, before.system[None])[0])
                rows.append(row | score(domain, counts_of(each.system)) | about)
        last = [
            chain.generations[max(chain.generations)].system
            for chain in data.chains
            if max(chain.generations)
        ]
        # One word is the same at every rotation.
        return cls(learner, data, rows, _rotations(domain, [s for s in last if np.ptp(s[s >= 0])]))

    @property
    def first_generations(self) -> list[Row]:
        """Of every chain."""
        return list({row["chain"]: row for row in reversed(self.generations)}.values())

    @property
    def last_generations(self) -> list[Row]:
        """Of the chains that have gone beyond their start."""
        last = {row["chain"]: row for row in self.generations}
        return [row for row in last.values() if row["generation"]]

    @property
    def conditions(self) -> list[int]:
        """The numbers of terms, if there are several."""
        terms = sorted({chain.terms for chain in self.data.chains})
        return terms if len(terms) > 1 else []

    def ends(self, terms: int | None = None) -> dict[str, dict[str, Row]]:
        """The means of the chains' first generations, and of their last."""
        return {
            end: summarise([row for row in rows if terms in (None, row["terms"])])
            for end, rows in (("first", self.first_generations), ("last", self.last_generations))
        }

    def means(self) -> Iterator[Row]:
        """Over chains, by generation: for all of them, and for each number of terms."""
        groups = defaultdict(list)
        several = bool(self.conditions)
        for row in sorted(self.generations, key=lambda row: row["generation"]):
            for terms in ("all", *[row["terms"]] * several):
                groups[terms, row["generation"]].append(row)
        for (terms, generation), rows in groups.items():
            for measure, mean in summarise(rows).items():
                place = {"terms": terms, "generation": generation, "measure": measure}
                yield {
                    "learner": self.learner,
                    **place,
                    **mean,
                    "provenance": rows[0]["provenance"],
                }

    def rotation_summary(self) -> dict[str, Row]:
        """The share of chains that beat all their rotations, and their mean lead over them."""
        summary = {}
        for measure, added in self.rotations.items():
            lead = (added if measure == "epsilon" else -added)[:, STEPS != 0]
            best = float((lead > 1e-9).all(axis=1).mean())
            summary[measure] = {"share_best": best, **_estimate(lead.mean(axis=1))}
        return summary


def summarise(rows: Sequence[Row]) -> dict[str, Row]:
    """Each measure's mean, with its 95% interval."""
    values = {measure: [row[measure] for row in rows if measure in row] for measure in MEASURES}
    return {
        measure: _estimate(np.array(each), 0, 1 if is_alignment(measure) else np.inf)
        for measure, each in values.items()
        if each
    }


def is_alignment(measure: str) -> bool:
    return measure.endswith("alignment") or measure == "stability"


def _estimate(values: Floats, least: float = -np.inf, most: float = np.inf) -> Row:
    mean, half = map(float, mean_interval(values))
    low, high = (
        (max(mean - half, least), min(mean + half, most)) if len(values) > 1 else (None, None)
    )
    return {"mean": mean, "low": low, "high": high, "chains": len(values)}


def _modes(counts: Floats) -> Ints:
    return np.where(counts.any(axis=1), counts.argmax(axis=1), -1)


def _alignments(domain: Domain, modes: Ints, others: Ints) -> Floats:
    """1 − NID, over the items that have an answer."""
    answered = modes >= 0
    source = normalize(domain.frontier.source[answered])
    return 1 - nids(source, modes[answered], others[:, answered])


def _human_alignments(domain: Domain, modes: Ints) -> dict[str, float]:
    others = {"wcs_alignment": domain.language_modes} if domain.languages else {}
    if domain.english:
        others["english_alignment"] = domain.english.counts.argmax(axis=1)[None]
    return {name: float(_alignments(domain, modes, each).mean()) for name, each in others.items()}


def _rotations(domain: Domain, systems: list[Ints]) -> dict[str, Floats]:
    if not (domain.chips and systems):
        return {}
    encoders = [encoder_of(counts_of(system), domain.frontier.source) for system in systems]
    added = {"epsilon": rotate_hues(domain.frontier, domain.chips, encoders).losses}
    turns = [domain.chips.hue_rotation(step) for step in STEPS.tolist()]
    turned = [[_human_alignments(domain, system[turn]) for turn in turns] for system in systems]
    for measure in turned[0][0]:
        values = np.array([[each[measure] for each in system] for system in turned])
        added[measure] = values - values[:, STEPS == 0]
    return added
