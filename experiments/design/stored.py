"""A design: everything that decides what a batch's data mean, and the form in which it is stored.

A stored design must open in every later release. So whoever adds, renames or removes a setting of
a task or of the display adds a step to `_UPGRADES`. A test fails until they do.
"""

import copy
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from viewchain.experiments.design.study import Study
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.tasks import TASKS, Json, Task
from viewchain.models.errors import InputError


def _limit_interruptions(task: str, stored: Json) -> None:
    stored["task"]["max_interruptions"] = 10 if task == "memory" else 0


# Each changes, in place, a stored design of one version into the next. The first version is 1.
_UPGRADES: list[Callable[[str, Json], None]] = [_limit_interruptions]


@dataclass(frozen=True)
class Design:
    task: Task
    display: Display
    currency: str
    text: dict[str, str]  # the task's own part of text.toml
    mesh: str | None  # SHA-256

    @classmethod
    def of(cls, study: Study, task: Task, object_name: str) -> Self:
        """Return the study's present design of a task on one object."""
        text = {key: value for key, value in study.text.items() if key.startswith(f"{task.name}_")}
        mesh = None
        if task.shows_object:
            mesh = hashlib.sha256(study.mesh(object_name).to_ply()).hexdigest()
        return cls(task, study.settings.display, study.settings.currency, text, mesh)

    @classmethod
    def from_stored(cls, task: str, stored: Json, *, mesh: str | None) -> Self:
        """Read what `stored` gave, in this or an earlier release."""
        stored = copy.deepcopy(stored)
        version = stored.get("version", 1)
        if version > design_version():
            raise InputError("these data are from a newer viewchain; upgrade to open them")
        for upgrade in _UPGRADES[version - 1 :]:
            upgrade(task, stored)
        settings = TASKS[task].model_validate(stored["task"])
        display = Display.model_validate(stored["display"])
        return cls(settings, display, stored["currency"], stored["text"], mesh)

    def stored(self) -> Json:
        """Return the design as it is stored, and exported."""
        return {
            "version": design_version(),
            "task": self.task.model_dump(mode="json"),
            "display": self.display.model_dump(mode="json"),
            "currency": self.currency,
            "text": self.text,
        }

    def differences(self, present: Self) -> Json:
        """Return this design's values that the present one has changed, by their keys in the files.

        A text that only one of the two has came or went with a release, and is no change of design.
        """
        ours, theirs = self._values(), present._values()
        return {key: ours[key] for key in ours if key in theirs and ours[key] != theirs[key]}

    def with_only_text(self, keys: set[str]) -> Self:
        return replace(self, text={key: self.text[key] for key in self.text if key in keys})

    def _values(self) -> Json:
        task = self.task
        return {
            **{f"{task.name}.{key}": value for key, value in task if key not in task.growable},
            **{f"display.{key}": value for key, value in self.display if self.mesh},
            **{f"{key} in text.toml": value for key, value in self.text.items()},
            "currency": self.currency,
            "mesh": self.mesh,
        }


def design_version() -> int:
    """Return the version in which this release stores designs."""
    return len(_UPGRADES) + 1
