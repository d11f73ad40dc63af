"""Tasks: what participants do. Each is a package that holds everything of its own.

This package offers what a task is built from, whether it is ours or a lab's own.
"""

from viewchain.experiments.tasks.base import Task
from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.chained import ChainedTask
from viewchain.experiments.tasks.one_trial import OneTrialTask
from viewchain.experiments.tasks.responses import Json, Response, Verdict

__all__ = ["Bot", "ChainedTask", "Json", "OneTrialTask", "Response", "Task", "Verdict"]
