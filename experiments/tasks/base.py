"""What viewchain asks of a task."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from viewchain.experiments import money
from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.responses import TOO_SOON, Json, Verdict
from viewchain.experiments.tasks.setting_types import Money
from viewchain.experiments.tasks.stimulus_kinds import STIMULUS_KINDS, StimulusKind

if TYPE_CHECKING:
    from PIL.Image import Image

_FAIR_HOURLY_PAY = Decimal(12)


class Task(BaseModel, ABC):
    """A task's settings and its behaviour.

    Its fields are its table in study.toml, and a new study's file lists those with a
    ``description``. Its script, style, text and codebook are files in its `folder`.

    The router moves *payloads* along chains without looking inside. The task turns a payload into
    a stimulus, and a response into the next payload.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]  # in study.toml, in its link, and of its table in a data set
    minutes: ClassVar[float] = 10  # that a session takes, for the default pay
    # The kinds of study that can host it.
    stimulus_kinds: ClassVar[tuple[str, ...]] = tuple(STIMULUS_KINDS)
    # Settings that may be raised without changing what the data mean.
    growable: ClassVar[tuple[str, ...]] = ()
    # Each turns, in place, the stored settings of one version into the next. The first is 1.
    upgrades: ClassVar[tuple[Callable[[Json], None], ...]] = ()

    # Whether a response owes nothing to the one before, so that cutting one spares the later ones.
    independent_responses: ClassVar[bool] = False
    # Whether a trial waits for its participant, through a reload or a rest, in place of a new one.
    resumable: ClassVar[bool] = False
    # Whether an answer belongs in the task's table even if its chain had gone to someone else.
    every_answer_counts: ClassVar[bool] = False
    # Drilling words first would manufacture the effect under study.
    drills_words: ClassVar[bool] = False
    needs_naive_people: ClassVar[bool] = False
    fast_ms: ClassVar[float] = 500  # an answer that takes less is flagged

    first_row: ClassVar[int] = 0  # the first iteration with a row in its table: 1 omits the seeds

    # Its card on the dashboard.
    can_reject: ClassVar[bool] = False  # so the share of accepted answers is shown
    depth_label: ClassVar[str] = "chain depth"
    picture_caption: ClassVar[str | None] = None  # None if it draws no `picture`

    trials_per_participant: int = Field(20, ge=1, le=10_000, description="")
    practice_trials: int = Field(0, ge=0, le=100, description="")
    practice_pass_mark: int = Field(0, ge=0, le=100)
    max_practice_trials: int = Field(10, ge=1, le=100)
    max_misses_in_a_row: int = Field(0, ge=0)  # 0 ends nobody's session
    max_interruptions: int = Field(0, ge=0)  # likewise
    max_bonus: Money = Decimal(0)

    # Settings

    @field_validator("*", mode="before")
    @classmethod
    def _is_of_its_kind(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError("expected a number or text, not true or false")
        if isinstance(value, float) and kind is int:  # 1.000 may mean a thousand.
            raise ValueError("give a whole number, with no point or separator")
        return value

    @classmethod
    def folder(cls) -> Path:
        """Return the folder with its text.toml, codebook.md, static/task.js and static/task.css."""
        return Path(inspect.getfile(cls)).parent

    @classmethod
    def defaults_for(cls, kind: StimulusKind) -> Json:
        """Return the settings whose defaults are not its fields' own, in a study of this kind."""
        return {}

    @classmethod
    def read_files(cls, settings: Json, study_folder: Path) -> Json:
        """Return its table of study.toml, with the content of any files that the table names."""
        return settings

    def with_downloads(self) -> Self:
        """Return it with whatever must be fetched before it is served or launched."""
        return self

    def default_terms(self) -> Json:
        """Return the ``base_pay`` and ``minutes`` that a study offers unless it says otherwise."""
        return self._fair_terms(self.minutes)

    @staticmethod
    def _fair_terms(minutes: float) -> Json:
        base_pay = money.nearest_cent(_FAIR_HOURLY_PAY * Decimal(minutes) / 60)
        return {"base_pay": base_pay, "minutes": minutes}

    def launch_warnings(self) -> list[str]:
        """Return what a researcher should know before people are paid to do the task."""
        if self.chain_count >= self.trials_per_participant:
            return []
        return [
            f"An object has work for only {self.chain_count} of a person's "
            f"{self.trials_per_participant} trials; the rest will be fillers."
        ]

    # Chains

    @property
    def kind(self) -> StimulusKind | None:
        """The kind of the study's stimuli, if it shows them. It then runs on each object."""
        return None

    @property
    @abstractmethod
    def chain_count(self) -> int:
        """The number of chains, for each object and condition."""

    @property
    @abstractmethod
    def chain_length(self) -> int:
        """The accepted responses that complete a chain."""

    @property
    def people_at_once(self) -> int | None:
        """The most who can be at work, if others must wait for them to hand on their chains."""
        return self.chain_count if self.trials_per_participant == 1 < self.chain_length else None

    @abstractmethod
    def random_payload(self, rng: np.random.Generator) -> Json:
        """Return a payload for a practice or filler trial, and by default for a seed."""

    def seeds(self, rng: np.random.Generator) -> list[Json]:
        """Return the first payload of every chain."""
        return [self.random_payload(rng) for _ in range(self.chain_count)]

    # A session

    @property
    def instructions_key(self) -> str:
        """The text.toml key of its instructions."""
        return f"{self.name}_instructions"

    def rule_keys(self) -> list[str]:
        """Return the text.toml keys of the rules that its settings put in force."""
        return []

    def figures(self, currency: str) -> dict[str, str]:
        """Return what its instructions may quote: its settings, with times also in seconds."""
        figures = {key: f"{value:g}" for key, value in self if type(value) in (int, float)}
        figures |= {key[:-2] + "s": f"{value / 1000:g}" for key, value in self if key[-3:] == "_ms"}
        figures["practice_pass_mark"] = str(self.pass_mark)
        figures["max_practice_trials"] = str(self.practice_tries)
        return figures | {"max_bonus": f"{self.max_bonus:.2f}", "currency": currency}

    def setup(self, rng: np.random.Generator) -> Json:
        """Return whatever is drawn once for each participant."""
        return {}

    def needs_practice(self, practised: int, hits: int) -> bool:
        return practised < self.practice_trials or hits < self.pass_mark

    def failed_practice(self, practised: int, hits: int) -> bool:
        return practised >= self.practice_tries and hits < self.pass_mark

    @property
    def practice_tries(self) -> int:
        """The practice trials after which someone who has not passed must stop."""
        return max(self.max_practice_trials, self.practice_trials)

    @property
    def pass_mark(self) -> int:
        """The accepted answers that practice asks for."""
        return min(self.practice_pass_mark, self.practice_trials)

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        """Return what the page is sent for a trial."""
        return payload

    @abstractmethod
    def judge(self, stimulus: Json, response: Any) -> Verdict:
        """Check and score a response. Raises `ValueError` if it is malformed."""

    @abstractmethod
    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        """Return a simulated participant's response."""

    # The quality of answers

    @property
    def shortest_trial_ms(self) -> float:
        """The time that the page takes to show a trial, before it can be answered."""
        return 0

    def was_stretched(self, response: Json) -> bool:
        """Return whether the page says that it showed some timed phase for much too long."""
        return False

    def marks(self, response: Json, feedback: Json, held_ms: float) -> list[str]:
        """Return what is notable about an answer, to a trial that was given out so long ago.

        A mark with a colon in it is only counted, and is no flag.
        """
        answer_ms = min(response["response_ms"], held_ms - self.shortest_trial_ms)
        return ["fast"] if answer_ms < self.fast_ms else []

    def flags(self, marks: dict[str, int], answered: int) -> list[str]:
        """Return what is suspicious about someone who has these marks in so many answers."""
        often = max(answered / 4, min(3, self.trials_per_participant))
        notable = [mark for mark, count in marks.items() if count >= often or mark == TOO_SOON]
        return [mark for mark in notable if ":" not in mark]

    # The data set, and the dashboard

    @abstractmethod
    def table_columns(self) -> tuple[str, ...]:
        """Return the columns of its own table."""

    @abstractmethod
    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        """Return a node's rows in its own table."""

    @abstractmethod
    def trial_columns(self) -> tuple[str, ...]:
        """Return its columns in trials.csv."""

    @abstractmethod
    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        """Return a trial's cells there. The stimulus is empty if it came from someone who withdrew.

        A trial's feedback fills the columns of the same names.
        """

    def other_tables(self) -> dict[str, list[Json]]:
        """Return the rows of any further tables, by the names of their files."""
        return {}

    @property
    def unnamed_condition(self) -> str:
        """What the ``condition`` column says if the study gives the task no conditions."""
        return ""

    def picture(self, payloads: list[Json]) -> "Image":
        """Draw the chains' newest payloads, for the dashboard. It needs a `picture_caption`."""
        raise NotImplementedError
