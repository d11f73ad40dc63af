"""A task's table of study.toml, and the conditions that vary it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from viewchain.experiments.design.validation import require_table, validate
from viewchain.experiments.design.wording import Text, advert_key, task_blanks
from viewchain.experiments.files.blanks import check_text
from viewchain.experiments.tasks import Json, Task
from viewchain.experiments.tasks.stimulus_kinds import StimulusKind
from viewchain.models.errors import InputError

MAX_CONDITIONS = 32
# Not a number or a missing value, which readers of a table would take it for.
_NAME = re.compile(r"(?!([\d.]+|na|nan)$)[\w.]{1,40}")


@dataclass(frozen=True)
class Condition:
    """One way of running a task. A task without conditions has one, whose name is empty."""

    name: str
    task: Task  # with this condition's settings
    text: Text = field(default_factory=dict)  # what it rewords


def read_task(
    task_class: type[Task], table: Any, *, kind: StimulusKind, path: Path
) -> tuple[Task, list[Condition]]:
    """Return a task with the settings of its own table, and each of its conditions."""
    name = task_class.name
    shared = require_table(table, path=path, at=name)
    tables = shared.pop("conditions", {})
    if not isinstance(tables, dict) or not all(isinstance(each, dict) for each in tables.values()):
        raise InputError(
            f"{path}: each condition of {name} needs a table of its own, with a name and single "
            f"brackets, such as [{name}.conditions.short]"
        )
    for key, value in shared.items():
        if isinstance(value, dict) and key not in {*task_class.model_fields, "condition"}:
            raise InputError(f"{path}: [{name}.{key}] is unknown; is it [{name}.conditions.{key}]?")
    task = _settings(task_class, shared, kind=kind, path=path, at=name, other_keys=["conditions"])
    if len(tables) > MAX_CONDITIONS:
        raise InputError(f"{path}: {name} has more than the limit of {MAX_CONDITIONS} conditions")

    conditions = [
        _read_condition(task, shared, condition, changes, kind=kind, path=path)
        for condition, changes in tables.items()
    ]
    return task, conditions or [Condition("", task)]


def _read_condition(
    task: Task, shared: Json, name: str, table: Any, *, kind: StimulusKind, path: Path
) -> Condition:
    at = f"{task.name}.conditions.{name}"
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{path}: [{at}] needs another name: a word of up to 40 letters, digits and _, such "
            "as short or 1s"
        )
    changes = dict(table)
    changes |= require_table(changes.pop("text", {}), path=path, at=f"{at}.text")
    blanks = task_blanks(task, kind)
    del blanks[advert_key(task.name)]  # People read that before they have a condition.

    text = {key: changes.pop(key) for key in blanks if key in changes}
    for key, wording in text.items():
        check_text(path, f"{at}.{key}", wording, blanks[key])
    own = _settings(type(task), shared | changes, kind=kind, path=path, at=at, other_keys=[*blanks])
    return Condition(name, own, text)


def _settings(
    task_class: type[Task],
    table: Json,
    *,
    kind: StimulusKind,
    path: Path,
    at: str,
    other_keys: list[str],
) -> Task:
    if "stimulus_kind" in table:
        raise InputError(f"{path}: remove {at}.stimulus_kind; the study's `stimulus` sets it")
    settings = task_class.defaults_for(kind) | task_class.read_files(table, path.parent)
    return validate(task_class, settings, path=path, at=at, other_keys=other_keys)
