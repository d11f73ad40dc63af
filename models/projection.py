"""An equal-area map of the sphere of view positions."""

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.rotations import azimuth_elevation, points_at

_CENTRE_DEG = 45  # between two faces, so that the map's edge cuts none in half


def project(points: Floats) -> tuple[Floats, Floats]:
    """Hammer's projection, onto the ellipse of half-axes 2 and 1."""
    azimuth, elevation = azimuth_elevation(points)
    half, up = np.radians((azimuth - _CENTRE_DEG + 180) % 360 - 180) / 2, np.radians(elevation)
    scale = np.sqrt(1 + np.cos(up) * np.cos(half))
    return 2 * np.cos(up) * np.sin(half) / scale, np.sin(up) / scale


def unproject(x: Floats, y: Floats) -> Floats:
    """The points under places on the map. Places outside it count as on its edge."""
    outside = np.maximum(np.hypot(x / 2, y), 1)
    x, y = x / outside, y / outside
    z = np.sqrt(2 - (x / 2) ** 2 - y**2)
    azimuth = 2 * np.degrees(np.arctan2(z * x / 2, z**2 - 1))
    return points_at(azimuth + _CENTRE_DEG, np.degrees(np.arcsin((z * y).clip(-1, 1))))


def pixel_points(width: int) -> Floats:
    """The point under each pixel of a map half as high as wide, row by row. Shape (pixels, 3)."""
    x, y = np.meshgrid(np.linspace(-2, 2, width), np.linspace(1, -1, width // 2))
    return unproject(x, y).reshape(-1, 3)
