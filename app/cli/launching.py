"""The command that takes a task live."""

from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import StudyFolder, Yes, confirm, open_store
from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from viewchain.experiments.recruitment.sizing import Plan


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
    from viewchain.experiments.running.overview import overview

    if undo and dry_run:
        raise InputError("give --undo or --dry-run, but not both")
    if not tasks and not dry_run:
        hosted = _and(list(load_study(folder).tasks))
        raise InputError(f"name the task, as in --task memory; the study has {hosted}")
    with open_store(folder) as store:
        if tasks and undo:
            undo_launch(store, tasks)
            for name in tasks:
                typer.echo(f"{name} is a pilot again. Stop any recruitment that you have begun.")
            return

        study = load_study(folder)
        plans = launch_tasks(study, store, tasks or list(study.tasks), dry_run=True)
        names = [plan.task for plan in plans]
        for plan in plans:
            typer.echo(f"{plan.task} is ready:")
            for line in _describe(plan, study.settings.currency):
                typer.echo(f"  {line}")
        others = [task for task in study.tasks if task not in names]
        if others and not any(each.gate.is_live for each in overview(store).tasks.values()):
            typer.echo(
                f"The first launch closes the pilots of {_and(others)}; "
                f"`viewchain door {folder} open --task TASK` opens one again."
            )
        if dry_run:
            typer.echo("That was a dry run: nothing has changed.")
            return

        confirm(f"Launch {_and(names)}, and freeze the design?", yes=yes)
        launch_tasks(study, store, names)
        launched = overview(store).tasks
    for name in names:
        door = launched[name].gate.door
        shut = f", but {door}: `viewchain door {folder} open --task {name}` lets people in"
        typer.echo(f"{name} is live{'' if door == 'open' else shut}.")


def _describe(plan: "Plan", currency: str) -> list[str]:
    from viewchain.experiments.running.launch import launch_warnings

    offer = plan.offer
    if plan.needs[0].condition.name:
        lines = [f"People needed: about {plan.people:,}"]
        lines += [
            f"  {need.condition.name}: about {need.people:,} to come, for up to {need.cost:,} "
            f"{currency}, from {need.basis}"
            for need in plan.needs
        ]
    else:
        lines = [f"People needed: about {plan.people:,}, from {plan.needs[0].basis}"]
    bonus = f" without the bonus of up to {plan.max_bonus:.2f}" if plan.max_bonus else ""
    return [
        *lines,
        f"Cap: {plan.cap:,} participants, of whom {plan.joined:,} have joined",
        f"Pay: {offer.terms.base_pay:.2f} {currency} for {plan.minutes:.0f} min, which is "
        f"{plan.hourly_pay} an hour{bonus}",
        f"Most it can cost: {plan.most:,} {currency}, with a fee of {offer.fee_percent}%",
        *(f"Warning: {warning}" for warning in launch_warnings(plan, currency)),
    ]


def _and(names: list[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
