"""Saying where a point of a circle or the sphere is, in numbers and in words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from viewchain.models import SPHERE, Circle, Space
from viewchain.models.arrays import Floats, unit
from viewchain.models.rotations import FACES, azimuth_elevation

_AT_A_FACE_DEG = 20
_LOOK_AHEAD = np.radians(50)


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


def direction_words(space: Space, start: Floats, end: Floats) -> str:
    """Say what a small move is toward: larger or smaller angles, or the face that it nears most."""
    if isinstance(space, Circle):
        return "larger angles" if (end - start) @ space.forward(start) > 0 else "smaller angles"
    ahead = space.move(start, _LOOK_AHEAD * unit(space.offsets(start, end)))
    return "the object's " + max(FACES, key=lambda face: float(ahead @ FACES[face]))
