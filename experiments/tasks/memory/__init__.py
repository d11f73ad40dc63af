"""The memory task: see a view, wait, and turn the object back to it."""

from viewchain.experiments.tasks.memory.task import Memory

__all__ = ["Memory"]
