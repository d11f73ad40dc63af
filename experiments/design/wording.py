"""What participants read: the defaults, and a study's own text.toml over them.

A task's text.toml has its keys, which begin with its name, and its advert. A table named after a
kind of stimulus, such as ``[hue]``, rewords some of them for a study of that kind.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from viewchain.experiments.design.settings import DEFAULTS
from viewchain.experiments.files.blanks import BLANK, check_text
from viewchain.experiments.files.toml import read_toml, unknown_key
from viewchain.experiments.tasks import Task
from viewchain.experiments.tasks.registry import installed_tasks
from viewchain.experiments.tasks.stimulus_kinds import StimulusKind
from viewchain.models.errors import InputError

Text = dict[str, str]


@cache
def general_text() -> Text:
    """Return the default text that all tasks share."""
    return read_toml(DEFAULTS / "text.toml")


@cache
def task_text(task: type[Task], kind: StimulusKind) -> Text:
    """Return a task's default text, for a study of this kind."""
    path = task.folder() / "text.toml"
    content = read_toml(path)
    text = {key: value for key, value in content.items() if not isinstance(value, dict)}
    for key in (f"{task.name}_instructions", advert_key(task.name)):
        if key not in text:
            raise InputError(f"{path} needs the key {key}")
    for key in text:
        if not _belongs_to(key, task.name):
            raise InputError(f"{path}: rename {key} to {task.name}_{key}, as the task's own")
    return text | content.get(kind.name, {})


def advert_key(task: str) -> str:
    """Return the key of what recruiters show, which is no part of a task's design."""
    return f"advert_{task}"


def read_own_text(path: Path, tasks: Iterable[Task], kind: StimulusKind) -> Text:
    """Read and check a study's text.toml. The keys of tasks that it does not host are left out."""
    own = read_toml(path) if path.exists() else {}
    blanks = {key: BLANK.findall(text) for key, text in general_text().items()}
    unhosted = set(installed_tasks())
    for task in tasks:
        blanks |= task_blanks(task, kind)
        unhosted.remove(task.name)

    for key, text in own.items():
        if key in blanks:
            check_text(path, key, text, blanks[key])
        elif not any(_belongs_to(key, task) for task in unhosted):
            raise InputError(f"{path}: {unknown_key(key, blanks)}")
    language = own.get("language", general_text()["language"])
    if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z]{4})?(-([a-zA-Z]{2}|\d{3}))?", language):
        raise InputError(f"{path}: language must be a tag such as en, de or pt-BR")
    return {key: text for key, text in own.items() if key in blanks}


def task_blanks(task: Task, kind: StimulusKind) -> dict[str, list[str]]:
    """Return the {names} that each of a task's texts may use."""
    blanks = {}
    for key, text in task_text(type(task), kind).items():
        quotes_settings = key.endswith("_instructions") or key == advert_key(task.name)
        blanks[key] = list(task.figures("")) if quotes_settings else BLANK.findall(text)
    return blanks


def _belongs_to(key: str, task: str) -> bool:
    return key.startswith(f"{task}_") or key == advert_key(task)
