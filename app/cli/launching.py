"""The command that takes a task live."""

from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import StudyFolder, Yes, confirm, open_store, task_names
from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from viewchain.experiments.recruitment.sizing import Plan
    from viewchain.experiments.store.opening import Store

_LOW_HOURLY_PAY = {"USD": Decimal(8), "EUR": Decimal(7), "GBP": Decimal(6)}


def launch(
    folder: StudyFolder,
    tasks: Annotated[
        list[str] | None, typer.Option("--task", metavar="TASK", help="Repeat for more.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check and estimate.")] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Make it a pilot again, if it has collected nothing.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Check a task, estimate its size and cost, and freeze its design. From then on it is live."""
    from viewchain.experiments.design.study import load_study
    from viewchain.experiments.running.launch import launch as launch_tasks
    from viewchain.experiments.running.launch import undo_launch

    if undo and dry_run:
        raise InputError("give --undo or --dry-run, but not both")
    if not tasks and not dry_run:
        raise InputError(f"name the task, as in --task memory; there are {_and(task_names(None))}")
    names = task_names(tasks)
    with open_store(folder) as store:
        if undo:
            undo_launch(store, names)
            for name in names:
                typer.echo(f"{name} is a pilot again. Stop any recruitment that you have begun.")
            return

        study = load_study(folder)
        for plan in launch_tasks(study, store, names, dry_run=True):
            typer.echo(f"{plan.task.name}: ready, but not launched")
            for line in _describe(plan, study.settings.currency):
                typer.echo(f"  {line}")
        if closing := _pilots_to_close(store, names):
            typer.echo(
                f"The first launch closes the pilots of {_and(closing)}; "
                f"`viewchain door {folder} open --task TASK` opens one again."
            )
        if not dry_run:
            confirm(f"Launch {_and(names)}, and freeze the design?", yes=yes)
            launch_tasks(study, store, names)
            _say_live(store, folder, names)


def _describe(plan: "Plan", currency: str) -> list[str]:
    offer, task = plan.offer, plan.task
    bonus = f" without the bonus of up to {task.max_bonus:.2f}" if task.max_bonus else ""
    lines = [
        f"People needed: about {plan.people:,}, from {plan.basis}",
        f"Cap: {plan.cap:,} participants, of whom {plan.joined:,} have joined",
        f"Pay: {offer.terms.base_pay:.2f} {currency} for {plan.minutes:.0f} min, which is "
        f"{plan.hourly_pay} an hour{bonus}",
        f"Most it can cost: {plan.most:,} {currency}, with a fee of {offer.fee_percent}%",
    ]
    warnings = task.launch_warnings()
    if plan.cap < plan.people:
        warnings.append("The cap is below the estimate, so the task will probably not finish.")
    if offer.recruiter == "sona" and (offer.terms.base_pay or task.max_bonus):
        warnings.append(
            "This promises money on SONA. For credit alone, set base_pay and max_bonus to 0."
        )
    if 0 < plan.hourly_pay < _LOW_HOURLY_PAY.get(currency, 0):
        warnings.append("That is less an hour than recruiters allow; consider raising base_pay.")
    return lines + [f"Warning: {warning}" for warning in warnings]


def _pilots_to_close(store: "Store", launched: list[str]) -> list[str]:
    from viewchain.experiments.recruitment.gates import any_live

    with store.database.read() as connection:
        return [] if any_live(connection) else [t for t in task_names(None) if t not in launched]


def _say_live(store: "Store", folder: Path, names: list[str]) -> None:
    from viewchain.experiments.recruitment.gates import Door, get_gate

    with store.database.read() as connection:
        for name in names:
            door = get_gate(connection, name).door
            shut = f", but {door}: `viewchain door {folder} open --task {name}` lets people in"
            typer.echo(f"{name} is live{'' if door == Door.OPEN else shut}.")


def _and(names: list[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
