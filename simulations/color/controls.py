"""Hypothetical systems, to show that not every reasonable one is efficient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewchain.experiments.stimuli.chips import HUES, Chips
from viewchain.models.arrays import Floats
from viewchain.models.efficiency import Frontier
from viewchain.models.naming_systems import complexity_accuracy, random_gaussian_system

STEPS = np.arange(1 - HUES // 2, HUES // 2 + 1)
GAUSSIAN_WORDS = range(3, 21)


@dataclass(frozen=True)
class Rotations:
    """Each language at each of `STEPS`."""

    places: Floats  # (languages, steps, 2): complexity and accuracy
    losses: Floats  # (languages, steps): ε, less that of the language itself

    @property
    def best_steps(self) -> np.ndarray:
        return STEPS[self.losses.argmin(axis=1)]

    @property
    def share_best(self) -> float:
        """Of languages that are more efficient than all of their rotations."""
        return float((self.losses[:, STEPS != 0] > 0).all(axis=1).mean())


def rotate_hues(frontier: Frontier, chips: Chips, encoders: Sequence[Floats]) -> Rotations:
    turns = [chips.hue_rotation(step) for step in STEPS.tolist()]
    places = np.array(
        [
            [complexity_accuracy(frontier.source, frontier.meanings, q[turn]) for turn in turns]
            for q in encoders
        ]
    )
    losses = np.array([[frontier.epsilon(*place) for place in language] for language in places])
    return Rotations(places, losses - losses[:, STEPS == 0])


def gaussian_systems(points: Floats, variance: float, each: int, seed: int) -> list[Floats]:
    """So many for each number of words."""
    rng = np.random.default_rng(seed)
    return [
        random_gaussian_system(points, words, variance, rng)
        for words in GAUSSIAN_WORDS
        for _ in range(each)
    ]


def gaussian_means(frontier: Frontier, systems: Sequence[Floats]) -> dict[str, float]:
    scores = [frontier.ib(each) for each in systems]
    means: dict[str, float] = {}
    for measure in ("epsilon", "gnid", "nid") if scores else ():
        values = [getattr(score, measure) for score in scores]
        means |= {measure: float(np.mean(values)), f"{measure}_sd": float(np.std(values))}
    return means
