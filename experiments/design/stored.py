"""A design: everything that decides what a batch's data mean, and the form in which it is stored.

A stored design must open in every later release. So whoever renames or removes a task's setting,
or adds one whose default changes the task, adds a step to the task's ``upgrades``.
"""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

from viewchain.experiments.design.conditions import Condition
from viewchain.experiments.design.study import Study
from viewchain.experiments.design.wording import Text, advert_key, task_text
from viewchain.experiments.files.blanks import fill
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.tasks import Json, Task
from viewchain.experiments.tasks.registry import task_class
from viewchain.models.errors import InputError


@dataclass(frozen=True)
class Design:
    task: Task
    display: Display
    currency: str
    text: Text  # the task's own part of text.toml
    mesh: str | None  # SHA-256

    @classmethod
    def of(cls, study: Study, condition: Condition, object_name: str) -> Self:
        """Return the study's present design of one condition of a task, on one object."""
        task = condition.task.with_downloads()
        wording = study.text | condition.text
        text = {key: wording[key] for key in task_text(type(task), study.kind)}
        del text[advert_key(task.name)]
        mesh = None
        if task.kind and task.kind.has_meshes:
            mesh = hashlib.sha256(study.mesh(object_name).to_ply()).hexdigest()
        return cls(task, study.settings.display, study.settings.currency, text, mesh)

    @classmethod
    def from_stored(cls, task_name: str, stored: Json, *, mesh: str | None) -> Self:
        """Read what `stored` gave, in this or an earlier release."""
        kind_of_task = task_class(task_name)
        version = stored.get("version", 1)
        if version > design_version(kind_of_task):
            raise InputError("these data are from a newer viewchain; upgrade to open them")
        settings = dict(stored["task"])
        for upgrade in kind_of_task.upgrades[version - 1 :]:
            upgrade(settings)
        try:
            task = kind_of_task.model_validate(settings)
        except ValueError as error:
            raise InputError(
                f"the task {task_name} cannot read the settings under which its data were "
                f"collected. Install the version that they came from, or give it an upgrade:\n"
                f"{error}"
            ) from None
        display = Display.model_validate(stored["display"])
        return cls(task, display, stored["currency"], stored["text"], mesh)

    def stored(self) -> Json:
        """Return the design as it is stored, and exported."""
        return {
            "version": design_version(type(self.task)),
            "task": self.task.model_dump(mode="json"),
            "display": self.display.model_dump(mode="json"),
            "currency": self.currency,
            "text": self.text,
        }

    def instructions(self, text: Text) -> str:
        """Return the instructions in Markdown, with the rules in force listed under them.

        A design from before a rule had its text goes on without it, like those who began it.
        """
        rules = [f"- {self.text[key]}\n" for key in self.task.rule_keys() if key in self.text]
        whole = text[self.task.instructions_key] + ("\n\n" + "".join(rules) if rules else "")
        return fill(whole, self.task.figures(self.currency))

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


def design_version(task: type[Task]) -> int:
    """Return the version in which a task's designs are now stored."""
    return len(task.upgrades) + 1
