"""Serial reproduction of anything that a few numbers or words describe."""

from decimal import Decimal
from typing import ClassVar

from pydantic import Field

from viewchain.experiments.dataset.limits import MAX_CHAINS, MAX_ITERATION
from viewchain.experiments.tasks.base import Task
from viewchain.experiments.tasks.responses import Json
from viewchain.experiments.tasks.setting_types import Money


class ChainedTask(Task):
    """A task in which each accepted response becomes the next person's stimulus.

    Its stimuli, responses and payloads all have the keys in `payload_keys`, and its tables in a
    data set follow from those.
    """

    growable = ("chains",)
    can_reject = True
    payload_keys: ClassVar[tuple[str, ...]]
    feedback_keys: ClassVar[tuple[str, ...]] = ()  # those that trials.csv keeps

    chains: int = Field(100, ge=1, le=MAX_CHAINS, description="")
    iterations: int = Field(10, ge=1, le=MAX_ITERATION, description="")
    max_bonus: Money = Field(Decimal(0), description="the most that one participant can earn")

    @property
    def chain_count(self) -> int:
        return self.chains

    @property
    def chain_length(self) -> int:
        return self.iterations

    def table_columns(self) -> tuple[str, ...]:
        return ("chain", "iteration", *self.payload_keys)

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return [{"chain": chain, "iteration": iteration, **payload}]

    def trial_columns(self) -> tuple[str, ...]:
        shown = [f"stimulus_{key}" for key in self.payload_keys]
        given = [f"response_{key}" for key in self.payload_keys]
        return (*shown, *given, *self.feedback_keys)

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        response = response or {}
        shown = {f"stimulus_{key}": stimulus.get(key) for key in self.payload_keys}
        given = {f"response_{key}": response.get(key) for key in self.payload_keys}
        return shown | given
