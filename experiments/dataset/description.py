"""What the analyses take from a data set's study.json."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from viewchain.experiments.dataset.conditions import Label, condition_key
from viewchain.experiments.files.names import label_key
from viewchain.experiments.files.text import read_text
from viewchain.models.errors import InputError


@dataclass(frozen=True)
class Description:
    period: float | None = None  # of a circle, in degrees
    # Whether each batch of memory is a matching control, by the keys of its object and condition.
    controls: dict[Label, bool] = field(default_factory=dict)

    def is_matching(self, name: str, condition: str) -> bool:
        """Say whether a condition is a matching control: by its design, or else by its name."""
        key = condition_key(condition)
        return self.controls.get((label_key(name), key), key == "matching")


def read_description(path: Path) -> Description:
    """Read a study.json. Other programs have files of that name, so no key is required."""
    try:
        content = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}); correct it, or remove it") from None
    period = _inside(content, "period")
    if isinstance(period, bool) or not isinstance(period, int | float | None):
        raise InputError(f"{path}: period is {period!r}; give a number of degrees, such as 180")

    controls = {}
    batches = _inside(content, "batches")
    for batch in batches if isinstance(batches, list) else []:
        matching = _inside(batch, "design", "task", "matching")
        if isinstance(matching, bool):
            name = label_key(str(batch.get("object")))
            controls[name, condition_key(str(batch.get("condition") or ""))] = matching
    return Description(period, controls)


def _inside(content: Any, *keys: str) -> Any:
    """Follow keys through nested objects, and return None if one is not there."""
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content
