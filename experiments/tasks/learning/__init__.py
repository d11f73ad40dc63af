"""The learning task: study some of the last person's words, then name the whole domain."""

from viewchain.experiments.tasks.learning.task import Learning

__all__ = ["Learning"]
