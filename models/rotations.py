"""Views as rotations.

A view is a unit quaternion ``(x, y, z, w)`` that turns the object in front of a camera standing on
+Z with +Y up. ``q`` and ``-q`` are the same view. Functions take one view or any stack of them.
"""

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models.arrays import Floats, unit

# Where the camera stands, in the object's frame, to see each face. An object that faces +Z with +Y
# up has its own left on +X.
FACES = {
    "front": (0.0, 0.0, 1.0),
    "back": (0.0, 0.0, -1.0),
    "left": (1.0, 0.0, 0.0),
    "right": (-1.0, 0.0, 0.0),
    "top": (0.0, 1.0, 0.0),
    "bottom": (0.0, -1.0, 0.0),
}


def random_views(rng: np.random.Generator, count: int) -> Floats:
    """Draw ``count`` views independently and uniformly on SO(3). Shape (count, 4)."""
    return unit(rng.standard_normal((count, 4)))


def even_views(count: int) -> Floats:
    """Spread ``count`` views evenly over SO(3), on a super-Fibonacci spiral. Shape (count, 4).

    The views are stepped through by the golden ratio, so that the first few also cover SO(3).
    """
    steps = np.arange(count) + 0.5
    inner, outer = np.sqrt(steps / count), np.sqrt(1 - steps / count)
    a = 2 * np.pi * steps / np.sqrt(2)
    b = 2 * np.pi * steps / 1.533751168755204  # the positive root of x⁴ = x + 4
    views = np.column_stack(
        [inner * np.sin(a), inner * np.cos(a), outer * np.sin(b), outer * np.cos(b)]
    )
    return views[np.argsort(np.argsort(steps * (np.sqrt(5) - 1) / 2 % 1))]


def angle_between(first: ArrayLike, second: ArrayLike) -> Floats:
    """The geodesic angle between views, in degrees from 0 to 180.

    >>> round(float(angle_between([0, 0, 0, 1], [0, 0.5**0.5, 0, 0.5**0.5])))
    90
    """
    dot = np.abs((np.asarray(first) * np.asarray(second)).sum(axis=-1))
    return np.degrees(2 * np.arccos(np.minimum(dot, 1)))


def compose(second: Floats, first: Floats) -> Floats:
    """Return the rotation that does ``first``, and then ``second``."""
    u, a = second[..., :3], second[..., 3:]
    v, b = first[..., :3], first[..., 3:]
    scalar = a * b - np.vecdot(u, v)[..., None]
    return np.concatenate([a * v + b * u + np.cross(u, v), scalar], axis=-1)


def inverse(views: Floats) -> Floats:
    """Return the rotations that undo these."""
    return views * np.array([-1, -1, -1, 1], views.dtype)


def matrices(views: ArrayLike) -> Floats:
    """Rotation matrices, shape (..., 3, 3). Their rows are the screen's right, up and out."""
    x, y, z, w = np.moveaxis(np.asarray(views, dtype=float), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def positions(views: ArrayLike) -> Floats:
    """Each view's place on the sphere: the camera's direction in the object's frame. (..., 3)."""
    return matrices(views)[..., 2, :]


def azimuth_elevation(points: Floats) -> tuple[Floats, Floats]:
    """Degrees from the front toward the object's left, and from the horizon toward its top."""
    x, y, z = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(x, z)), np.degrees(np.arctan2(y, np.hypot(x, z)))


def points_at(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """The unit vectors at these angles, in degrees: the inverse of `azimuth_elevation`."""
    around, up = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)], -1)


def roll(views: ArrayLike, axis: ArrayLike = FACES["top"]) -> Floats:
    """Degrees by which an axis of the object is turned anticlockwise from the screen's up.

    For the default axis, 0 is upright.
    """
    up = matrices(views) @ np.asarray(axis)
    return np.degrees(np.arctan2(-up[..., 0], up[..., 1]))


def roll_varies(views: Floats) -> bool:
    """Return whether the views are turned on the screen at all, rather than all at one roll."""
    return bool(abs(np.exp(1j * np.radians(roll(views))).mean()) < 0.999)


def views_at(azimuth: ArrayLike, elevation: ArrayLike, roll: ArrayLike = 0) -> Floats:
    """The views with these angles, in degrees. Shape (..., 4).

    >>> positions(views_at(90, 0)).round(6) + 0
    array([1., 0., 0.])
    """
    a, e, r = (np.radians(angle) / 2 for angle in np.broadcast_arrays(azimuth, elevation, roll))
    # Rx(elevation) · Ry(−azimuth), then Rz(roll).
    x, y = np.sin(e) * np.cos(a), -np.cos(e) * np.sin(a)
    z, w = -np.sin(e) * np.sin(a), np.cos(e) * np.cos(a)
    sin, cos = np.sin(r), np.cos(r)
    return np.stack(
        [cos * x - sin * y, cos * y + sin * x, cos * z + sin * w, cos * w - sin * z], axis=-1
    )


def face_views() -> dict[str, Floats]:
    """The upright view of each of the six faces."""
    return {name: views_at(*azimuth_elevation(np.array(at))) for name, at in FACES.items()}


def axis_views() -> Floats:
    """The 24 views in which the object's axes lie along the screen's: each face at four rolls."""
    faces = azimuth_elevation(np.array(list(FACES.values())))
    return views_at(*faces, [[0], [90], [180], [270]]).reshape(-1, 4)
