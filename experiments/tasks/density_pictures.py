"""Small, quick pictures of where views are dense, for the dashboard."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from viewchain.experiments.tasks.stimulus_kinds import AngleKind, StimulusKind, View
from viewchain.models import ViewModel, positions
from viewchain.models.projection import pixel_points, project
from viewchain.models.rotations import FACES
from viewchain.models.spaces import SPHERE

_WIDTH = 520
_HEIGHT = 260  # without the labels
_LABEL_ROW = 36
_MAP_WIDTH = 120  # at which the sphere's density is computed
_CIRCLE_VARIANCE = 0.01
_MOST_VIEWS = 3000
_INK = "#1c2430"
_BLUE = "#5f8fd9"


def draw_density(kind: StimulusKind, views: list[View]) -> Image.Image:
    """Draw a map of the sphere for 3D views, or a curve along the angle for a circle."""
    some = np.reshape(views[:: len(views) // _MOST_VIEWS + 1], (-1, len(kind.space.columns)))
    return _draw_curve(kind, some) if isinstance(kind, AngleKind) else _draw_map(some)


def _draw_map(views: np.ndarray) -> Image.Image:
    points = positions(views).astype("f4")
    rows = np.split(pixel_points(_MAP_WIDTH).astype("f4"), _MAP_WIDTH // 2)
    density = np.array([SPHERE.kernel(row, points, ViewModel.kde_variance).sum(1) for row in rows])
    gray = Image.fromarray((255 * density / max(density.max(), 1)).astype(np.uint8))
    colored = ImageOps.colorize(gray, "#eef2f9", "#16346b", mid=_BLUE).resize((_WIDTH, _HEIGHT))

    outline = Image.new("L", colored.size)
    ImageDraw.Draw(outline).ellipse((0, 0, _WIDTH - 1, _HEIGHT - 1), fill=255)
    picture = Image.new("RGB", (_WIDTH, _HEIGHT + 2 * _LABEL_ROW), "white")
    picture.paste(colored, (0, _LABEL_ROW), outline)
    for face, point in FACES.items():
        x, y = map(float, project(np.array(point)))
        y = 1.14 * y if abs(y) > 0.5 else -0.42  # beside the face, so as not to hide its mode
        _label(picture, face, x=_WIDTH * (x + 2) / 4, y=_LABEL_ROW + _HEIGHT * (1 - y) / 2)
    return picture


def _draw_curve(kind: AngleKind, views: np.ndarray) -> Image.Image:
    circle = kind.space
    along = circle.lattice(_WIDTH)
    density = circle.kernel(along, circle.locate(views), _CIRCLE_VARIANCE).sum(axis=1)
    heights = (_HEIGHT - 12) * density / max(density.max(), 1)
    colors = kind.for_page().get("colors", [_BLUE])

    picture = Image.new("RGB", (_WIDTH, _HEIGHT + _LABEL_ROW), "white")
    pen = ImageDraw.Draw(picture)
    for x, height in enumerate(heights):
        pen.line((x, _HEIGHT, x, _HEIGHT - 4 - height), colors[x * len(colors) // _WIDTH])
    for share in (0, 0.25, 0.5, 0.75, 1):
        _label(picture, f"{share * circle.period:g}°", x=share * _WIDTH, y=_HEIGHT + _LABEL_ROW / 2)
    return picture


def _label(picture: Image.Image, text: str, *, x: float, y: float) -> None:
    """Centre text on a point, or as near to it as fits."""
    font = ImageFont.load_default(size=22)
    half = font.getlength(text) / 2 + 2
    x = min(max(x, half), picture.width - half)
    pen = ImageDraw.Draw(picture)
    pen.text((x, y), text, _INK, font, anchor="mm", stroke_width=2, stroke_fill="white")
