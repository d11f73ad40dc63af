"""The parts of an equal-area map of the sphere of view positions."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.patches import Ellipse

from viewchain.models.arrays import Floats, normalize, unit
from viewchain.models.projection import pixel_points, project
from viewchain.models.rotations import FACES, matrices, roll
from viewchain.models.spaces import SO3, SPHERE, Space
from viewchain.simulations.reporting import ACCENT, GRAY, INK, WARM
from viewchain.simulations.views.labels import label

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Centre = tuple[float, float]  # of a map, where several share one Axes

ROLL_COLORS = {"upright": ACCENT, "sideways": GRAY, "upside down": WARM}
_PIXELS = 240


def positions_of(points: Floats, *, space: Space) -> Floats:
    """Return where on the sphere the points of the sphere, or of SO(3), are."""
    return SPHERE.locate(points) if space == SO3 else points


def carry(lattice: Floats, positions: Floats, *, space: Space) -> "csr_array":
    """Return the matrix that takes values on a lattice to positions, averaging over roll."""
    from scipy.sparse import csr_array

    known = positions_of(lattice, space=space).round(6)
    places, place = np.unique(known, axis=0, return_inverse=True)
    over_roll = csr_array(normalize(np.eye(len(places))[:, place]))
    return SPHERE.interpolation(places, positions) @ over_roll


@lru_cache(maxsize=4)
def _to_pixels(lattice: bytes, space: Space) -> "csr_array":
    points = np.frombuffer(lattice).reshape(-1, space.coordinates)
    return carry(points, pixel_points(_PIXELS), space=space)


def pixels(lattice: Floats, values: Floats, *, space: Space) -> Floats:
    """Return values (lattice, ...) as an image (height, width, ...)."""
    image = _to_pixels(lattice.tobytes(), space) @ values
    return image.reshape(_PIXELS // 2, _PIXELS, *values.shape[1:])


def draw_map(axes: Axes, image: Floats, *, at: Centre = (0, 0), **style: Any) -> AxesImage:
    x, y = at
    drawn = axes.imshow(image, extent=(x - 2, x + 2, y - 1, y + 1), interpolation="none", **style)
    drawn.set_clip_path(Ellipse(at, 4, 2, transform=axes.transData))
    return drawn


def outline(axes: Axes, *, at: Centre = (0, 0)) -> None:
    axes.add_artist(Ellipse(at, 4, 2, fill=False, color=GRAY, linewidth=0.4))


def mark_faces(axes: Axes, *, on_dark: bool) -> None:
    """Name the six faces, beside their places so as to hide no peak."""
    xs, ys = project(np.array(list(FACES.values())))
    color = "white" if on_dark else INK
    axes.plot(xs, ys, "+", color=color, markersize=3.5, markeredgewidth=0.6)
    for name, x, y in zip(FACES, xs, ys, strict=True):
        if name in ("top", "bottom"):
            label(axes, x, 1.17 * y, name)
        else:
            label(axes, x, -0.27, name, light=on_dark)


def draw_views(axes: Axes, views: Floats, *, with_roll: bool, at: Centre = (0, 0)) -> None:
    """Draw a dot at each view's position, and for roll a line toward the top of the screen."""
    _, up, out = np.moveaxis(matrices(views), 1, 0)
    tails = np.column_stack(project(out))
    if with_roll:
        just_above = np.column_stack(project(unit(out + 1e-6 * up)))
        heads = tails + 0.11 * unit(just_above - tails + 1e-15)
        kinds = np.digitize(np.abs(roll(views)), [45, 135])
        for kind, color in enumerate(ROLL_COLORS.values()):
            chosen = kinds == kind
            _draw_strokes(axes, tails[chosen] + at, heads[chosen] + at, color=color, linewidth=0.4)
    # Lines of no length, with round ends, draw much faster than markers.
    dots: dict[str, Any] = {"linewidth": 0.8 if with_roll else 1.3, "solid_capstyle": "round"}
    _draw_strokes(axes, tails + at, tails + at + 1e-3, color=INK, **dots)
    outline(axes, at=at)


def trail(paths: Floats) -> tuple[Floats, Floats]:
    """Return paths (steps, chains, 3) as one line, broken between chains and at the map's edge."""
    share = np.linspace(0, 1, 8)[:, None]
    arcs = paths[:-1, :, None] * (1 - share) + paths[1:, :, None] * share
    x, y = project(unit(arcs.swapaxes(0, 1).reshape(paths.shape[1], -1, 3) + 1e-9))
    x[np.abs(np.diff(x, axis=1, prepend=np.inf)) > 0.3] = np.nan
    return x.ravel(), y.ravel()


def _draw_strokes(axes: Axes, starts: Floats, ends: Floats, **style: Any) -> None:
    gaps = np.full_like(starts, np.nan)
    line = np.stack([starts, ends, gaps], axis=1).reshape(-1, 2)
    axes.plot(*line.T, snap=False, **style)
