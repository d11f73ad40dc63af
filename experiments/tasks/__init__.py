"""The tasks. Each is one module here and one of the same name in `static/tasks`."""

from experiments.tasks.base import Json, Task, Verdict
from experiments.tasks.canonical import Canonical
from experiments.tasks.learning import Learning
from experiments.tasks.memory import Memory
from experiments.tasks.naming import Naming
from experiments.tasks.words import Words

_KINDS: list[type[Task]] = [Memory, Naming, Canonical, Words, Learning]
TASKS = {task.name: task for task in _KINDS}

__all__ = ["TASKS", "Canonical", "Json", "Learning", "Memory", "Naming", "Task", "Verdict", "Words"]
