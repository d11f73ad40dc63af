"""Asking a learner: each answer is logged as it comes, and no logged question is asked again."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from viewchain.models import InputError
from viewchain.models.iterated_learning import MOST_UNANSWERED
from viewchain.simulations import defaults
from viewchain.simulations.learners.base import Answer, Learner, Question

LOG_FILE = "answers.jsonl"


class AnswerLog:
    """Answers by a hash of the learner and the question. A line of JSON each, in the file."""

    def __init__(self, file: BinaryIO | None = None):
        self.answers: dict[str, Answer] = {}
        self._file, self._lock = file, threading.Lock()

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["AnswerLog"]:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".answers.lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"another run is writing to {folder}; wait for it to end") from None
        with lock, (folder / LOG_FILE).open("a+b") as file:
            log, line = cls(file), b"\n"
            file.seek(0)
            for line in file:
                with suppress(ValueError, LookupError, TypeError):  # A crash can tear a line.
                    row = json.loads(line)
                    log.answers[row["key"]] = Answer(row["label"], row["said"], row["scores"])
            if not line.endswith(b"\n"):
                file.write(b"\n")
            yield log

    def add(self, key: str, about: dict[str, Any], answer: Answer, paid: bool) -> None:
        with self._lock:
            self.answers[key] = answer
            if self._file:
                self._file.write(json.dumps(about | asdict(answer) | {"key": key}).encode() + b"\n")
                self._file.flush()
                if paid:
                    os.fsync(self._file.fileno())


class NotYetAsked(Exception):
    """Ends a rehearsal, at the first questions that the log cannot answer."""


@dataclass
class Asker:
    learner: Learner
    log: AnswerLog = field(default_factory=AnswerLog)
    retries: int = defaults.RETRIES  # of an answer that is not a label
    reminder: str = ""  # added to the prompt of a retry
    advance: Callable[[int], None] = lambda questions: None
    rehearsing: bool = False
    settled: int = 0  # questions with a label, or with no retry left
    invalid: list[str] = field(default_factory=list)  # what was said in place of a label

    def __post_init__(self) -> None:
        if not 0 <= self.retries <= defaults.MAX_RETRIES:
            raise InputError(f"retries must be from 0 to {defaults.MAX_RETRIES}")

    def ask(self, questions: Sequence[Question]) -> list[str | None]:
        """Each question's label, or None if it never got one."""
        labels: list[str | None] = [None] * len(questions)
        for attempt in range(1 + self.retries):
            if not (pending := [n for n, label in enumerate(labels) if label is None]):
                break
            reminder = [self.reminder] * bool(attempt and self.reminder)
            asked = [
                replace(questions[n], prompt=[*questions[n].prompt, *reminder]) for n in pending
            ]
            for index, answer in zip(pending, self._attempt(asked, attempt), strict=True):
                labels[index] = answer.label
                self.invalid += [answer.said or ""] * (answer.label is None)
        return labels

    def failure(self) -> str:
        """What to say when too few answers were labels."""
        return (
            f"{self.learner.name} gave no label for over {MOST_UNANSWERED:.0%} of the items; it "
            f"said, for one, {self.invalid[-1]!r:.200}. See {LOG_FILE}, and try other --prompts or "
            "more --retries"
        )

    def notes(self) -> list[str]:
        note = (
            f"{self.learner.name} gave {len(self.invalid):,} answer(s) outside the labels, each "
            f"retried up to {self.retries} time(s). {LOG_FILE} has them."
        )
        return [note] * bool(self.invalid)

    def logged(self, work: Callable[["Asker"], object]) -> int:
        """How many of the questions of some work are settled already. Nothing is asked."""
        rehearsal = Asker(self.learner, self.log, self.retries, self.reminder, rehearsing=True)
        with suppress(NotYetAsked):
            work(rehearsal)
        return rehearsal.settled

    def _attempt(self, questions: list[Question], attempt: int) -> list[Answer]:
        keys = [self._key(question, attempt) for question in questions]
        new = [n for n, key in enumerate(keys) if key not in self.log.answers]

        def count(answer: Answer) -> None:
            if answer.label is not None or attempt == self.retries:
                self.settled += 1
                self.advance(1)

        def hear(index: int, answer: Answer) -> None:
            question, learner = questions[new[index]], self.learner
            if answer.label not in question.labels:
                answer = replace(answer, label=None, said=answer.said or answer.label)
            about = {"learner": learner.name, **question.place, "attempt": attempt}
            about["provenance"] = learner.provenance
            self.log.add(keys[new[index]], about, answer, learner.remote)
            count(answer)

        for key in keys:
            if key in self.log.answers:
                count(self.log.answers[key])
        if new and self.rehearsing:
            raise NotYetAsked
        if new:
            self.learner.answer([questions[n] for n in new], hear)
        return [self.log.answers[key] for key in keys]

    def _key(self, question: Question, attempt: int) -> str:
        prompt = [part if isinstance(part, str) else [part.name] for part in question.prompt]
        content = [self.learner.identity, question.place, attempt, question.labels, prompt]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
