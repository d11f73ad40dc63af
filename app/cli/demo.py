"""The whole path from an object to a report, with simulated participants."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from viewchain.app.cli import analysis, collection, learn, running
from viewchain.app.cli.common import Port
from viewchain.models.errors import InputError

_TITLE = "viewchain demo"
_SMALL: dict[str, Any] = {
    "memory": {"chains": 200},
    "naming": {"views": 648, "names_per_view": 5},
    "canonical": {"responses": 40},
    "words": {"responses": 20},
    "learning": {"chains": 6, "generations": 6},
}


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default, viewchain-demo.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="At the paper's size.")] = False,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Stop after the report.")] = False,
    port: Port = 0,
) -> None:
    """Run a pilot with simulated participants, analyse and fit it, and serve it for you to try."""
    from viewchain.app.server import serving
    from viewchain.experiments.design.creation import create_study
    from viewchain.experiments.design.study import is_study, load_study

    os.environ.pop("DATABASE_URL", None)  # It would be some real study's.
    folder = folder or Path("viewchain-demo-full" if full else "viewchain-demo")
    title = f"{_TITLE}, full size" if full else _TITLE
    if not is_study(folder):
        create_study(folder, ["shoe"], title=title, **({} if full else _SMALL))
    elif load_study(folder).settings.title != title:
        raise InputError(f"{folder} holds another study; give the demo a folder of its own")

    with serving(folder) as server:
        for task in server.study.tasks:
            collection.bots(server.url, task, participants=10_000)
    collection.export(folder, folder / "data", "simulated")
    analysis.analyze(folder / "data", folder / "analysis")
    analysis.simulate(folder / "data", folder / "results")
    learn.chains.analyze(folder / "data", folder / "learning")
    typer.echo("\nThe reports:")
    for results in ("analysis", "results", "learning"):
        typer.echo(f"  {(folder / results / 'report.html').resolve().as_uri()}")
    if not no_serve:
        running.password(folder)
        collection.serve(folder, port=port)
