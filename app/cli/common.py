"""Arguments and terminal output that commands share."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

    from experiments.database import Database

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study folder.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the random numbers.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def open_database(folder: Path) -> "Database":
    from experiments.database import Database
    from experiments.study import require_study

    return Database(require_study(folder))


def progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description:<24}", markup=False), BarColumn(), MofNCompleteColumn()
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True))


def track(results: Iterator[Any], description: str, total: int) -> Iterator[Any]:
    with progress_bar() as bar:
        yield from bar.track(results, total, description=description)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns, never cut short, whatever the terminal's width."""
    table = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())
