"""The word-list task: type words that describe views. No object is shown."""

from viewchain.experiments.tasks.words.task import Words

__all__ = ["Words"]
