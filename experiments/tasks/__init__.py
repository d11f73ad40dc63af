"""The tasks. Each is one module here and one of the same name in `static/tasks`."""

from viewchain.experiments.tasks.base import Json, Task, Verdict
from viewchain.experiments.tasks.canonical import Canonical
from viewchain.experiments.tasks.learning import Learning
from viewchain.experiments.tasks.memory import Memory
from viewchain.experiments.tasks.naming import Naming
from viewchain.experiments.tasks.words import Words

_KINDS: list[type[Task]] = [Memory, Naming, Canonical, Words, Learning]
TASKS = {task.name: task for task in _KINDS}

__all__ = ["TASKS", "Canonical", "Json", "Learning", "Memory", "Naming", "Task", "Verdict", "Words"]
