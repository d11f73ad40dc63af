"""What the commands that ask learners share: options, the count of calls, and progress."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from viewchain.app.cli.common import progress_bar
from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from viewchain.simulations.learners import Asker, Connection, Learner, Prompts
    from viewchain.simulations.learners.run_record import RunRecord

LEARNER = "hf:MODEL[@REVISION] or openai:MODEL"
PromptsFile = Annotated[
    Path | None, typer.Option(metavar="TOML", help="Your own; `learn prompts` prints ours.")
]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="By default OPENAI_BASE_URL, or OpenAI's.")
]
KeyEnv = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The key's variable: OPENAI_API_KEY, or none with --base-url."
    ),
]
Concurrency = Annotated[int, typer.Option(min=1, max=256, help="Calls to an endpoint at a time.")]
Timeout = Annotated[float, typer.Option(min=0.1, help="Seconds to wait for each call.")]
Request = Annotated[
    str, typer.Option(metavar="JSON", help="Fields to add to each call; null removes one of ours.")
]
Retries = Annotated[int, typer.Option(min=0, max=20, help="Of an answer that is not a label.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only count the calls.")]


def connection(
    base_url: str | None, key_env: str | None, concurrency: int, timeout: float, request: str
) -> "Connection":
    from viewchain.simulations.learners import Connection

    try:
        fields = {**json.loads(request)}
    except (ValueError, TypeError):
        raise InputError("""--request must be a JSON object, as '{"temperature": 0.7}'""") from None
    return Connection(base_url, key_env, concurrency, timeout, fields)


@dataclass
class Session:
    """One command's learners."""

    learners: list["Learner"]
    prompts: "Prompts"
    command: str
    out: Path
    retries: int
    dry_run: bool
    yes: bool
    identities: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def open(
        cls, names: list[str], connection: "Connection", prompts: Path | None, *rest: Any
    ) -> "Session":
        from viewchain.simulations.learners import Prompts, open_learner

        texts = Prompts.read(prompts)
        return cls([open_learner(name, connection) for name in names], texts, *rest)

    def askers(
        self, parts: Sequence[Callable[["Asker"], object]], questions: int
    ) -> Iterator["Asker"]:
        """One for each learner in turn, once the cost of all the ``parts`` has been shown."""
        from viewchain.experiments.files.output import check_out
        from viewchain.simulations.learners.asking import AnswerLog, Asker

        check_out(
            self.out, self.command, ["report.html", "summary.json", "naming.csv", "learning.csv"]
        )
        with AnswerLog.open(self.out) as log:
            asker_of = partial(
                Asker, log=log, retries=self.retries, reminder=self.prompts["reminder"]
            )
            self._announce(list(map(asker_of, self.learners)), parts, questions)
            while self.learners:  # Each is let go after its turn, with its weights.
                asker = asker_of(self.learners.pop(0))
                self.identities.append(asker.learner.identity)
                with progress_bar() as bar:
                    task = bar.add_task(asker.learner.name[-40:], total=questions)
                    asker.advance = partial(bar.advance, task)
                    yield asker
                self.notes += asker.notes()

    def about(self, parameters: Mapping[str, Any], hashes: Mapping[str, str]) -> "RunRecord":
        from viewchain.simulations.learners.run_record import RunRecord

        parameters = {"learners": self.identities, **parameters, "retries": self.retries}
        return RunRecord(self.command, parameters, hashes, self.notes, self.prompts.values)

    def _announce(
        self, askers: list["Asker"], parts: Sequence[Callable[["Asker"], object]], questions: int
    ) -> None:
        paid = 0
        for asker in askers:
            if asker.learner.remote or self.dry_run:
                logged = sum(map(asker.logged, parts))
                paid += questions - logged
                typer.echo(
                    f"{asker.learner.identity}: {questions - logged:,} calls to make, and "
                    f"{logged:,} answered already. An answer that is not a label takes up to "
                    f"{self.retries} more."
                )
        if self.dry_run:
            raise typer.Exit
        if paid and not self.yes and sys.stdin.isatty():
            typer.confirm("Make these calls?", abort=True)
