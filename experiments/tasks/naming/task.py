"""The naming task: choose the word that best describes a view.

Each view is a chain that hands on its stimulus unchanged. Nobody visits a chain twice, so a
complete chain is a view named by that many different people.
"""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from viewchain.experiments.dataset.lexicon import read_lexicon
from viewchain.experiments.dataset.limits import MAX_CHAINS, MAX_ITERATION
from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.landmarks import ANGLE_WORDS
from viewchain.experiments.tasks.naming.simulated import choose_word
from viewchain.experiments.tasks.responses import Json, Response, Verdict
from viewchain.experiments.tasks.setting_types import Lexicon
from viewchain.experiments.tasks.stimulus_kinds import StimulusKind
from viewchain.experiments.tasks.view_task import ViewTask
from viewchain.models.arrays import Floats
from viewchain.models.errors import InputError

WORDS = (
    *("front", "back", "left", "right", "top", "bottom", "side", "profile", "above", "below"),
    *("upright", "upside down", "sideways", "tilted", "angled", "diagonal", "corner"),
    *("three-quarter", "overhead", "underside", "facing toward", "facing away"),
)
_DEFAULTS = {
    "hue": {"views": 180, "words": tuple(ANGLE_WORDS["hue"])},
    "orientation": {"views": 90, "words": tuple(ANGLE_WORDS["orientation"])},
}


class _Choice(Response):
    word: str


class Naming(ViewTask):
    name = "naming"
    minutes = 8
    first_row = 1
    independent_responses = True
    drills_words = True
    fast_ms = 600
    depth_label = "names a view"

    views: int = Field(1944, ge=1, le=MAX_CHAINS, description="for each object, spread evenly")
    names_per_view: int = Field(
        9, ge=1, le=MAX_ITERATION, description="each by a different participant"
    )
    trials_per_participant: int = Field(72, ge=1, le=10_000, description="")
    practice_trials: int = Field(2, ge=0, le=100, description="")
    words: Lexicon = Field(
        WORDS, description="or the name of the file that `viewchain lexicon` makes"
    )

    @classmethod
    def defaults_for(cls, kind: StimulusKind) -> Json:
        return super().defaults_for(kind) | _DEFAULTS.get(kind.name, {})

    @classmethod
    def read_files(cls, settings: Json, study_folder: Path) -> Json:
        if not isinstance(settings.get("words"), str):
            return settings
        lexicon = study_folder / settings["words"]
        if not lexicon.is_file():
            raise InputError(
                f"{study_folder / 'study.toml'}: naming.words names the file {lexicon}, which is "
                "missing. Put it back, or remove that line for the default words"
            )
        return settings | {"words": read_lexicon(lexicon)}

    def launch_warnings(self) -> list[str]:
        warnings = super().launch_warnings()
        if self.words == self.defaults_for(self.kind).get("words", WORDS):
            warnings.append(
                f"The lexicon is viewchain's own {len(self.words)} words, not the paper's or your "
                "participants'."
            )
        return warnings

    @property
    def chain_count(self) -> int:
        return self.views

    @property
    def chain_length(self) -> int:
        return self.names_per_view

    def first_views(self, count: int | None = None) -> Floats:
        """Return the first so many of the views that people name, or all."""
        if count and count > self.views:
            raise InputError(
                f"--views is {count}, but naming.views in study.toml is only {self.views}"
            )
        return np.array(self.kind.even_views(self.views)[:count])

    def seeds(self, rng: np.random.Generator) -> list[Json]:
        return [{"view": view} for view in self.kind.even_views(self.views)]

    def setup(self, rng: np.random.Generator) -> Json:
        return {"words": [self.words[index] for index in rng.permutation(len(self.words))]}

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        return {"view": payload["view"]}  # never the word that the last person chose

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked = _Choice.model_validate(response)
        if checked.word not in self.words:
            raise ValueError("the word is not in the lexicon")
        return Verdict(checked.model_dump(), {**stimulus, "word": checked.word}, credit=1)

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        word = choose_word(bot, self.kind, stimulus["view"], self.words)
        return {"word": word, **bot.timing(3500)}

    def marks(self, response: Json, feedback: Json, held_ms: float) -> list[str]:
        return [f"word:{response['word']}", *super().marks(response, feedback, held_ms)]

    def flags(self, marks: dict[str, int], answered: int) -> list[str]:
        flags = super().flags(marks, answered)
        favourite = max(marks.get(f"word:{word}", 0) for word in self.words)
        if favourite >= max(0.8 * answered, 8):
            flags.append("one word")
        return flags

    def table_columns(self) -> tuple[str, ...]:
        return ("view", *self.kind.table_columns(), "word")

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return [{"view": chain, **self.kind.cells(payload["view"]), "word": payload["word"]}]

    def trial_columns(self) -> tuple[str, ...]:
        return (*self.kind.columns("stimulus"), "word", "word_position")

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        cells = self.kind.cells(stimulus["view"], "stimulus")
        if response:
            cells |= response | {"word_position": setup["words"].index(response["word"]) + 1}
        return cells

    def other_tables(self) -> dict[str, list[Json]]:
        return {"lexicon.csv": [{"word": word} for word in self.words]}
