"""Commands that copy a study's database, and go back to a copy."""

from pathlib import Path
from typing import Annotated

import typer

from viewchain.app.cli.common import StudyFolder


def backup(
    folder: StudyFolder,
    out: Annotated[Path | None, typer.Option(help="By default, a new file in DIR/backups.")] = None,
) -> None:
    """Copy the database as of one moment. It is safe while the server runs."""
    from viewchain.experiments.running.backup import back_up_study

    typer.echo(f"Wrote {back_up_study(folder, out=out)}")


def restore(folder: StudyFolder, file: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Go back to a backup. The present database is set aside, and nobody is paid twice."""
    from viewchain.experiments.running.restore import restore as restore_study

    restored = restore_study(folder, file)
    typer.echo(f"Restored {file}. Payouts, approvals, withdrawals and the password are kept.")
    if restored.answers_lost is None:
        typer.echo("Any sessions, answers and exclusions since that backup are lost.")
        if restored.set_aside:
            typer.echo(f"What was left of the old database is in {restored.set_aside}.")
    else:
        typer.echo(
            f"The old database is in {restored.set_aside}. It alone has "
            f"{restored.answers_lost:,} answers, and any exclusions since the backup."
        )
        typer.echo("Keep it there: `viewchain payments` finds in it anyone who has joined since.")
    if restored.lost_launch:
        typer.echo(
            "The backup is from before a launch, so that task is a pilot again, and closed. "
            "`viewchain launch` it again before you open it."
        )
    if restored.paused:
        tasks = " ".join(f"--task {task}" for task in restored.paused)
        typer.echo(f"No task takes newcomers until `viewchain door {folder} open {tasks}`.")
