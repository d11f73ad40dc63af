"""Shepard circles: 8 angles of a radial line by 8 radii, as in Carr and colleagues (2020)."""

import numpy as np
from PIL import Image, ImageDraw

SIDE = 8
# A row for each circle: its step of angle, then of radius. The radius changes fastest.
STEPS = np.indices((SIDE, SIDE)).reshape(2, -1).T
ANGLES = np.radians(147 + 180 * STEPS[:, 0] / (SIDE - 1))  # clockwise from the screen's right
RADII = (STEPS[:, 1] + 1) / 9.6  # in half widths of the picture


def draw_circle(index: int, size: int) -> Image.Image:
    picture = Image.new("L", (4 * size, 4 * size), "white")  # scaled down, for smooth lines
    pen, centre, width = ImageDraw.Draw(picture), 2 * size, size // 30
    radius = RADII[index] * centre
    tip = centre + radius * np.cos(ANGLES[index]), centre + radius * np.sin(ANGLES[index])
    pen.circle((centre, centre), radius + width / 2, outline="black", width=width)
    pen.line([(centre, centre), tip], "black", width)
    return picture.reduce(4)
