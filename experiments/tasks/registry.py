"""Finding tasks by name. Ours are the packages beside this file; others are entry points."""

import inspect
import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from viewchain.experiments.tasks.base import Task
from viewchain.models.errors import InputError

GROUP = "viewchain.tasks"
# Keys of study.toml, addresses of the server, and tables of a data set.
_TAKEN_NAMES = {
    *("id", "title", "currency", "lease_minutes", "stimulus", "tasks", "display", "recruitment"),
    *("recruiter", "desktop_only", "fee_percent", "api", "dashboard", "health", "meshes", "static"),
    *("trials", "participants", "questions", "lexicon", "colors", "advert"),
}


def installed_tasks() -> list[str]:
    """Return the names of all tasks that a study could list."""
    return sorted(_entry_points())


@cache
def task_class(name: str) -> type[Task]:
    """Return the task of this name. Raises `InputError` if it is not installed, or is unsound."""
    found = _entry_points().get(name, [])
    if not found:
        raise InputError(
            f"there is no task called {name!r}; install the package that has it, or choose from: "
            f"{', '.join(installed_tasks())}"
        )
    if len(found) > 1:
        sources = " and ".join(each.value for each in found)
        raise InputError(f"{sources} are both called {name}; uninstall or rename one")
    task = found[0].load()
    if problem := _problem_with(task, name):
        raise InputError(f"the task {name}, from {found[0].value}, {problem}")
    return task


@cache
def _entry_points() -> dict[str, list[EntryPoint]]:
    by_name: dict[str, list[EntryPoint]] = {}
    for entry_point in [*_our_own(), *entry_points(group=GROUP)]:
        by_name.setdefault(entry_point.name, []).append(entry_point)
    return by_name


def _our_own() -> list[EntryPoint]:
    """Not in the package's metadata, which is out of date in a clone that was only pulled."""
    names = [path.parent.name for path in Path(__file__).parent.glob("*/task.py")]
    return [EntryPoint(name, f"{__package__}.{name}:{name.capitalize()}", GROUP) for name in names]


def _problem_with(task: type[Task], name: str) -> str | None:
    if not (isinstance(task, type) and issubclass(task, Task)):
        return "is not a subclass of viewchain.experiments.tasks.Task"
    if getattr(task, "name", None) != name:
        return f'needs name = "{name}", as its entry point has'
    if name in _TAKEN_NAMES or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        return "needs another name: of lower-case letters, digits and _, and not one of viewchain's"
    if inspect.isabstract(task):
        return f"lacks {', '.join(sorted(task.__abstractmethods__))}"
    for file in ("text.toml", "codebook.md", "static/task.js"):
        if not (task.folder() / file).is_file():
            return f"lacks {task.folder() / file}; see that its package includes that file"
    return None
