"""Tasks that ask each participant one question.

Each response that is wanted is a chain of one step, so the router keeps count of them, and
replaces dropouts, as it does in any task.
"""

from typing import ClassVar

import numpy as np
from pydantic import Field

from viewchain.experiments.tasks.base import Task
from viewchain.experiments.tasks.responses import Json


class OneTrialTask(Task):
    """A task of one question, whose answers do not build on one another.

    Its responses and payloads have the keys in `payload_keys`, and its tables follow from those.
    """

    minutes = 2
    payload_keys: ClassVar[tuple[str, ...]]
    growable = ("responses",)
    first_row = 1
    independent_responses = True
    resumable = True
    every_answer_counts = True
    fast_ms = 2000

    responses: int = Field(100, ge=1, le=100_000, description="one a participant")
    trials_per_participant: int = Field(1, ge=1, le=1)
    practice_trials: int = Field(0, ge=0, le=0)

    @property
    def chain_count(self) -> int:
        return self.responses

    @property
    def chain_length(self) -> int:
        return 1

    def random_payload(self, rng: np.random.Generator) -> Json:
        return {}

    def table_columns(self) -> tuple[str, ...]:
        return self.payload_keys

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return [payload]

    def trial_columns(self) -> tuple[str, ...]:
        return self.payload_keys

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        return response or {}
