"""The 330 color chips of the World Color Survey."""

import warnings
from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, Ints

ROWS, HUES = "ABCDEFGHIJ", 40


@dataclass(frozen=True)
class Chips:
    """In the order of their numbers. Column 0 of the palette holds the grays."""

    lab: Floats  # (chips, 3), under illuminant C
    rows: Ints
    columns: Ints

    @property
    def numbers(self) -> list[str]:
        return [str(number + 1) for number in range(len(self.lab))]

    @property
    def places(self) -> list[str]:
        """Such as F17."""
        return [f"{ROWS[row]}{column}" for row, column in zip(self.rows, self.columns, strict=True)]

    @property
    def hex(self) -> list[str]:
        """In sRGB, such as #7f7f7f."""
        return hex_colors(self.lab)

    @property
    def luv(self) -> Floats:
        from skimage.color.colorconv import lab2xyz, xyz2luv

        return xyz2luv(lab2xyz(self.lab, illuminant="C"), illuminant="C")

    def palette(self, values: Floats, outside: float = np.nan) -> Floats:
        """Values (chips, ...) laid out as (10, 41, ...)."""
        grid = np.full((len(ROWS), HUES + 1, *values.shape[1:]), outside, float)
        grid[self.rows, self.columns] = values
        return grid

    def hue_rotation(self, steps: int) -> Ints:
        """The chip whose name each one takes, when a system moves so many columns to the right."""
        index = self.palette(np.arange(len(self.lab), dtype=float))
        index[:, 1:] = np.roll(index[:, 1:], steps, axis=1)
        return index[self.rows, self.columns].astype(int)


def hex_colors(lab: Floats) -> list[str]:
    """Return CIELAB colors in sRGB, such as #7f7f7f."""
    return ["#" + rgb.tobytes().hex() for rgb in (255 * srgb(lab)).round().astype("u1")]


def srgb(lab: Floats) -> Floats:
    """From 0 to 1. Colors that a screen cannot show are clipped."""
    from skimage.color import lab2rgb

    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return lab2rgb(lab)
