"""Remember a dot's place in a shape. Places run from -1 to 1, with y up."""

import math
from typing import Any, Literal

import numpy as np
from PIL import Image, ImageDraw
from pydantic import Field

from viewchain.experiments.tasks import Bot, ChainedTask, Json, Response, Verdict


class Placement(Response):
    """What the page sends back."""

    x: float = Field(ge=-1, le=1)
    y: float = Field(ge=-1, le=1)


class Dot(ChainedTask):
    name = "dot"
    minutes = 4
    payload_keys = ("x", "y")
    feedback_keys = ("error",)
    picture_caption = "each chain's last three responses"

    shape: Literal["circle", "square"] = Field("circle", description='or "square"')
    exposure_ms: int = Field(1000, ge=16, description="")
    blank_ms: int = Field(1000, ge=0, description="")
    margin: float = Field(0.3, gt=0, description="in radii; a closer response is passed on")

    @property
    def shortest_trial_ms(self) -> float:
        return self.exposure_ms + self.blank_ms

    def random_payload(self, rng: np.random.Generator) -> Json:
        while True:
            x, y = rng.uniform(-1, 1, 2).tolist()
            if self._is_inside(x, y):
                return {"x": x, "y": y}

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        placed = Placement.model_validate(response)
        error = math.hypot(placed.x - stimulus["x"], placed.y - stimulus["y"])
        passed_on = error <= self.margin and self._is_inside(placed.x, placed.y)
        return Verdict(
            response=placed.model_dump(),
            payload={"x": placed.x, "y": placed.y} if passed_on else None,
            credit=max(0, 1 - error / self.margin),
            feedback={"error": round(error, 4)},
        )

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        """Memory drifts toward the middle of the dot's quadrant."""
        shown = np.array([stimulus["x"], stimulus["y"]])
        drift = bot.pull * (0.45 * np.sign(shown) - shown)
        x, y = np.clip(shown + drift + bot.rng.normal(0, 0.05, 2), -1, 1).tolist()
        return {"x": x, "y": y, **bot.timing(1500)}

    def picture(self, payloads: list[Json]) -> Image.Image:
        image = Image.new("RGB", (400, 400), "white")
        pen = ImageDraw.Draw(image)
        outline = pen.ellipse if self.shape == "circle" else pen.rectangle
        outline((1, 1, 398, 398), outline="gray", width=2)
        for place in payloads:
            pen.circle((200 + 200 * place["x"], 200 - 200 * place["y"]), 3, "royalblue")
        return image

    def _is_inside(self, x: float, y: float) -> bool:
        return self.shape == "square" or math.hypot(x, y) <= 1
