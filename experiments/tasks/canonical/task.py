"""The canonical-view task: turn the object, from a random start, to its most typical view."""

from typing import Any

import numpy as np

from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.one_trial import OneTrialTask
from viewchain.experiments.tasks.responses import Json, Response, Verdict
from viewchain.experiments.tasks.stimulus_kinds import VIEWS_3D, View
from viewchain.experiments.tasks.view_task import ViewTask
from viewchain.models.rotations import views_at


class _Pose(Response):
    view: View


class Canonical(OneTrialTask, ViewTask):
    name = "canonical"
    stimulus_kinds = (VIEWS_3D.name,)
    picture_caption = "the views chosen"

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        return self.kind.random_probe(rng)

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked = _Pose.model_validate(response)
        payload = {"view": self.kind.checked(checked.view)}
        return Verdict(checked.model_dump() | payload, payload, credit=1)

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        """Upright and from a little above: mostly at three quarters, sometimes from the side."""
        azimuth = bot.rng.choice([-90, -45, 0, 45, 90], p=[0.12, 0.33, 0.1, 0.33, 0.12])
        view = views_at(*bot.rng.normal([azimuth, 15, 0], [12, 8, 4]))
        return {"view": view.tolist(), **bot.timing(12_000)}

    def table_columns(self) -> tuple[str, ...]:
        return self.kind.table_columns()

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return [self.kind.cells(payload["view"])]

    def trial_columns(self) -> tuple[str, ...]:
        return (*self.kind.probe_columns(), *self.kind.columns("response"))

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        cells = self.kind.probe_cells(stimulus)
        if response:
            cells |= response | self.kind.cells(response["view"], "response")
        return cells
