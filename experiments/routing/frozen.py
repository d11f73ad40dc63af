"""Holding the study folder to the designs that were launched."""

from sqlalchemy import Connection

from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.design.conditions import Condition
from viewchain.experiments.design.stored import Design
from viewchain.experiments.design.study import Study
from viewchain.experiments.routing.batches import Batch, find_batches
from viewchain.models.errors import InputError


def require_unchanged(connection: Connection, study: Study, task: str) -> None:
    """Raise `InputError` if an edit to the folder would change what a live task's data mean."""
    live = find_batches(connection, task=task, cohort=Cohort.LIVE)
    changes = _changes(study, task, live) if live else []
    if changes:
        raise InputError(
            f"{task} is live, and these edits would change what its data mean. Undo them; or, if "
            "nothing is collected yet, `viewchain launch --undo`; or start a new study:\n"
            + "\n".join(f"- {change}" for change in dict.fromkeys(changes))
        )


def _changes(study: Study, task: str, live: list[Batch]) -> list[str]:
    if task not in study.tasks:
        return [f"{task} is no longer in `tasks`; to stop it, `viewchain door` closes it"]
    conditions = {condition.name: condition for condition in study.tasks[task].conditions}
    launched = {batch.condition for batch in live}
    if launched != set(conditions):
        # One that began later would differ in who came, and when, as well.
        names = ", ".join(sorted(launched))
        return [f"its conditions were {names}" if names else "it had no conditions"]
    return [
        change
        for batch in live
        for change in _changes_to_batch(study, conditions[batch.condition], batch)
    ]


def _changes_to_batch(study: Study, condition: Condition, batch: Batch) -> list[str]:
    task = condition.task
    if batch.object not in study.objects_of(task):
        return [f"the object {batch.object} is gone; `viewchain export` has any mesh of it"]

    # A release may reword a default text. The batch keeps its own, and that is no edit.
    written = {*study.own_text, *condition.text}
    present = Design.of(study, condition, batch.object).with_only_text(written)
    where = f", in the condition {condition.name}" if condition.name else ""
    changes = []
    for key, was in batch.design.differences(present).items():
        if key == "mesh":
            changes.append(
                f"the mesh of {batch.object} differs; `viewchain export` has the old one"
            )
        elif (text_key := key.removesuffix(" in text.toml")) in condition.text:
            changes.append(f"{task.name}.conditions.{condition.name}.{text_key} was {was!s:.400}")
        else:
            changes.append(f"{key} was {was!s:.400}{where}")
    if task.growable and task.chain_count < batch.task.chain_count:
        key = f"{task.name}.{task.growable[0]}"
        changes.append(f"{key} was {batch.task.chain_count}{where}; it can only grow")
    return changes
