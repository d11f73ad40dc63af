"""The parts of study.toml that belong to no task."""

import re
from decimal import Decimal
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
)

from viewchain.experiments.files.names import choose
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.tasks.setting_types import Money
from viewchain.experiments.tasks.stimulus_kinds import STIMULUS_KINDS, VIEWS_3D

DEFAULTS = Path(str(files("viewchain.experiments.design") / "defaults"))
DEFAULT_TASKS = ("memory", "naming", "canonical", "words", "learning")
MAX_ANSWER_CHARACTERS = 2000


def _known_stimulus(name: str) -> str:
    return choose(name, STIMULUS_KINDS, "stimulus")


def _some_names(names: Any) -> Any:
    if not names or not isinstance(names, list | tuple):
        raise ValueError('list at least one task, in brackets, such as ["memory", "naming"]')
    return names


def _usable_code(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]{3,40}", code):
        raise ValueError("give from 3 to 40 letters, digits and hyphens")
    return code


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Terms(_Table):
    """The terms on which people are recruited to one task."""

    base_pay: Money
    minutes: float = Field(gt=0, le=600)
    max_participants: int | None = Field(None, ge=1, strict=True)
    completion_code: Annotated[str, AfterValidator(_usable_code)] | None = None
    completion_url: str | None = Field(None, pattern=r"^https?://[\w.:-]+(/\S*)?$")


class Recruitment(_Table):
    recruiter: Annotated[
        Literal["link", "prolific", "connect", "sona"],
        BeforeValidator(lambda name: str(name).lower()),
    ] = "link"
    desktop_only: bool = False
    fee_percent: Decimal | None = Field(None, ge=0, le=1000)


class Question(_Table):
    """A closing question, which nobody has to answer."""

    name: str = Field(pattern=r"^[a-z]\w{0,39}$")
    text: str
    choices: tuple[str, ...] = ()  # none: the answer is free text

    def allows(self, answer: str) -> bool:
        if self.choices:
            return answer in self.choices
        return len(answer) <= MAX_ANSWER_CHARACTERS and "\0" not in answer


class Settings(_Table):
    id: str = ""  # tells this study's database from any other's
    title: str = "A study of 3D objects"
    currency: Annotated[str, StringConstraints(to_upper=True, pattern="^[A-Za-z]{3}$")] = "USD"
    lease_minutes: float = Field(5, gt=0, le=1440)
    stimulus: Annotated[str, AfterValidator(_known_stimulus)] = VIEWS_3D.name
    tasks: Annotated[tuple[str, ...] | None, BeforeValidator(_some_names)] = None  # `DEFAULT_TASKS`
    display: Display = Display()
    recruitment: Recruitment = Recruitment()
    questions: tuple[Question, ...] = Field((), max_length=30)

    @field_validator("questions")
    @classmethod
    def _names_differ(cls, questions: tuple[Question, ...]) -> tuple[Question, ...]:
        if len({question.name for question in questions}) < len(questions):
            raise ValueError("two questions have the same name")
        return questions
