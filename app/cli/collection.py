"""Commands that collect data and take them out."""

from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import (
    Port,
    Seed,
    StudyFolder,
    open_store,
    print_table,
    progress_bar,
)
from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from viewchain.experiments.design.study import Study
    from viewchain.experiments.routing.progress import Progress
    from viewchain.experiments.running.overview import TaskOverview
    from viewchain.experiments.store.opening import Store


def serve(
    folder: StudyFolder,
    host: Annotated[
        str, typer.Option(help="By default, only this machine can connect.")
    ] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, max=64, help="Server processes; by default 1, or up to 4 on PostgreSQL."
        ),
    ] = None,
) -> None:
    """Serve the study's tasks to participants."""
    from viewchain.app.server import serving, start_logging
    from viewchain.experiments.running.overview import overview

    start_logging()
    with serving(folder, host, port, workers) as server, suppress(KeyboardInterrupt):
        tasks = overview(server.store).tasks
        _print_tasks(tasks, server.store, server.study)
        pages = ["dashboard", *(name for name, task in tasks.items() if task.in_use)]
        typer.echo(f"Serving {folder}; Ctrl-C stops it. The dashboard, and participants' links:")
        for page in pages:
            typer.echo(f"  {server.url}/{page}")
        server.run_forever()


def bots(
    url: Annotated[str, typer.Argument(help="The address of a running `viewchain serve`.")],
    task: Annotated[str, typer.Option(help="Such as memory or naming.")],
    participants: Annotated[int, typer.Option(min=1, help="Fewer come if the study fills up.")],
    concurrency: Annotated[int, typer.Option(min=1, max=1000, help="How many at a time.")] = 4,
    seed: Seed = 0,
    dropout: Annotated[float, typer.Option(min=0, max=1, help="The share who leave early.")] = 0.05,
) -> None:
    """Send simulated participants to a server. Their data are kept apart from people's."""
    from viewchain.app.bot_client import Habits, run_bots

    with progress_bar() as bar:
        answers = bar.add_task(f"Simulated {task} trials", total=None)
        outcomes = run_bots(
            url,
            task,
            participants,
            concurrency,
            seed,
            Habits(dropout),
            lambda *_: bar.advance(answers),
        )
        bar.update(answers, total=bar.tasks[0].completed)
    full = " The task is full." if outcomes["turned away"] else ""
    typer.echo(
        f"Bots that finished: {outcomes['finished']}. Left early: {outcomes['dropped out']}.{full}"
    )


def status(folder: StudyFolder) -> None:
    """Show how far each task and object has come."""
    from viewchain.experiments.design.study import load_study
    from viewchain.experiments.running.overview import overview

    with open_store(folder, only_to_read=True) as store:
        found = overview(store)
        if found.batches:
            _print_batches(found.batches, cost=found.cost)
        else:
            typer.echo("Nobody has taken part yet.")
        try:
            study = load_study(folder)
        except InputError:  # What is stored can be shown all the same.
            _print_tasks(found.tasks, store, None)
            raise
        _print_tasks(found.tasks, store, study)


def export(
    folder: StudyFolder,
    out: Annotated[Path, typer.Option(metavar="DATA", help="The data set folder to write.")],
    cohort: Annotated[
        str | None,
        typer.Option(
            metavar="live|pilot|simulated",
            help="By default live, or else the one with most responses.",
        ),
    ] = None,
    batch: Annotated[
        list[int] | None, typer.Option(help="Exactly these batches, as `status` numbers them.")
    ] = None,
) -> None:
    """Write the study's data as a data set folder."""
    from viewchain.experiments.running.export import export_study

    print_export(out, export_study(folder, out, cohort=cohort, batches=batch or ()))


def print_export(out: Path, exported: tuple[list["Progress"], list["Progress"]]) -> None:
    written, left_out = exported
    typer.echo(f"Wrote {out}:")
    _print_batches(written)
    if left_out:
        typer.echo("Not in it; `viewchain export` takes these with --cohort or --batch:")
        _print_batches(left_out)


def _print_tasks(tasks: dict[str, "TaskOverview"], store: "Store", study: "Study | None") -> None:
    from viewchain.experiments.running.launch import unlaunched_edits

    edited = unlaunched_edits(store, study) if study else []
    for name, task in tasks.items():
        gate = task.gate
        phase = f"live, for at most {gate.cap:,} people" if gate.is_live else "a pilot"
        if study and name in study.tasks and not study.objects_of(study.task(name)):
            phase += " with no objects (see `viewchain add-object`)"
        waiting = " Your edits reach it only after `viewchain launch`." if name in edited else ""
        typer.echo(f"{name} is {phase}, and {gate.door}.{waiting}")


def _print_batches(batches: list["Progress"], *, cost: dict[int, Decimal] | None = None) -> None:
    has_conditions = any(each.batch.condition for each in batches)
    rows = []
    for each in batches:
        batch = each.batch
        row = {"Batch": batch.id, "Cohort": batch.cohort, "Task": batch.task.name}
        row["Object"] = batch.object or "-"
        if has_conditions:
            row["Condition"] = batch.condition or "-"
        row["Responses"] = f"{each.responses:,} of {each.needed:,}"
        row["Accepted"] = each.acceptance
        row["Complete"] = f"{each.depths[-1]:,} of {sum(each.depths):,}"
        row["Participants"] = f"{each.participants:,} ({each.finished:,} finished)"
        if cost:
            row["Cost"] = f"{cost[batch.id]:,} {batch.design.currency}"
        rows.append(row)
    print_table(list(rows[0]), [list(row.values()) for row in rows])
