"""The camera and the light, which every renderer follows."""

import math

from pydantic import BaseModel, ConfigDict, Field, field_validator

GAMMA = 2.2
_FILL = 0.94  # the share of the picture's width that the object's bounding sphere takes


class Display(BaseModel):
    """A surface of gray g shows as ``g · (ambient + (1 − ambient) · cos(light))^(1 / GAMMA)``."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    field_of_view_deg: float = Field(25, ge=2, le=90, description="")
    light: tuple[float, float, float] = Field(
        (-0.35, 0.45, 0.82), description="where it comes from: right, up, toward the viewer"
    )
    ambient: float = Field(0.08, ge=0, le=1, description="")
    background: float = Field(1, ge=0, le=1, description="0 is black and 1 is white")

    @field_validator("light")
    @classmethod
    def _has_a_direction(cls, light: tuple[float, float, float]) -> tuple[float, float, float]:
        if not any(light):
            raise ValueError("needs a direction; it cannot be [0, 0, 0]")
        return light

    @property
    def focal_length(self) -> float:
        """In half widths of the picture."""
        return 1 / math.tan(math.radians(self.field_of_view_deg) / 2)

    @property
    def distance(self) -> float:
        """From the camera to the object's centre, in object radii."""
        return math.hypot(1, self.focal_length / _FILL)
