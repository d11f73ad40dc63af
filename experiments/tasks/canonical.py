"""The canonical-view task: turn the object, from a random start, to its most typical view."""

from typing import Any

import numpy as np

from viewchain.experiments.tasks.base import (
    VIEW_COLUMNS,
    Json,
    Response,
    Verdict,
    View,
    quaternion_cells,
    quaternion_columns,
    view_cells,
)
from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.one_trial import OneTrial
from viewchain.models.rotations import random_views


class _Pose(Response):
    view: View


class Canonical(OneTrial):
    name = "canonical"
    columns = VIEW_COLUMNS
    trial_columns = (*quaternion_columns("probe"), *quaternion_columns("response"))

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        return {"probe": random_views(rng, 1)[0].tolist()}

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked = _Pose.model_validate(response)
        return Verdict(checked.model_dump(), {"view": checked.view}, credit=1)

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        return {"view": bot.typical_view().tolist(), **bot.timing(12_000)}

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return [view_cells(payload["view"])]

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        cells = quaternion_cells(stimulus["probe"], "probe")
        if response:
            cells |= response | quaternion_cells(response["view"], "response")
        return cells
