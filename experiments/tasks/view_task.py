"""Tasks that show the study's own stimuli: views of its 3D objects, hues or orientations."""

from typing import TYPE_CHECKING

import numpy as np

from viewchain.experiments.tasks.base import Task
from viewchain.experiments.tasks.responses import Json
from viewchain.experiments.tasks.stimulus_kinds import STIMULUS_KINDS, VIEWS_3D, StimulusKind

if TYPE_CHECKING:
    from PIL.Image import Image


class ViewTask(Task):
    """Its payloads have a ``view``: a quaternion or, on a circle, a list of one angle."""

    stimulus_kind: str = VIEWS_3D.name  # from the study's `stimulus`, not from the task's table

    @classmethod
    def defaults_for(cls, kind: StimulusKind) -> Json:
        return {"stimulus_kind": kind.name}

    @property
    def kind(self) -> StimulusKind:
        return STIMULUS_KINDS[self.stimulus_kind]

    def random_payload(self, rng: np.random.Generator) -> Json:
        return {"view": self.kind.random_views(rng, 1)[0]}

    def picture(self, payloads: list[Json]) -> "Image":
        from viewchain.experiments.tasks.density_pictures import draw_density

        return draw_density(self.kind, [payload["view"] for payload in payloads])
