"""Equal-area maps of the sphere of view positions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.patches import Ellipse
from PIL import Image

from models.arrays import Floats
from models.projection import pixel_points, project
from models.rotations import FACES
from models.sphere import interpolation

_PIXELS = 240


class SphereMap:
    """Draws values given on one lattice."""

    def __init__(self, lattice: Floats):
        self._to_pixels = interpolation(lattice, pixel_points(_PIXELS))

    def pixels(self, values: Floats) -> Floats:
        """Values (lattice, ...) as an image (height, width, ...)."""
        return (self._to_pixels @ values).reshape(_PIXELS // 2, _PIXELS, *values.shape[1:])

    def draw(self, axes: Axes, pixels: Floats, **style: Any) -> AxesImage:
        image = axes.imshow(pixels, extent=(-2, 2, -1, 1), interpolation="bilinear", **style)
        image.set_clip_path(Ellipse((0, 0), 4, 2, transform=axes.transData))
        axes.set(xlim=(-2.02, 2.02), ylim=(-1.2, 1.2), xticks=[], yticks=[], frame_on=False)
        return image


def label(axes: Axes, x: float, y: float, text: str, size: float, light: bool = False) -> None:
    """Text that can be read on any ground, and is never taken for mathematics."""
    ink, halo = ("white", "#00000099") if light else ("black", "white")
    axes.text(
        *(x, y, text),
        ha="center",
        va="center",
        size=size,
        color=ink,
        parse_math=False,
        path_effects=[patheffects.withStroke(linewidth=size / 5, foreground=halo)],
    )


def mark_faces(axes: Axes, size: float) -> None:
    """Name the six faces, beside their places so as to hide no peak."""
    for name, at in FACES.items():
        x, y = map(float, project(np.array(at)))
        axes.plot(x, y, "+", color="white", markersize=size / 2, markeredgewidth=0.6)
        label(axes, x, 1.13 * y if at[1] else -0.27, name, size, light=not at[1])


def show_faces(axes: Axes, pictures: Mapping[str, Image.Image]) -> None:
    """A strip of pictures of the object's faces."""
    axes.set(xlim=(-0.5, len(pictures) - 0.5), ylim=(-1, 1))
    axes.set_axis_off()
    for x, (name, picture) in enumerate(pictures.items()):
        image = OffsetImage(np.asarray(picture), zoom=50 / picture.width)
        axes.add_artist(AnnotationBbox(image, (x, 0.15), frameon=False))
        label(axes, x, -0.85, name, 7)
