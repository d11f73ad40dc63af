"""The contents of study.toml."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from viewchain.experiments.files.names import choose
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.tasks import TASKS, Canonical, Learning, Memory, Naming, Task, Words
from viewchain.experiments.tasks.base import Money

MAX_ANSWER_CHARACTERS = 2000


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Terms(_Table):
    """The terms on which people are recruited to one task."""

    base_pay: Money
    minutes: float = Field(gt=0, le=600)
    max_participants: int | None = Field(None, ge=1, strict=True)
    completion_code: str | None = Field(None, pattern=r"^[A-Za-z0-9-]{3,40}$")
    completion_url: str | None = Field(None, pattern=r"^https?://[\w.:-]+(/\S*)?$")


class Recruitment(_Table):
    recruiter: Annotated[
        Literal["link", "prolific", "connect", "sona"],
        BeforeValidator(lambda name: str(name).lower()),
    ] = "link"
    desktop_only: bool = False
    fee_percent: Decimal | None = Field(None, ge=0, le=1000)
    memory: Terms = Terms(base_pay=Decimal("6.00"), minutes=30)
    naming: Terms = Terms(base_pay=Decimal("1.60"), minutes=8)
    canonical: Terms = Terms(base_pay=Decimal("0.40"), minutes=2)
    words: Terms = Terms(base_pay=Decimal("0.80"), minutes=4)
    learning: Terms = Terms(base_pay=Decimal("1.60"), minutes=8)

    @field_validator(*TASKS, mode="before")
    @classmethod
    def _over_the_defaults(cls, own: Any, info: ValidationInfo) -> Any:
        defaults = dict(cls.model_fields[str(info.field_name)].default)
        return defaults | own if isinstance(own, dict) else own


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
    memory: Memory = Memory()
    naming: Naming = Naming()
    canonical: Canonical = Canonical()
    words: Words = Words()
    learning: Learning = Learning()
    display: Display = Display()
    recruitment: Recruitment = Recruitment()
    questions: tuple[Question, ...] = Field((), max_length=30)

    @field_validator("questions")
    @classmethod
    def _names_differ(cls, questions: tuple[Question, ...]) -> tuple[Question, ...]:
        if len({question.name for question in questions}) < len(questions):
            raise ValueError("two questions have the same name")
        return questions

    def task(self, name: str) -> Task:
        return getattr(self, choose(name, TASKS, "task"))
