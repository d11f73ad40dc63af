"""How a simulated participant names a view: after the landmarks that are near it."""

import math
from collections.abc import Sequence

import numpy as np

from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.landmarks import (
    ANGLE_WORDS,
    FACE_POINTS,
    FACE_SALIENCE,
    FACE_WORDS,
    OBLIQUE_WORDS,
)
from viewchain.experiments.tasks.stimulus_kinds import AngleKind, StimulusKind, View
from viewchain.models.rotations import FACES, matrices

_UNKNOWN_WORD = 0.001  # its aptness, so it is picked only rarely


def choose_word(bot: Bot, kind: StimulusKind, view: View, words: Sequence[str]) -> str:
    """Return the word that the bot picks."""
    if bot.lapses():
        return words[bot.choose(np.ones(len(words)))]
    aptness = _aptness_of_angle(kind, view) if isinstance(kind, AngleKind) else _aptness(view)
    for word in words:
        if word not in bot.tastes:
            bot.tastes[word] = bot.rng.lognormal(0, 0.5)
    odds = [aptness.get(word.casefold(), _UNKNOWN_WORD) * bot.tastes[word] for word in words]
    return words[bot.choose(np.array(odds))]


def _aptness(view: View) -> dict[str, float]:
    """How well each word that bots know suits a 3D view."""
    rotation = matrices(np.array(view))
    facing = FACE_SALIENCE * np.exp(8 * (FACE_POINTS @ rotation[2] - 1))
    aptness = dict.fromkeys(OBLIQUE_WORDS, 0.02)
    for face, strength in zip(FACES, facing.tolist(), strict=True):
        for word, readiness in FACE_WORDS[face].items():
            aptness[word] = aptness.get(word, 0) + readiness * strength
    across, up, _ = rotation[:, 1].tolist()  # the object's up axis, on screen
    aptness["upright"] = 0.1 * max(up, 0) ** 8
    aptness["upside down"] = 0.3 * max(-up, 0) ** 8
    aptness["sideways"] = 0.1 * across**8
    return aptness


def _aptness_of_angle(kind: AngleKind, view: View) -> dict[str, float]:
    return {
        word: math.exp(-((kind.error_deg(view, [best]) / reach) ** 2) / 2)
        for word, (best, reach) in ANGLE_WORDS[kind.name].items()
    }
