"""Arguments and terminal output that commands share."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

    from viewchain.experiments.store.opening import Store
    from viewchain.simulations.workers import Workers

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study folder.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the random numbers.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Objects = Annotated[
    list[str] | None, typer.Option("--object", metavar="NAME", help="By default, all.")
]
Jobs = Annotated[int | None, typer.Option(min=1, help="By default, one for each core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster instead.")
]
OneCohort = Annotated[
    str | None,
    typer.Option(metavar="live|pilot|simulated", help="By default, the first with any data."),
]
NoReport = Annotated[bool, typer.Option("--no-report", help="Skip it and the figures.")]
Wcs = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="The survey's files; by default they are downloaded."),
]


def start_work(
    command: str, out: Path, jobs: int | None = None, scheduler: str | None = None
) -> "Workers":
    """Refuses a folder that would only be refused after the work."""
    from viewchain.experiments.files.output import check_out
    from viewchain.simulations.workers import Workers

    check_out(out, command, ["views.csv" if command == "render" else "report.html"])
    return Workers(jobs, track, scheduler)


def open_store(folder: Path, *, only_to_read: bool = False) -> "Store":
    from viewchain.experiments.store import opening

    return opening.open_store(folder, only_to_read=only_to_read)


def confirm(question: str, *, yes: bool) -> None:
    """Go on only if the user agrees, now or by --yes."""
    if not yes:
        typer.confirm(question, abort=True)


def progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description:<24}", markup=False), BarColumn(), MofNCompleteColumn()
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True))


def track(results: Iterator[Any], description: str, total: int) -> Iterator[Any]:
    with progress_bar() as bar:
        yield from bar.track(results, total, description=description)


def print_result(notes: Iterable[str], written: Path) -> None:
    for note in notes:
        typer.echo(note)
    typer.echo(f"Wrote {written}")


def cell(value: float | None, form: str = ".3g") -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:z{form}}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns, never cut short, whatever the terminal's width."""
    table = [list(header), *([str(cell) for cell in row] for row in rows)]
    if len(table) == 1:
        return
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())
