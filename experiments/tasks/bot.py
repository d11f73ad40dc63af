"""A simulated participant's traits. Each task says how they show in its answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from viewchain.models.arrays import Floats, normalize


@dataclass(frozen=True)
class Bot:
    """One simulated participant, whose traits stay the same from trial to trial."""

    rng: np.random.Generator
    pull: float  # the share of the way to a landmark by which a memory drifts; about 0.3
    noise_deg: float  # the SD of memory noise about each axis; about 9
    lapse_rate: float  # the chance of a blind guess
    tastes: dict[str, float]  # a liking for each word, drawn when the word is first met

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        return cls(
            rng,
            pull=0.3 * rng.lognormal(0, 0.25),
            noise_deg=9 * rng.lognormal(0, 0.2),
            lapse_rate=rng.beta(2, 48),
            tastes={},
        )

    def lapses(self) -> bool:
        """Return whether it guesses blindly this time."""
        return self.rng.random() < self.lapse_rate

    def choose(self, odds: Floats) -> int:
        """Return an index, drawn with these odds."""
        return int(np.searchsorted(np.cumsum(normalize(odds))[:-1], self.rng.random()))

    def timing(self, median_ms: float) -> dict[str, int | str]:
        """Return what every response says of how it was given."""
        return {"response_ms": round(median_ms * self.rng.lognormal(0, 0.4)), "input": "simulated"}
