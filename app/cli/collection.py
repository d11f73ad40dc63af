"""Commands that collect data and take them out."""

from contextlib import suppress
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
    task_names,
)

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from viewchain.experiments.design.study import Study
    from viewchain.experiments.routing.progress import Progress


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
    from viewchain.experiments.recruitment.gates import tasks_in_use

    start_logging()
    with serving(folder, host, port, workers) as server, suppress(KeyboardInterrupt):
        with server.store.database.read() as connection:
            _print_gates(server.study, connection)
            pages = ["dashboard", *tasks_in_use(connection)]
        typer.echo(f"Serving {folder}; Ctrl-C stops it. The dashboard, and participants' links:")
        for page in pages:
            typer.echo(f"  {server.url}/{page}")
        server.run_forever()


def bots(
    url: Annotated[str, typer.Argument(help="The address of a running `viewchain serve`.")],
    task: Annotated[str, typer.Option(help="memory, naming, canonical, words or learning.")],
    participants: Annotated[int, typer.Option(min=1, help="Fewer come if the study fills up.")],
    concurrency: Annotated[int, typer.Option(min=1, max=1000, help="How many at a time.")] = 4,
    seed: Seed = 0,
    dropout: Annotated[float, typer.Option(min=0, max=1, help="The share who leave early.")] = 0.05,
) -> None:
    """Send simulated participants to a server. Their data are kept apart from people's."""
    from viewchain.app.bot_client import Habits, run_bots

    (task,) = task_names([task])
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
    from viewchain.experiments.routing.progress import progress

    with open_store(folder, only_to_read=True) as store, store.database.read() as connection:
        batches = progress(connection)
        if batches:
            _print_batches(batches)
        else:
            typer.echo("Nobody has taken part yet.")
        _print_gates(load_study(folder), connection)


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
    from viewchain.experiments.database.tables import Cohort
    from viewchain.experiments.design.study import is_study
    from viewchain.experiments.files.names import choose
    from viewchain.experiments.running.export import export as export_data
    from viewchain.models.errors import InputError

    if is_study(out):
        raise InputError(f"{out} is a study folder; give another --out, such as {out / 'data'}")
    chosen = Cohort(choose(cohort, Cohort, "cohort")) if cohort else None
    with open_store(folder, only_to_read=True) as store:
        written, left_out = export_data(store.database, out, chosen, batch or ())
    typer.echo(f"Wrote {out}:")
    _print_batches(written)
    if left_out:
        typer.echo("Not in it; `viewchain export` takes these with --cohort or --batch:")
        _print_batches(left_out)


def _print_gates(study: "Study", connection: "Connection") -> None:
    from viewchain.experiments.recruitment.gates import get_gate
    from viewchain.experiments.running.launch import unlaunched_edits

    edited = unlaunched_edits(connection, study)
    for task in task_names(None):
        gate = get_gate(connection, task)
        phase = f"live, for at most {gate.cap:,} people" if gate.offer_id else "a pilot"
        if not study.settings.task(task).objects(study.objects):
            phase += " with no objects (see `viewchain add-object`)"
        waiting = " Your edits reach it only after `viewchain launch`." * (task in edited)
        typer.echo(f"{task} is {phase}, and {gate.door}.{waiting}")


def _print_batches(batches: list["Progress"]) -> None:
    print_table(
        ("Batch", "Cohort", "Task", "Object", "Responses", "Accepted", "Complete", "Participants"),
        (
            (
                *(each.batch.id, each.batch.cohort, each.batch.task.name, each.batch.object or "-"),
                f"{each.responses:,} of {each.needed:,}",
                each.acceptance,
                f"{each.depths[-1]:,} of {sum(each.depths):,}",
                f"{each.participants:,} ({each.finished:,} finished)",
            )
            for each in batches
        ),
    )
