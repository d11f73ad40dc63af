"""The memory task: see a view, wait, and turn the object back to it."""

from decimal import Decimal
from typing import Any

import numpy as np
from pydantic import Field

from viewchain.experiments.tasks.base import (
    VIEW_COLUMNS,
    Json,
    Milliseconds,
    Money,
    Response,
    Task,
    Verdict,
    View,
    quaternion_cells,
    quaternion_columns,
    view_cells,
)
from viewchain.experiments.tasks.bot import Bot
from viewchain.models.rotations import angle_between, random_views

_FAST_MS = 1000
_EXACT_DEG = 1.5
# A phase is stretched if it overruns by this share of its length, and by at least so long.
_OVERRUN_SHARE = 0.25
_EXPOSURE_OVERRUN_MS = 200
_BLANK_OVERRUN_MS = 500


class _Reproduction(Response):
    view: View
    exposure_ms: Milliseconds
    blank_ms: Milliseconds
    exposure_frames: int = Field(ge=0, le=10**6)


class Memory(Task):
    name = "memory"
    growable = ("chains",)
    columns = ("chain", "iteration", *VIEW_COLUMNS, "condition")
    first_row = 0
    needs_naive_people = True
    trial_columns = (
        *quaternion_columns("stimulus"),
        *quaternion_columns("probe"),
        *quaternion_columns("response"),
        "error_deg",
        "exposure_ms",
        "exposure_frames",
        "blank_ms",
    )

    chains: int = Field(500, ge=1, le=100_000)
    iterations: int = Field(20, ge=1, le=500)
    trials_per_participant: int = Field(105, ge=1, le=10_000)
    practice_trials: int = Field(3, ge=0, le=100)
    practice_pass_mark: int = Field(2, ge=0, le=100)
    max_misses_in_a_row: int = Field(10, ge=0)
    max_interruptions: int = Field(10, ge=0)  # or hard views could be skipped at no cost
    matching: bool = False  # the control: the target stays in view, and nothing is remembered
    exposure_ms: int = Field(4000, ge=16, le=60_000)
    blank_ms: int = Field(1000, ge=0, le=60_000)
    margin_deg: float = Field(45, gt=0, le=180)
    max_bonus: Money = Decimal("3.50")

    @property
    def chain_count(self) -> int:
        return self.chains

    @property
    def chain_length(self) -> int:
        return self.iterations

    @property
    def shortest_trial_ms(self) -> float:
        return 0 if self.matching else self.exposure_ms + self.blank_ms

    def was_stretched(self, response: Json) -> bool:
        phases = [
            (response["exposure_ms"], self.exposure_ms, _EXPOSURE_OVERRUN_MS),
            (response["blank_ms"], self.blank_ms, _BLANK_OVERRUN_MS),
        ]
        return any(
            shown - designed > max(_OVERRUN_SHARE * designed, least)
            for shown, designed, least in phases
        )

    @property
    def instructions_key(self) -> str:
        return "memory_matching_instructions" if self.matching else super().instructions_key

    def seeds(self, rng: np.random.Generator) -> list[Json]:
        return [{"view": view} for view in random_views(rng, self.chains).tolist()]

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        return {"view": payload["view"], "probe": random_views(rng, 1)[0].tolist()}

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked = _Reproduction.model_validate(response)
        error = float(angle_between(stimulus["view"], checked.view))
        return Verdict(
            response=checked.model_dump(),
            payload={"view": checked.view} if error <= self.margin_deg else None,
            credit=max(0, 1 - error / self.margin_deg),
            feedback={"error_deg": round(error, 4)},
        )

    def marks(self, response: Json, feedback: Json, held_ms: float) -> list[str]:
        fast = min(response["response_ms"], held_ms - self.shortest_trial_ms) < _FAST_MS
        exact = feedback.get("error_deg", 180) < (_EXACT_DEG / 5 if self.matching else _EXACT_DEG)
        return ["fast"] * fast + ["exact"] * exact

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        return {
            "view": bot.remember(np.array(stimulus["view"])).tolist(),
            "exposure_ms": self.exposure_ms,
            "blank_ms": self.blank_ms,
            "exposure_frames": round(self.exposure_ms * 0.06),
            **bot.timing(9000),
        }

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        cells = {"chain": chain, "iteration": iteration, **view_cells(payload["view"])}
        return [cells | {"condition": "matching" if self.matching else "memory"}]

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        cells: Json = {}
        if stimulus:  # It is erased if the person whose response it was withdraws.
            cells |= quaternion_cells(stimulus["view"], "stimulus")
            cells |= quaternion_cells(stimulus["probe"], "probe")
        if response:
            cells |= response | quaternion_cells(response["view"], "response")
        return cells
