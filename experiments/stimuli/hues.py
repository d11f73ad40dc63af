"""A wheel of hues that differ in nothing else."""

from functools import cache

import numpy as np

from viewchain.experiments.stimuli.chips import hex_colors
from viewchain.models.arrays import Floats

# In CIELAB, under D65. At this lightness, a chroma of 39 would leave sRGB among the blues.
LIGHTNESS = 70
CHROMA = 38
STEPS = 720  # finer than a screen's eight bits can tell apart


def wheel_lab(angles: Floats) -> Floats:
    """Return the CIELAB color at each hue angle, in degrees. Shape (angles, 3)."""
    radians = np.radians(angles)
    lightness = np.full(len(angles), LIGHTNESS)
    return np.column_stack([lightness, CHROMA * np.cos(radians), CHROMA * np.sin(radians)])


@cache
def wheel_colors() -> dict[float, str]:
    """Return the sRGB color, such as #e990ad, at each step's angle."""
    angles = np.arange(STEPS) * 360 / STEPS
    return dict(zip(angles.tolist(), hex_colors(wheel_lab(angles)), strict=True))
