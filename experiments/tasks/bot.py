"""How simulated participants remember, name and choose views, and learn words.

Bots know only geometry. Memory is pulled toward the object's six faces, upright or upside down,
and words follow the same faces. Nothing here comes from the model that is fitted to their data.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize, unit
from viewchain.models.rotations import FACES, azimuth_elevation, matrices, random_views, views_at

_FACE_POINTS = np.array(list(FACES.values()))
# How strongly each face attracts, in the order of FACES. Were they equal, the bias would look the
# same after any of a cube's 24 turns, which no real object's does.
_SALIENCE = np.array([1.0, 0.55, 1.6, 1.6, 0.8, 0.35])
_LANDMARKS = views_at(*azimuth_elevation(_FACE_POINTS), [[0], [180]]).reshape(-1, 4)
_LANDMARK_SALIENCE = np.concatenate([_SALIENCE, 0.6 * _SALIENCE])

# Words for the same face, with how readily each is used.
_FACE_WORDS = {
    "front": {"front": 1.0, "facing toward": 0.4},
    "back": {"back": 1.0, "facing away": 0.4},
    "left": {"left": 0.8, "side": 0.4, "profile": 0.2},
    "right": {"right": 0.8, "side": 0.4, "profile": 0.2},
    "top": {"top": 0.8, "above": 0.3, "overhead": 0.3},
    "bottom": {"bottom": 0.8, "below": 0.3, "underside": 0.3},
}
_OBLIQUE_WORDS = ("tilted", "angled", "diagonal", "corner", "three-quarter")
_ROLL_WORDS = ("upright", "upside down", "sideways")


@dataclass(frozen=True)
class Bot:
    """One simulated participant, whose traits stay the same from trial to trial."""

    rng: np.random.Generator
    pull: float  # the share of the way to a landmark by which a memory drifts
    noise_deg: float  # the SD of memory noise about each axis
    lapse_rate: float  # the chance of a blind guess
    tastes: dict[str, float]  # a liking for each word, drawn when the word is first met

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Bot":
        return cls(
            rng,
            pull=0.3 * rng.lognormal(0, 0.25),
            noise_deg=9 * rng.lognormal(0, 0.2),
            lapse_rate=rng.beta(2, 48),
            tastes={},
        )

    def remember(self, view: Floats) -> Floats:
        """The view that the bot reproduces."""
        if self.rng.random() < self.lapse_rate:
            return random_views(self.rng, 1)[0]
        closeness = _LANDMARKS @ view
        nearest = self._choose(_LANDMARK_SALIENCE * np.exp(20 * np.abs(closeness)))
        landmark = _LANDMARKS[nearest] * np.sign(closeness[nearest])
        # A step of length x along the unit sphere of quaternions is a turn by 2x.
        noise = self.rng.normal(0, np.radians(self.noise_deg) / 2, 4)
        return unit(view + self.pull * (landmark - view) + noise)

    def name(self, view: Floats, words: Sequence[str]) -> str:
        """The word that the bot picks. A word that it does not know is picked only rarely."""
        if self.rng.random() < self.lapse_rate:
            return words[self._choose(np.ones(len(words)))]
        aptness = _aptness(view)
        for word in words:
            if word not in self.tastes:
                self.tastes[word] = self.rng.lognormal(0, 0.5)
        odds = [aptness.get(word.casefold(), 0.001) * self.tastes[word] for word in words]
        return words[self._choose(np.array(odds))]

    def typical_view(self) -> Floats:
        """Upright and from a little above: mostly at three quarters, sometimes from the side."""
        azimuth = self.rng.choice([-90, -45, 0, 45, 90], p=[0.12, 0.33, 0.1, 0.33, 0.12])
        return views_at(*self.rng.normal([azimuth, 15, 0], [12, 8, 4]))

    def list_words(self, least: int) -> list[str]:
        """Some of the words that it knows, carelessly typed, and some that nobody else gives."""
        known = [*{word: 0 for words in _FACE_WORDS.values() for word in words}]
        known += [*_OBLIQUE_WORDS, *_ROLL_WORDS]
        odds = normalize(self.rng.lognormal(0, 1, len(known)) / np.arange(4, len(known) + 4))
        words = self.rng.choice(known, self.rng.integers(4, 10), replace=False, p=odds).tolist()
        habits: list[Callable[[str], str]] = [
            str,
            str.capitalize,
            lambda word: word.replace(" ", "-"),
        ]
        words = list(map(habits[self._choose(np.array([4.0, 1, 1]))], words))
        rare = self.rng.choice(list(ascii_lowercase), (max(least - len(words), 1), 7))
        return words + ["".join(letters) for letters in rare]

    def generalise(self, features: Floats, examples: Ints, terms: int) -> list[int]:
        """A word for each item, mostly that of like examples. Those are rows of item and word."""
        distances = np.linalg.norm(features[:, None] - features[examples[:, 0]], axis=2)
        likeness = (
            normalize(np.exp(-distances * 120 / self.noise_deg)) @ np.eye(terms)[examples[:, 1]]
        )
        return [self._choose(odds) for odds in normalize(likeness**3) + self.lapse_rate / terms / 2]

    def timing(self, median_ms: float) -> dict[str, int | str]:
        """What every response says of how it was given."""
        return {"response_ms": round(median_ms * self.rng.lognormal(0, 0.4)), "input": "simulated"}

    def _choose(self, odds: Floats) -> int:
        return int(np.searchsorted(np.cumsum(normalize(odds))[:-1], self.rng.random()))


def _aptness(view: Floats) -> dict[str, float]:
    """How well each word that bots know suits the view."""
    rotation = matrices(view)
    facing = _SALIENCE * np.exp(8 * (_FACE_POINTS @ rotation[2] - 1))
    aptness = dict.fromkeys(_OBLIQUE_WORDS, 0.02)
    for face, strength in zip(FACES, facing.tolist(), strict=True):
        for word, readiness in _FACE_WORDS[face].items():
            aptness[word] = aptness.get(word, 0) + readiness * strength
    across, up, _ = rotation[:, 1].tolist()  # the object's up axis, on screen
    aptness["upright"] = 0.1 * max(up, 0) ** 8
    aptness["upside down"] = 0.3 * max(-up, 0) ** 8
    aptness["sideways"] = 0.1 * across**8
    return aptness
