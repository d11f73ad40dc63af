"""The memory task: see a view, wait, and turn the stimulus back to it."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
from pydantic import Field

from viewchain.experiments.dataset.limits import MAX_CHAINS, MAX_ITERATION
from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.chained import ChainedTask
from viewchain.experiments.tasks.memory.simulated import remember
from viewchain.experiments.tasks.responses import Json, Milliseconds, Response, Verdict
from viewchain.experiments.tasks.setting_types import Money
from viewchain.experiments.tasks.stimulus_kinds import StimulusKind, View
from viewchain.experiments.tasks.view_task import ViewTask

# A phase is stretched if it overruns by this share of its length, and by at least so long.
_OVERRUN_SHARE = 0.25
_EXPOSURE_OVERRUN_MS = 200
_BLANK_OVERRUN_MS = 500

_USUAL_EXPOSURE_MS = 4000
# One angle is taken in, and set, much sooner than three.
_ON_A_CIRCLE: Json = {
    "chains": 200,
    "iterations": 10,
    "exposure_ms": 500,
    "max_bonus": Decimal("1.50"),
}
_MINUTES_ON_A_CIRCLE = 12
# For hue, 30° passes 96% of people's answers. Orientation has the same share of its circle.
_DEFAULTS = {
    "hue": _ON_A_CIRCLE | {"margin_deg": 30},
    "orientation": _ON_A_CIRCLE | {"margin_deg": 15},
}
# An answer this close is flagged. On a circle, many honest ones come within a degree.
_EXACT_DEG = {"3d": 1.5, "hue": 0.3, "orientation": 0.15}


class _Reproduction(Response):
    view: View
    exposure_ms: Milliseconds
    blank_ms: Milliseconds
    exposure_frames: int = Field(ge=0, le=10**6)


def _limit_interruptions(settings: Json) -> None:
    settings["max_interruptions"] = 10


class Memory(ViewTask, ChainedTask):
    name = "memory"
    minutes = 30
    upgrades = (_limit_interruptions,)
    needs_naive_people = True
    fast_ms = 1000
    picture_caption = "each chain's last three responses"

    chains: int = Field(500, ge=1, le=MAX_CHAINS, description="for each object and condition")
    iterations: int = Field(20, ge=1, le=MAX_ITERATION, description="")
    trials_per_participant: int = Field(105, ge=1, le=10_000, description="")
    practice_trials: int = Field(3, ge=0, le=100, description="")
    practice_pass_mark: int = Field(
        2, ge=0, le=100, description="practice goes on until so many are within the margin..."
    )
    max_practice_trials: int = Field(
        10, ge=1, le=100, description="...or the session ends after this many"
    )
    max_misses_in_a_row: int = Field(10, ge=0, description="it also ends then; 0 for never")
    # Without a limit, hard views could be skipped at no cost.
    max_interruptions: int = Field(
        10, ge=0, description="and after so many trials hidden, closed or reloaded; 0 for never"
    )
    max_bonus: Money = Field(
        Decimal("3.50"),
        description="for one participant; a trial's share falls to nothing at the margin",
    )
    matching: bool = Field(False, description="true is the control: the target stays in view")
    exposure_ms: int = Field(_USUAL_EXPOSURE_MS, ge=16, le=60_000, description="")
    blank_ms: int = Field(1000, ge=0, le=60_000, description="")
    margin_deg: float = Field(
        45, gt=0, le=180, description="a response within this angle of its stimulus is passed on"
    )

    @classmethod
    def defaults_for(cls, kind: StimulusKind) -> Json:
        return super().defaults_for(kind) | _DEFAULTS.get(kind.name, {})

    def default_terms(self) -> Json:
        return self._fair_terms(self.minutes if self.kind.has_meshes else _MINUTES_ON_A_CIRCLE)

    @property
    def instructions_key(self) -> str:
        return "memory_matching_instructions" if self.matching else super().instructions_key

    def rule_keys(self) -> list[str]:
        in_force = {
            "memory_rule_margin": self.margin_deg < 180,
            "memory_rule_practice": self.pass_mark > 0,
            "memory_rule_misses": 0 < self.max_misses_in_a_row < self.trials_per_participant,
            "memory_rule_leaving": True,
            "memory_rule_interruptions": self.max_interruptions > 0,
        }
        return [key for key, applies in in_force.items() if applies]

    def seeds(self, rng: np.random.Generator) -> list[Json]:
        return [{"view": view} for view in self.kind.random_views(rng, self.chains)]

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        return {"view": payload["view"], **self.kind.random_probe(rng)}

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked = _Reproduction.model_validate(response)
        view = self.kind.checked(checked.view)
        error = self.kind.error_deg(stimulus["view"], view)
        return Verdict(
            response=checked.model_dump() | {"view": view},
            payload={"view": view} if error <= self.margin_deg else None,
            credit=max(0, 1 - error / self.margin_deg),
            feedback={"error_deg": round(error, 4)},
        )

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        return {
            "view": remember(self._under_this_design(bot), self.kind, stimulus["view"]),
            "exposure_ms": self.exposure_ms,
            "blank_ms": self.blank_ms,
            "exposure_frames": round(self.exposure_ms * 0.06),
            **bot.timing(9000),
        }

    def _under_this_design(self, bot: Bot) -> Bot:
        """A shorter look makes a vaguer memory. With the target in view, there is no bias."""
        if self.matching:
            return replace(bot, pull=0, noise_deg=bot.noise_deg / 3)
        usual_ms = _USUAL_EXPOSURE_MS if self.kind.has_meshes else _ON_A_CIRCLE["exposure_ms"]
        vagueness = min(max((usual_ms / self.exposure_ms) ** 0.25, 0.7), 1.5)
        return replace(bot, pull=vagueness * bot.pull, noise_deg=vagueness * bot.noise_deg)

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

    def marks(self, response: Json, feedback: Json, held_ms: float) -> list[str]:
        marks = super().marks(response, feedback, held_ms)
        exact_deg = _EXACT_DEG[self.kind.name] / (5 if self.matching else 1)
        if feedback.get("error_deg", 180) < exact_deg:
            marks.append("exact")
        return marks

    @property
    def unnamed_condition(self) -> str:
        return "matching" if self.matching else "memory"

    def table_columns(self) -> tuple[str, ...]:
        return ("chain", "iteration", *self.kind.table_columns())

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        return super().rows(chain, iteration, self.kind.cells(payload["view"]))

    def trial_columns(self) -> tuple[str, ...]:
        return (
            *self.kind.columns("stimulus"),
            *self.kind.probe_columns(),
            *self.kind.columns("response"),
            *("error_deg", "exposure_ms", "exposure_frames", "blank_ms"),
        )

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        cells: Json = {}
        if stimulus:
            cells |= self.kind.cells(stimulus["view"], "stimulus") | self.kind.probe_cells(stimulus)
        if response:
            cells |= response | self.kind.cells(response["view"], "response")
        return cells
