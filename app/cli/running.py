"""Commands that decide who gets into a running study."""

from typing import Annotated

import typer

from viewchain.app.cli.common import StudyFolder, open_store


def door(
    folder: StudyFolder,
    state: Annotated[str, typer.Argument(metavar="open|paused|closed")],
    tasks: Annotated[
        list[str] | None,
        typer.Option(
            "--task", metavar="TASK", help="By default all, except pilots that a launch has closed."
        ),
    ] = None,
) -> None:
    """Open, pause or close a task to newcomers. Those at work can always finish."""
    from viewchain.experiments.files.names import choose
    from viewchain.experiments.recruitment.gates import Door
    from viewchain.experiments.running.doors import set_doors

    chosen = Door(choose(state, [each.value for each in Door], "state"))
    with open_store(folder) as store:
        names = set_doors(store, chosen, tasks=tasks or ())
    for task in names:
        typer.echo(f"{task} is {chosen}.")


def password(folder: StudyFolder) -> None:
    """Make a new password for the dashboard, and end all logins under the old one."""
    import secrets

    from werkzeug.security import generate_password_hash

    from viewchain.experiments.store.logins import set_password_hash

    new = secrets.token_urlsafe(15)
    with open_store(folder) as store:
        set_password_hash(store, generate_password_hash(new))
    typer.echo(f"The dashboard's password, which is not shown again: {new}")
