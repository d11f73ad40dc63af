"""The naming task: choose the word that best describes a view."""

from viewchain.experiments.tasks.naming.task import Naming

__all__ = ["Naming"]
