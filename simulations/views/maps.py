"""Equal-area maps of the sphere of view positions."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.patches import Ellipse
from PIL import Image

from models.arrays import Floats, normalize, unit
from models.projection import pixel_points, project
from models.rotations import FACES, matrices, positions, roll
from models.spaces import SPHERE
from simulations.reporting import ACCENT, GRAY, INK, WARM

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PIXELS = 240
ROLL_COLORS = {"upright": ACCENT, "sideways": GRAY, "upside down": WARM}


def on_sphere(lattice: Floats) -> Floats:
    return positions(lattice) if lattice.shape[-1] == 4 else lattice


def carry(lattice: Floats, points: Floats) -> "csr_array":
    """The matrix that takes values on a lattice to points of the sphere, averaging over roll."""
    from scipy.sparse import csr_array

    places, place = np.unique(on_sphere(lattice).round(6), axis=0, return_inverse=True)
    return SPHERE.interpolation(places, points) @ csr_array(
        normalize(np.eye(len(places))[:, place])
    )


@lru_cache(maxsize=4)
def _to_pixels(lattice: bytes, coordinates: int) -> "csr_array":
    return carry(np.frombuffer(lattice).reshape(-1, coordinates), pixel_points(_PIXELS))


def pixels(lattice: Floats, values: Floats) -> Floats:
    """Values (lattice, ...) as an image (height, width, ...)."""
    image = _to_pixels(lattice.tobytes(), lattice.shape[1]) @ values
    return image.reshape(_PIXELS // 2, _PIXELS, *values.shape[1:])


def draw_map(
    axes: Axes, image: Floats, at: tuple[float, float] = (0, 0), **style: Any
) -> AxesImage:
    x, y = at
    drawn = axes.imshow(image, extent=(x - 2, x + 2, y - 1, y + 1), interpolation="none", **style)
    drawn.set_clip_path(Ellipse(at, 4, 2, transform=axes.transData))
    frame(axes)
    return drawn


def frame(axes: Axes) -> None:
    axes.set(xlim=(-2.02, 2.02), ylim=(-1.2, 1.2), xticks=[], yticks=[], frame_on=False, aspect=1)


def density_scale(most: float) -> Normalize:
    """A square root, to show weak peaks beside strong ones."""
    return PowerNorm(0.5, 0, most)


def density_ticks(most: float) -> list[int]:
    return [mark for mark in (0, 1, 3, 6, 10, 20, 40, 80, 160) if mark <= most]


def draw_densities(
    figure: Figure | SubFigure,
    panels: Sequence[Axes],
    lattice: Floats,
    kdes: Sequence[Floats],
    text_size: float,
) -> None:
    """Maps on one color scale."""
    images = [pixels(lattice, kde * len(kde)) for kde in kdes]
    most = max(image.max() for image in images)
    for axes, image in zip(panels, images, strict=True):
        drawn = draw_map(axes, image, norm=density_scale(most), cmap="magma")
        mark_faces(axes, text_size)
    size = min(1.2 * figure.dpi / figure.bbox.height, 0.8)
    figure.colorbar(
        drawn,
        ax=list(panels),
        shrink=size,
        pad=0.02,
        label="Density / uniform",
        ticks=density_ticks(most),
    )


def draw_quivers(
    axes: Axes, views: Floats, length: float, at: tuple[float, float] = (0, 0)
) -> None:
    """A dot at each view's position, with a line toward the top of the screen."""
    _, up, out = np.moveaxis(matrices(views), 1, 0)
    tails = np.column_stack(project(out))
    heads = tails + length * unit(np.column_stack(project(unit(out + 1e-6 * up))) - tails + 1e-15)
    kinds = np.digitize(np.abs(roll(views)), [45, 135])
    for kind, (name, color) in enumerate(ROLL_COLORS.items()):
        lines = np.stack([tails, heads, np.full_like(tails, np.nan)], axis=1)[kinds == kind] + at
        axes.plot(*lines.reshape(-1, 2).T, color=color, linewidth=0.4, label=name, snap=False)
    # Lines of no length, with round ends, draw much faster than markers.
    dots = np.stack([tails, tails + 1e-3, np.full_like(tails, np.nan)], axis=1) + at
    axes.plot(*dots.reshape(-1, 2).T, color=INK, linewidth=0.8, solid_capstyle="round", snap=False)
    outline(axes, at)


def outline(axes: Axes, at: tuple[float, float] = (0, 0)) -> None:
    axes.add_artist(Ellipse(at, 4, 2, fill=False, color=GRAY, linewidth=0.4))
    frame(axes)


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


def mark_faces(axes: Axes, size: float, dark: bool = True) -> None:
    """Name the six faces, beside their places so as to hide no peak."""
    for name, at in FACES.items():
        x, y = map(float, project(np.array(at)))
        axes.plot(
            x, y, "+", color="white" if dark else INK, markersize=size / 2, markeredgewidth=0.6
        )
        label(axes, x, 1.13 * y if at[1] else -0.27, name, size, light=dark and not at[1])


def show_pictures(axes: Axes, pictures: Mapping[str, Image.Image]) -> None:
    """A strip of captioned pictures."""
    axes.set(xlim=(-0.5, len(pictures) - 0.5), ylim=(-1, 1))
    axes.set_axis_off()
    for x, (name, picture) in enumerate(pictures.items()):
        image = OffsetImage(np.asarray(picture), zoom=50 / picture.width)
        axes.add_artist(AnnotationBbox(image, (x, 0.15), frameon=False))
        label(axes, x, -0.85, name, 7)
