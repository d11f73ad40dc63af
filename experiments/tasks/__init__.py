"""The tasks. Each is one module here and one of the same name in `static/tasks`."""

from experiments.tasks.base import Json, Task, Verdict
from experiments.tasks.memory import Memory
from experiments.tasks.naming import Naming

TASKS: dict[str, type[Task]] = {task.name: task for task in (Memory, Naming)}

__all__ = ["TASKS", "Json", "Memory", "Naming", "Task", "Verdict"]
