"""The color that people saw at each angle of a circle."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewchain.experiments.files.tables import read_table
from viewchain.models import Circle, InputError
from viewchain.models.arrays import Floats

_HEX_COLOR = re.compile(r"#?([0-9a-fA-F]{6})")


@dataclass(frozen=True)
class AngleColors:
    circle: Circle
    points: Floats
    srgb: Floats  # (points, 3), from 0 to 1

    def at(self, points: Floats) -> Floats:
        """Return the color of the listed angle nearest to each point."""
        return self.srgb[self.circle.snap(points, self.points)]


def read_angle_colors(path: Path, circle: Circle, *, radians: bool = False) -> AngleColors:
    """Read a table of ``angle`` and ``srgb``, such as #F6256F."""
    table = read_table(path, ("angle", "srgb"))
    if not table.lines:
        raise InputError(f"{path} has no rows")

    angles = table.numbers("angle")
    angles = (np.degrees(angles) if radians else angles) % circle.period
    colors: dict[float, bytes] = {}
    for row, (angle, cell) in enumerate(zip(angles, table.text("srgb"), strict=True)):
        match = _HEX_COLOR.fullmatch(cell)
        if match is None:
            table.fail(row, f"srgb is {cell!r}; give six hexadecimal digits, such as #F6256F")
        color = bytes.fromhex(match[1])
        if colors.setdefault(angle, color) != color:
            table.fail(
                row,
                f"the angle {angle:g} already has another color, on a circle of "
                f"{circle.period:g}°; remove one of the two rows",
            )
    points = circle.locate(np.array(list(colors))[:, None])
    srgb = np.array([list(color) for color in colors.values()]) / 255
    return AngleColors(circle, points, srgb)
