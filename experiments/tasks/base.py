"""What the router asks of a task, and the pieces that tasks share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from experiments.bots import Bot
from experiments.dataset.folder import QUATERNION
from models.rotations import azimuth_elevation, positions, random_views, roll

Json = dict[str, Any]


def _unit_quaternion(view: list[float]) -> list[float]:
    length = math.hypot(*view)
    if abs(length - 1) > 1e-3:
        raise ValueError(f"a view must be a unit quaternion, but this has length {length:.4g}")
    return [part / length for part in view]


View = Annotated[list[float], Field(min_length=4, max_length=4), AfterValidator(_unit_quaternion)]
Milliseconds = Annotated[float, Field(ge=0)]
Money = Annotated[Decimal, Field(ge=0, le=10**6, decimal_places=2)]


class Response(BaseModel):
    """What a page sends back for any trial."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    response_ms: Milliseconds
    input: Literal["mouse", "touch", "pen", "keyboard", "mixed", "simulated"]


@dataclass(frozen=True)
class Verdict:
    """A task's judgement of one response."""

    response: Json  # as checked, to be stored
    payload: Json | None  # what the chain's next participant gets; None rejects the response
    credit: float  # the share of the trial's bonus that is earned, from 0 to 1
    feedback: Json = field(default_factory=dict)


class Task(BaseModel, ABC):
    """A task's settings, as in its table of study.toml, and its behaviour.

    The router moves payloads along chains without looking inside. The task turns a payload into a
    stimulus, and a response into the next payload.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]
    # Settings that may be raised without changing what the data mean.
    growable: ClassVar[tuple[str, ...]] = ()
    # The task's own table in a data set: its columns, and the first iteration that has a row.
    columns: ClassVar[tuple[str, ...]]
    first_row: ClassVar[int]
    trial_columns: ClassVar[tuple[str, ...]]

    trials_per_participant: int = Field(ge=1, le=10_000)
    practice_trials: int = Field(ge=0, le=100)
    max_bonus: Money = Decimal(0)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_one(cls, value: Any, info: ValidationInfo) -> Any:
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("this is not a switch, and needs a value")
        return value

    @property
    @abstractmethod
    def chain_count(self) -> int: ...

    @property
    @abstractmethod
    def chain_length(self) -> int:
        """The accepted responses that complete a chain."""

    def figures(self, currency: str) -> dict[str, str]:
        """What the task's instructions may quote: its settings, with times also in seconds."""
        figures = {key: f"{value:g}" for key, value in self if isinstance(value, int | float)}
        figures |= {key[:-2] + "s": f"{value / 1000:g}" for key, value in self if key[-3:] == "_ms"}
        return figures | {"max_bonus": f"{self.max_bonus:.2f}", "currency": currency}

    @abstractmethod
    def seeds(self, rng: np.random.Generator) -> list[Json]:
        """The first payload of every chain."""

    def spare(self, rng: np.random.Generator) -> Json:
        """A payload for a practice or filler trial."""
        return {"view": random_views(rng, 1)[0].tolist()}

    def setup(self, rng: np.random.Generator) -> Json:
        """Whatever is drawn once for each participant."""
        return {}

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        """What the page is sent."""
        return payload

    @abstractmethod
    def judge(self, stimulus: Json, response: Any) -> Verdict:
        """Check and score a response. Raises `ValueError` if it is malformed."""

    @abstractmethod
    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        """A simulated participant's response."""

    @abstractmethod
    def row(self, chain: int, iteration: int, payload: Json) -> Json:
        """A node's cells in the task's own table."""

    @abstractmethod
    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        """A trial's cells of `trial_columns`, in trials.csv."""


VIEW_COLUMNS = (*QUATERNION, "azimuth", "elevation", "roll")


def quaternion_columns(prefix: str) -> list[str]:
    return [f"{prefix}_{column}" for column in QUATERNION]


def quaternion_cells(view: Sequence[float], prefix: str) -> Json:
    return dict(zip(quaternion_columns(prefix), view, strict=True))


def view_cells(view: Sequence[float]) -> Json:
    """The cells of `VIEW_COLUMNS`."""
    angles = (*azimuth_elevation(positions(view)), roll(view))
    return dict(zip(VIEW_COLUMNS, (*view, *(round(float(a), 4) for a in angles)), strict=True))
