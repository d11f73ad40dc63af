"""A participant's running counts, and the rules by which those end a session."""

from dataclasses import dataclass, fields
from typing import Self

from viewchain.experiments import money
from viewchain.experiments.database.connection import AnyRow
from viewchain.experiments.database.tables import Outcome
from viewchain.experiments.tasks import Task, Verdict
from viewchain.experiments.tasks.responses import TOO_SOON

MAX_TOO_SOON = 5  # One can come of a server's clock being set; several cannot.


@dataclass
class Standing:
    """The columns of a participant's row that their requests change."""

    page: str | None
    assigned: int
    practised: int
    practice_hits: int
    answered: int
    hits: int
    misses_running: int
    interruptions: int
    worked_s: float
    bonus: int
    marks: dict[str, int]
    outcome: str | None
    finished_at: float | None
    active_until: float

    @classmethod
    def of(cls, participant: AnyRow, *, active_until: float) -> Self:
        standing = cls(*(getattr(participant, column.name) for column in fields(cls)))
        standing.active_until = active_until
        return standing

    def count_practice(self, task: Task, verdict: Verdict, *, now: float) -> None:
        self.practised += 1
        self.practice_hits += verdict.hit
        if task.failed_practice(self.practised, self.practice_hits):
            self._finish(Outcome.FAILED_PRACTICE, now)

    def count_answer(self, task: Task, verdict: Verdict, marks: list[str], *, now: float) -> int:
        """Count an answer to a trial that is not practice, and return its bonus."""
        bonus = money.trial_bonus(task.max_bonus, task.trials_per_participant, verdict.credit)
        self.bonus += bonus
        self.answered += 1
        self.hits += verdict.hit
        self.misses_running = 0 if verdict.hit else self.misses_running + 1
        for mark in marks:
            self._mark(mark)
        if self.answered == task.trials_per_participant:
            self._finish(Outcome.COMPLETED, now)
        elif 0 < task.max_misses_in_a_row <= self.misses_running:
            self._finish(Outcome.KEPT_MISSING, now)
        return bonus

    def count_too_soon(self) -> None:
        """Such an answer counts for nothing, and another trial takes its place."""
        self._mark(TOO_SOON)
        if self.marks[TOO_SOON] >= MAX_TOO_SOON:
            self.outcome = Outcome.TOO_FAST

    def count_interruption(self, task: Task) -> None:
        self.interruptions += 1
        if self.interruptions_left(task) == 0:
            self.outcome = self.outcome or Outcome.KEPT_LEAVING

    def interruptions_left(self, task: Task) -> int | None:
        """How many more will end the session; None if there is no limit, or none so far."""
        if not task.max_interruptions or not self.interruptions:
            return None
        return max(task.max_interruptions - self.interruptions, 0)

    def practice_tries_left(self, task: Task) -> int | None:
        """How many practice trials are left in which to pass; None once they have."""
        return task.practice_tries - self.practised if self.practice_hits < task.pass_mark else None

    def misses_left(self, task: Task) -> int | None:
        """How many more misses in a row would end the session early; None if none would."""
        left = task.max_misses_in_a_row - self.misses_running
        ends_early = 0 < left < task.trials_per_participant - self.answered
        return left if self.misses_running and ends_early else None

    def _mark(self, mark: str) -> None:
        self.marks[mark] = self.marks.get(mark, 0) + 1

    def _finish(self, outcome: Outcome, now: float) -> None:
        self.outcome = outcome
        self.finished_at = now
