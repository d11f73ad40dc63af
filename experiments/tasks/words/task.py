"""The word-list task: type words that describe views. No object is shown."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, StringConstraints

from viewchain.experiments.dataset.limits import MAX_WORD_CHARACTERS
from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.one_trial import OneTrialTask
from viewchain.experiments.tasks.responses import Json, Response, Verdict
from viewchain.experiments.tasks.words.simulated import list_words

MAX_WORDS = 100
_Typed = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, max_length=MAX_WORD_CHARACTERS, pattern=r"^[^\x00-\x1f]+$"
    ),
]


class _List(Response):
    words: list[_Typed] = Field(max_length=MAX_WORDS)


class Words(OneTrialTask):
    name = "words"
    minutes = 4
    payload_keys = ("words",)
    drills_words = True

    responses: int = Field(50, ge=1, le=100_000, description="lists, one a participant")
    min_words: int = Field(5, ge=1, le=MAX_WORDS, description="")

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        return {"most_words": MAX_WORDS, "most_characters": MAX_WORD_CHARACTERS}

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked = _List.model_validate(response)
        real = [word for word in checked.words if any(map(str.isalnum, word))]
        if len(real) < self.min_words:
            raise ValueError(f"the list needs {self.min_words} words")
        return Verdict(checked.model_dump(), {"words": checked.words}, credit=1)

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        return {"words": list_words(bot, self.min_words), **bot.timing(60_000)}

    def table_columns(self) -> tuple[str, ...]:
        return ("word", "word_position")

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return [{"word": word, "word_position": n} for n, word in enumerate(payload["words"], 1)]

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        return response | {"words": "; ".join(response["words"])} if response else {}
