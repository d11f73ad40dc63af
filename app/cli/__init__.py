"""The `viewchain` command. Each command imports what it needs, so that the others start quickly."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import viewchain
from viewchain.app.cli import (
    analysis,
    backups,
    collection,
    demo,
    efficiency,
    launching,
    learn,
    paying,
    people,
    preparation,
    prolific,
    running,
)
from viewchain.models.errors import InputError

cli = typer.Typer(
    help="Run 3D memory and naming experiments, and fit the Information Bottleneck model to them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    preparation.init,
    preparation.add_object,
    preparation.render,
    preparation.lexicon,
    collection.serve,
    collection.bots,
    launching.launch,
    collection.status,
    running.password,
    running.door,
    people.exclude,
    people.withdraw,
    paying.payments,
    backups.backup,
    backups.restore,
    collection.export,
    analysis.analyze,
    analysis.simulate,
):
    cli.command()(command)
cli.add_typer(prolific.cli, name="prolific")
cli.add_typer(efficiency.color, name="color")
cli.add_typer(efficiency.cli, name="efficiency")
cli.add_typer(learn.cli, name="learn")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"viewchain {viewchain.__version__}")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    # Imports and tables make many objects and little garbage, and none needs collecting at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can show β.
    # A job's time limit or a closed terminal ends it as Ctrl-C would, with nothing left half done.
    endings = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    endings = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]  # not nohup
    for each in endings:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        cli(arguments, prog_name="viewchain")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}"
        )
    finally:
        for each in endings:
            signal.signal(each, signal.SIG_DFL)
