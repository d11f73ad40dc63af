"""Commands that take a study live and look after it."""

from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import StudyFolder, Tasks, Yes, open_study, task_names
from models.errors import InputError

if TYPE_CHECKING:
    from experiments.launch import Plan

_PROLIFIC_LEAST_AN_HOUR = {"USD": Decimal(8), "GBP": Decimal(6)}


def launch(
    folder: StudyFolder,
    tasks: Tasks = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check and estimate.")] = False,
) -> None:
    """Check a task, estimate its size and cost, and freeze its design. From then on it is live."""
    from experiments.launch import launch as launch_tasks
    from experiments.offers import Door, get_gate

    study, database = open_study(folder)
    for plan in launch_tasks(study, database, task_names(tasks), dry_run):
        typer.echo(f"{plan.task.name}: {'ready, but not launched' if dry_run else 'live'}")
        for line in _describe(plan, study.settings.currency):
            typer.echo(f"  {line}")
        with database.read() as connection:
            if (state := get_gate(connection, plan.task.name).door) != Door.OPEN:
                typer.echo(f"  It is {state}: `viewchain door {folder} open` lets people in.")


def _describe(plan: "Plan", currency: str) -> list[str]:
    offer, task = plan.offer, plan.task
    lines = [
        f"People needed: about {plan.people:,}, from {plan.basis}",
        f"Cap: {plan.cap:,} participants, of whom {plan.joined:,} have joined",
        f"Pay: {offer.terms.base_pay:.2f} {currency} for {plan.minutes:.0f} min, which is "
        f"{plan.hourly_pay} an hour"
        + f" without the bonus of up to {task.max_bonus:.2f}"
        * bool(task.max_bonus),
        f"Most it can cost: {plan.most:,} {currency}, with a fee of {offer.fee_percent}%",
    ]
    warnings = task.launch_warnings()
    if plan.cap < plan.people:
        warnings.append("The cap is below the estimate, so the task will probably not finish.")
    if offer.recruiter == "sona" and (offer.terms.base_pay or task.max_bonus):
        warnings.append(
            "This promises money on SONA. For credit alone, set base_pay and max_bonus to 0."
        )
    least = _PROLIFIC_LEAST_AN_HOUR.get(currency, 0)
    if offer.recruiter == "prolific" and plan.hourly_pay < least:
        warnings.append(f"Prolific asks for at least {least} {currency} an hour; raise base_pay.")
    return lines + [f"Warning: {warning}" for warning in warnings]


def door(
    folder: StudyFolder,
    state: Annotated[str, typer.Argument(metavar="open|paused|closed")],
    tasks: Tasks = None,
) -> None:
    """Open, pause or close a task to newcomers. Those at work can always finish."""
    from experiments.dataset.names import choose
    from experiments.offers import Door, set_gate

    state = choose(state, [each.value for each in Door], "state")
    with open_study(folder)[1].write() as connection:
        for task in task_names(tasks):
            set_gate(connection, task, door=state)
            typer.echo(f"{task} is {state}.")


def password(folder: StudyFolder) -> None:
    """Make a new password for the dashboard, and end all logins under the old one."""
    import secrets

    from werkzeug.security import generate_password_hash

    from experiments.database import set_fact

    new = secrets.token_urlsafe(15)
    with closing(open_study(folder)[1]) as database, database.write() as connection:
        set_fact(connection, "password", generate_password_hash(new))
    typer.echo(f"The dashboard's password, which is not shown again: {new}")


def exclude(
    folder: StudyFolder,
    who: Annotated[list[str], typer.Argument(help="Pseudonyms, recruiters' ids or codes.")],
    reason: Annotated[str, typer.Option(help="Kept, and exported.")] = "excluded",
    regrow: Annotated[bool, typer.Option("--regrow", help="Also cut their chains back.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Include them again.")] = False,
    yes: Yes = False,
) -> None:
    """Leave people's responses out of analyses. Nothing is deleted, and they are still paid."""
    from experiments import exclusion
    from experiments.roster import find_person

    database = open_study(folder)[1]
    with database.read() as connection:
        people = {(row := find_person(connection, each)).id: row.pseudonym for each in who}
        cost = exclusion.regrowth_cost(connection, list(people))
    price = (
        f"their {cost.own:,} responses and {cost.others:,} built on them: "
        f"{(cost.own + cost.others) / (cost.of or 1):.1%} of the {cost.of:,} so far"
    )
    if regrow and not undo:
        typer.echo(f"Regrowing cuts {price}. That cannot be undone.")
        if not yes:
            typer.confirm("Exclude, and cut?", abort=True)
    with database.write() as connection:
        if undo:
            exclusion.include(connection, list(people))
        else:
            exclusion.exclude(connection, list(people), reason, regrow)
    typer.echo(f"{'Included again' if undo else 'Excluded'}: {', '.join(people.values())}.")
    if cost.own and not undo:
        again = "`viewchain launch` raises the cap to replace them."
        typer.echo(again if regrow else f"With --regrow, it would also cut {price}.")


def withdraw(
    folder: StudyFolder,
    who: Annotated[str, typer.Argument(help="A pseudonym, recruiter's id or code.")],
    yes: Yes = False,
) -> None:
    """Erase, for good, the data of someone who withdraws their consent."""
    from experiments import exclusion
    from experiments.payments.ledger import Ledger
    from experiments.roster import find_person

    study, database = open_study(folder)
    with database.read() as connection:
        person = find_person(connection, who)
    ledger = Ledger(database, folder)
    if ledger.unsettled():
        raise InputError("a payout is open, and may be theirs; settle it with `viewchain payments`")
    accounts = [each for each in ledger.accounts() if each.session.row.person_id == person.id]
    if unpaid := sum(account.unpaid for account in accounts):
        typer.echo(
            f"They have earned {unpaid} {study.settings.currency} that is not yet paid. Erasing "
            "their id means that viewchain can no longer pay or approve them."
        )
    if not yes:
        typer.confirm(f"Erase all answers and ids of {person.pseudonym}, for good?", abort=True)
    with study.withdrawals.open("a", encoding="utf-8") as record:
        record.write(f"{person.pseudonym}\n")
    exclusion.withdraw(database, person.id)
    typer.echo(f"Erased {person.pseudonym}. Earlier backups and exports still hold their data.")


def backup(
    folder: StudyFolder,
    out: Annotated[Path | None, typer.Option(help="By default, a new file in DIR/backups.")] = None,
) -> None:
    """Copy the database as of one moment. It is safe while the server runs."""
    from experiments.storage import back_up

    study, database = open_study(folder)
    with database.read() as connection:
        typer.echo(f"Wrote {back_up(connection, study, out)}")


def restore(folder: StudyFolder, file: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Load a backup into a study's empty database."""
    from experiments import exclusion, storage
    from experiments.offers import Door, get_gate, set_gate
    from experiments.study import load_study

    study = load_study(folder)
    database = storage.open_database(study, to_restore=True)
    storage.restore(study, database, file)
    with database.write() as connection:  # They may have been closed since the backup.
        for task in task_names(None):
            if get_gate(connection, task).door == Door.OPEN:
                set_gate(connection, task, door=Door.PAUSED)
    if study.withdrawals.exists():
        exclusion.withdraw_again(database, study.withdrawals.read_text("utf-8").split())
    typer.echo(
        f"Restored {file} into {database}. Sessions and exclusions since then are not in it."
    )
    typer.echo(f"No task takes newcomers until `viewchain door {folder} open`.")
