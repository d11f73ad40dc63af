"""What the commands that ask learners share: options, the count of calls, and progress."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import progress_bar
from viewchain.models.errors import InputError
from viewchain.simulations import defaults

if TYPE_CHECKING:
    from viewchain.simulations.learners import Asker, AskingOptions, Connection
    from viewchain.simulations.learners.interviews import Workload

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
Concurrency = Annotated[
    int, typer.Option(min=1, max=defaults.MAX_CONCURRENCY, help="Calls to an endpoint at a time.")
]
Timeout = Annotated[
    float, typer.Option(min=defaults.MIN_TIMEOUT_S, help="Seconds to wait for each call.")
]
Request = Annotated[
    str, typer.Option(metavar="JSON", help="Fields to add to each call; null removes one of ours.")
]
Retries = Annotated[
    int, typer.Option(min=0, max=defaults.MAX_RETRIES, help="Of an answer that is not a label.")
]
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


def options(prompts: Path | None, *, retries: int, dry_run: bool, yes: bool) -> "AskingOptions":
    """Return the options by which a run shows its cost and its progress in the terminal."""
    from viewchain.simulations.learners import AskingOptions, Prompts

    return AskingOptions(
        prompts=Prompts.read(prompts),
        retries=retries,
        before_asking=partial(_announce, dry_run=dry_run, yes=yes),
        progress=_progress,
    )


def _announce(askers: Sequence["Asker"], workload: "Workload", *, dry_run: bool, yes: bool) -> None:
    paid = 0
    for asker in askers:
        if asker.learner.remote or dry_run:
            answered = workload.answered_by(asker)
            calls = workload.questions - answered
            paid += calls
            typer.echo(
                f"{asker.learner.identity}: {calls:,} calls to make, and {answered:,} answered "
                f"already. An answer that is not a label takes up to {asker.retries} more."
            )
    if dry_run:
        raise typer.Exit
    if paid and not yes and sys.stdin.isatty():
        typer.confirm("Make these calls?", abort=True)


@contextmanager
def _progress(learner: str, questions: int) -> Iterator[Callable[[int], None]]:
    with progress_bar() as bar:
        yield partial(bar.advance, bar.add_task(learner[-40:], total=questions))
