"""The naming task: choose the word that best describes a view.

Each view is a chain that hands on its stimulus unchanged. Nobody visits a chain twice, so a
complete chain is a view named by that many different people.
"""

from typing import Any

import numpy as np
from pydantic import Field

from viewchain.experiments.tasks.base import (
    VIEW_COLUMNS,
    Json,
    Lexicon,
    Response,
    Task,
    Verdict,
    quaternion_cells,
    quaternion_columns,
    view_cells,
)
from viewchain.experiments.tasks.bot import Bot
from viewchain.models.arrays import Floats
from viewchain.models.errors import InputError
from viewchain.models.rotations import even_views

WORDS = (
    *("front", "back", "left", "right", "top", "bottom", "side", "profile", "above", "below"),
    *("upright", "upside down", "sideways", "tilted", "angled", "diagonal", "corner"),
    *("three-quarter", "overhead", "underside", "facing toward", "facing away"),
)
_FAST_MS = 600


class _Choice(Response):
    word: str


class Naming(Task):
    name = "naming"
    columns = ("view", *VIEW_COLUMNS, "word")
    first_row = 1
    independent_responses = True
    drills_words = True
    trial_columns = (*quaternion_columns("stimulus"), "word", "word_position")

    views: int = Field(1944, ge=1, le=100_000)
    names_per_view: int = Field(9, ge=1, le=500)
    trials_per_participant: int = Field(72, ge=1, le=10_000)
    practice_trials: int = Field(2, ge=0, le=100)
    words: Lexicon = WORDS

    @property
    def chain_count(self) -> int:
        return self.views

    @property
    def chain_length(self) -> int:
        return self.names_per_view

    def first_views(self, count: int | None = None) -> Floats:
        if count and count > self.views:
            raise InputError(
                f"--views is {count}, but naming.views in study.toml is only {self.views}"
            )
        return even_views(self.views)[:count]

    def seeds(self, rng: np.random.Generator) -> list[Json]:
        return [{"view": view} for view in self.first_views().tolist()]

    def setup(self, rng: np.random.Generator) -> Json:
        return {"words": [self.words[index] for index in rng.permutation(len(self.words))]}

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        return {"view": payload["view"]}  # never the word that the last person chose

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked = _Choice.model_validate(response)
        if checked.word not in self.words:
            raise ValueError("the word is not in the lexicon")
        return Verdict(checked.model_dump(), {**stimulus, "word": checked.word}, credit=1)

    def launch_warnings(self) -> list[str]:
        ours = "The lexicon is viewchain's own 22 words, not the paper's or your participants'."
        return super().launch_warnings() + [ours] * (self.words == WORDS)

    def marks(self, response: Json, feedback: Json, held_ms: float) -> list[str]:
        fast = min(response["response_ms"], held_ms) < _FAST_MS
        return [f"word:{response['word']}"] + ["fast"] * fast

    def flags(self, marks: dict[str, int], answered: int) -> list[str]:
        favourite = max((marks.get(f"word:{word}", 0) for word in self.words), default=0)
        return super().flags(marks, answered) + ["one word"] * (favourite >= max(0.8 * answered, 8))

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        return {"word": bot.name(np.array(stimulus["view"]), self.words), **bot.timing(3500)}

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return [{"view": chain, **view_cells(payload["view"]), "word": payload["word"]}]

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        cells = quaternion_cells(stimulus["view"], "stimulus")
        if response:
            cells |= response | {"word_position": setup["words"].index(response["word"]) + 1}
        return cells
