"""The canonical-view task: turn the object, from a random start, to its most typical view."""

from viewchain.experiments.tasks.canonical.task import Canonical

__all__ = ["Canonical"]
