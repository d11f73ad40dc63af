"""The answers that were outside the margin, and so did not enter a chain."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewchain.experiments.dataset import DataSet
from viewchain.models import Circle, InputError, Space
from viewchain.models.arrays import Floats
from viewchain.models.modes import nearest
from viewchain.models.rotations import FACES

_MARGINS_DEG = (15, 30, 45, 60, 90)


@dataclass(frozen=True)
class Rejections:
    """Every answer that was judged against the margin."""

    space: Space  # the sphere, or a circle
    points: Floats  # of the stimuli
    errors_deg: Floats
    rejected: np.ndarray

    def numbers(self) -> dict[str, Any]:
        numbers: dict[str, Any] = {
            "answers": len(self.rejected),
            "share": float(self.rejected.mean()),
            "accepted_at_margin_deg": {
                margin: float((self.errors_deg <= margin).mean()) for margin in _MARGINS_DEG
            },
        }
        if not isinstance(self.space, Circle):
            face = nearest(self.points, np.array(list(FACES.values())))
            numbers["share_by_nearest_face"] = {
                name: float(self.rejected[face == number].mean()) if number in face else None
                for number, name in enumerate(FACES)
            }
        return numbers


def find_rejections(data: DataSet, name: str, space: Space) -> Rejections:
    """Take an object's judged answers from trials.csv, or say why there are none."""
    if name not in data.trials:
        raise InputError(data.lacks("trials", name))
    trials = data.trials[name]
    if trials.judged is None or trials.rejected is None or not trials.judged.any():
        raise InputError("trials.csv has no status column to say which answers were rejected")
    stimuli = trials.stimuli[trials.judged]
    responses = trials.responses[trials.judged]
    errors = data.space.angles_deg(data.space.locate(stimuli), data.space.locate(responses))
    return Rejections(space, space.locate(stimuli), errors, trials.rejected[trials.judged])
