"""Saying where a point of a circle or the sphere is, in numbers and in words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from models import SPHERE, Circle, Space
from models.arrays import Floats
from models.rotations import FACES, azimuth_elevation

_AT_A_FACE_DEG = 20


def face_at(space: Space, point: Floats) -> str | None:
    """Return the face of a 3D object that a point is at, if any."""
    if isinstance(space, Circle):
        return None
    for face, position in FACES.items():
        if SPHERE.angles_deg(np.array(position), point) < _AT_A_FACE_DEG:
            return face
    return None


def place_numbers(space: Space, point: Floats) -> dict[str, Any]:
    """Describe a point as results files do."""
    if isinstance(space, Circle):
        return {"angle_deg": float(space.angles(point))}
    azimuth, elevation = azimuth_elevation(point)
    return {
        "position": point.tolist(),
        "azimuth_deg": float(azimuth),
        "elevation_deg": float(elevation),
        "face": face_at(space, point),
    }


def place_words(place: Mapping[str, Any]) -> str:
    """Turn `place_numbers` into a phrase, such as "the front" or "120°"."""
    if "angle_deg" in place:
        return f"{place['angle_deg']:.0f}°"
    if place["face"]:
        return f"the {place['face']}"
    return f"azimuth {place['azimuth_deg']:z.0f}°, elevation {place['elevation_deg']:z.0f}°"
