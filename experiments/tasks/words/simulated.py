"""How a simulated participant lists words."""

from collections.abc import Callable
from string import ascii_lowercase

import numpy as np

from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.landmarks import FACE_WORDS, OBLIQUE_WORDS, ROLL_WORDS
from viewchain.models.arrays import normalize

_FOR_FACES = dict.fromkeys(word for words in FACE_WORDS.values() for word in words)
_KNOWN = [*_FOR_FACES, *OBLIQUE_WORDS, *ROLL_WORDS]
_HABITS: list[Callable[[str], str]] = [str, str.capitalize, lambda word: word.replace(" ", "-")]


def list_words(bot: Bot, least: int) -> list[str]:
    """Return some words that it knows, carelessly typed, and some that nobody else gives."""
    rng = bot.rng
    odds = normalize(rng.lognormal(0, 1, len(_KNOWN)) / np.arange(4, len(_KNOWN) + 4))
    words = rng.choice(_KNOWN, rng.integers(4, 10), replace=False, p=odds).tolist()
    habit = _HABITS[bot.choose(np.array([4.0, 1, 1]))]
    rare = rng.choice(list(ascii_lowercase), (max(least - len(words), 1), 7))
    return [habit(word) for word in words] + ["".join(letters) for letters in rare]
