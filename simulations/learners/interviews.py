"""Putting the same questions to several learners in turn, with one log of their answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from viewchain.experiments.files.output import check_out
from viewchain.simulations import defaults
from viewchain.simulations.learners.asking import AnswerLog, Asker
from viewchain.simulations.learners.base import Learner
from viewchain.simulations.learners.prompts import Prompts
from viewchain.simulations.learners.run_record import RunRecord

_RESULTS = ("report.html", "summary.json", "naming.csv", "learning.csv")

# Given a learner's name and its number of questions, yields what to call as they are answered.
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


@dataclass(frozen=True)
class Workload:
    """What each learner is to be asked."""

    parts: Sequence[Callable[[Asker], object]]
    questions: int

    def answered_by(self, asker: Asker) -> int:
        """Count the questions that the log settles already. Nothing is asked."""
        return sum(map(asker.logged, self.parts))


@dataclass(frozen=True, kw_only=True)
class AskingOptions:
    """How learners are asked.

    Attributes
    ----------
    prompts : Prompts
    retries : int
        Of an answer that is not a label.
    before_asking : callable
        Called once with every learner's `Asker` and the `Workload`. It may raise, to stop the run
        before anything is paid for.
    progress : callable
    """

    prompts: Prompts = field(default_factory=Prompts.read)
    retries: int = defaults.RETRIES
    before_asking: Callable[[Sequence[Asker], Workload], None] = lambda askers, workload: None
    progress: Progress = lambda name, questions: nullcontext(lambda answered: None)


class Interviews:
    """One command's learners, and what its results must say of how they were asked."""

    def __init__(
        self, learners: Iterable[Learner], *, command: str, out: Path, options: AskingOptions
    ):
        self._waiting = list(learners)
        self._identities = [each.identity for each in self._waiting]
        self._command = command
        self._out = out
        self._options = options
        self.names = [each.name for each in self._waiting]
        self.notes: list[str] = []

    def askers(self, workload: Workload) -> Iterator[Asker]:
        """Yield one for each learner in turn, unless the results could not be written."""
        check_out(self._out, self._command, _RESULTS)
        with AnswerLog.open(self._out) as log:
            self._options.before_asking(
                [self._asker(each, log) for each in self._waiting], workload
            )
            while self._waiting:  # Each is let go after its turn, with its weights.
                asker = self._asker(self._waiting.pop(0), log)
                with self._options.progress(asker.learner.name, workload.questions) as advance:
                    asker.advance = advance
                    yield asker
                self.notes += asker.notes()

    def record(self, parameters: Mapping[str, Any], hashes: Mapping[str, str]) -> RunRecord:
        """Return how the results came about, given the task's parameters and input."""
        parameters = {"learners": self._identities, **parameters, "retries": self._options.retries}
        prompts = self._options.prompts.values
        return RunRecord(self._command, parameters, hashes, self.notes, prompts)

    def _asker(self, learner: Learner, log: AnswerLog) -> Asker:
        reminder = self._options.prompts["reminder"]
        return Asker(learner, log, retries=self._options.retries, reminder=reminder)
