"""What a learner is asked, and what it answers."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from PIL import Image


@dataclass(frozen=True)
class Picture:
    """An image in a prompt. It is drawn only if it has to be sent."""

    name: str  # differs for different pictures
    draw: Callable[[], Image.Image]

    def png(self) -> bytes:
        content = io.BytesIO()
        self.draw().convert("RGB").save(content, "png")
        return content.getvalue()


Part = str | Picture


@dataclass(frozen=True)
class Question:
    place: Mapping[str, int | str]  # where in the run it is asked: the chain, the item and so on
    prompt: Sequence[Part]
    labels: Sequence[str]
    # The same as numbers, for a learner that cannot read.
    features: Sequence[float] = ()
    examples: Sequence[tuple[Sequence[float], str]] = ()

    @property
    def is_text(self) -> bool:
        return all(isinstance(part, str) for part in self.prompt)


@dataclass(frozen=True)
class Answer:
    label: str | None  # None if what was said is not one of the labels
    said: str | None = None
    scores: Mapping[str, float] | None = None  # each label's log-probability


Hear = Callable[[int, Answer], None]


class Learner(Protocol):
    name: str
    identity: str  # all that decides its answers, apart from the question; never a secret
    provenance: str
    remote: bool  # whether calls may cost money

    def answer(self, questions: Sequence[Question], hear: Hear) -> None:
        """Call ``hear`` with each question's index and answer, as they come, from any thread."""
