"""What the router asks of a task, and the pieces that tasks share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from viewchain.experiments.dataset.limits import MAX_LEXICON, MAX_WORD_CHARACTERS
from viewchain.experiments.dataset.views import ANGLES, QUATERNION
from viewchain.experiments.files.names import fold
from viewchain.experiments.tasks.bot import Bot
from viewchain.models.rotations import random_views

Json = dict[str, Any]
# Why an answer is not passed on, however good it is.
TOO_SOON = "too soon"  # it came before its trial could have been shown, and earns nothing
STRETCHED = "stretched"  # the page froze, and a timed phase went on too long


def _unit_quaternion(view: list[float]) -> list[float]:
    length = math.hypot(*view)
    if abs(length - 1) > 1e-3:
        raise ValueError(f"a view must be a unit quaternion, but this has length {length:.4g}")
    return [part / length for part in view]


def _all_differ(words: tuple[str, ...]) -> tuple[str, ...]:
    folded = [fold(word) for word in words]
    for word in words:
        if folded.count(fold(word)) > 1:
            raise ValueError(f"{word!r} is there twice")
    return words


_Word = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_WORD_CHARACTERS)
]
Lexicon = Annotated[
    tuple[_Word, ...], Field(min_length=2, max_length=MAX_LEXICON), AfterValidator(_all_differ)
]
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

    @property
    def hit(self) -> bool:
        return self.payload is not None


class Task(BaseModel, ABC):
    """A task's settings, as in its table of study.toml, and its behaviour.

    The router moves payloads along chains without looking inside. The task turns a payload into a
    stimulus, and a response into the next payload.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]
    shows_object: ClassVar[bool] = True
    # Settings that may be raised without changing what the data mean.
    growable: ClassVar[tuple[str, ...]] = ()
    # Whether a response owes nothing to the one before, so that cutting one spares the later ones.
    independent_responses: ClassVar[bool] = False
    # Whether a trial waits for its participant, through a reload or a rest, in place of a new one.
    resumable: ClassVar[bool] = False
    # Whether an answer belongs in the task's table even if its chain had gone to someone else.
    every_answer_counts: ClassVar[bool] = False
    # Drilling view words first would manufacture the effect under study.
    drills_words: ClassVar[bool] = False
    needs_naive_people: ClassVar[bool] = False
    # The task's own table in a data set: its columns, and the first iteration that has a row.
    columns: ClassVar[tuple[str, ...]]
    first_row: ClassVar[int]
    trial_columns: ClassVar[tuple[str, ...]]

    trials_per_participant: int = Field(ge=1, le=10_000)
    practice_trials: int = Field(ge=0, le=100)
    practice_pass_mark: int = Field(0, ge=0, le=100)
    max_practice_trials: int = Field(10, ge=1, le=100)
    max_misses_in_a_row: int = Field(0, ge=0)  # 0 ends nobody's session
    max_interruptions: int = Field(0, ge=0)  # likewise
    max_bonus: Money = Decimal(0)

    @field_validator("*", mode="before")
    @classmethod
    def _is_of_its_kind(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError("this is not a switch, and needs a value")
        if isinstance(value, float) and kind is int:  # 1.000 may mean a thousand.
            raise ValueError("give a whole number, with no point or separator")
        return value

    @property
    @abstractmethod
    def chain_count(self) -> int: ...

    @property
    @abstractmethod
    def chain_length(self) -> int:
        """The accepted responses that complete a chain."""

    @property
    def people_at_once(self) -> int | None:
        """The most who can be at work, if others must wait for them to hand on their chains."""
        return self.chain_count if self.trials_per_participant == 1 < self.chain_length else None

    @property
    def shortest_trial_ms(self) -> float:
        """The time that the page takes to show a trial, before it can be answered."""
        return 0

    def was_stretched(self, response: Json) -> bool:
        """Whether the page says that it showed some timed phase for much too long."""
        return False

    @property
    def instructions_key(self) -> str:
        """In text.toml."""
        return f"{self.name}_instructions"

    def objects(self, of_study: list[str]) -> list[str]:
        """The objects that it has batches for. The empty name stands for none."""
        return of_study if self.shows_object else [""]

    def needs_practice(self, practised: int, hits: int) -> bool:
        return practised < self.practice_trials or hits < self._pass_mark

    def failed_practice(self, practised: int, hits: int) -> bool:
        tries = max(self.max_practice_trials, self.practice_trials)
        return practised >= tries and hits < self._pass_mark

    @property
    def _pass_mark(self) -> int:
        return min(self.practice_pass_mark, self.practice_trials)

    def launch_warnings(self) -> list[str]:
        """What a researcher should know before people are paid to do the task."""
        if self.chain_count >= self.trials_per_participant:
            return []
        return [
            f"An object has work for only {self.chain_count} of a person's "
            f"{self.trials_per_participant} trials; the rest will be fillers."
        ]

    @abstractmethod
    def marks(self, response: Json, feedback: Json, held_ms: float) -> list[str]:
        """What is notable about an answer, to a trial that the server gave out so long ago."""

    def flags(self, marks: dict[str, int], answered: int) -> list[str]:
        """What is suspicious about someone who has earned these marks in so many answers."""
        often = max(answered / 4, min(3, self.trials_per_participant))
        notable = [mark for mark, count in marks.items() if count >= often or mark == TOO_SOON]
        return [mark for mark in notable if ":" not in mark]

    def figures(self, currency: str) -> dict[str, str]:
        """What the task's instructions may quote: its settings, with times also in seconds."""
        figures = {key: f"{value:g}" for key, value in self if type(value) in (int, float)}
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
    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        """A node's rows in the task's own table."""

    @abstractmethod
    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        """A trial's cells of `trial_columns`, in trials.csv."""


VIEW_COLUMNS = (*QUATERNION, *ANGLES)


def quaternion_columns(prefix: str) -> list[str]:
    return [f"{prefix}_{column}" for column in QUATERNION]


def quaternion_cells(view: Sequence[float], prefix: str) -> Json:
    return dict(zip(quaternion_columns(prefix), view, strict=True))


def view_cells(view: Sequence[float]) -> Json:
    """`with_angles` adds the rest of `VIEW_COLUMNS`."""
    return dict(zip(QUATERNION, view, strict=True))
