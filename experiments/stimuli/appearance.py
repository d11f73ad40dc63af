"""How a stimulus looks from each view, in numbers that owe nothing to words."""

import numpy as np

from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.arrays import Floats, unit
from viewchain.models.rotations import azimuth_elevation, compose, matrices, views_at

_SURFACE_POINTS = 12_000
_PIXELS = 32  # across the object's bounding sphere
_NUDGE_DEG = 5
_HUE_STEP = 4  # colors of the wheel, either side of the one whose change is measured


def mesh_appearance(mesh: Mesh, positions: Floats) -> dict[str, Floats]:
    """Measure an object from each position on the sphere.

    Returns the logarithms of its silhouette's ``area``, and of the ``change`` in its picture when
    it is turned a little. The pictures are coarse, and lit from the camera, so roll has no part.
    """
    values = np.column_stack([mesh.vertices, mesh.normals, mesh.grays])
    surface = mesh.sample_surface(values, _SURFACE_POINTS).astype(np.float32)
    surface[:, 3:6] = unit(surface[:, 3:6] + 1e-9)
    nudges = views_at([_NUDGE_DEG, -_NUDGE_DEG, 0, 0], [0, 0, _NUDGE_DEG, -_NUDGE_DEG])
    areas, changes = [], []
    for view in views_at(*azimuth_elevation(positions)):
        covered, pictures = _draw(surface, compose(nudges, view))
        areas.append(covered.mean())
        changes.append(np.abs(pictures[::2] - pictures[1::2]).mean())
    areas_seen = np.array(areas) + 1e-3
    return {"area": np.log(areas_seen), "change": np.log(np.array(changes) / areas_seen + 1e-6)}


def color_appearance(srgb: Floats) -> dict[str, Floats]:
    """Measure a wheel of colors, given as rows of sRGB from 0 to 1 at evenly spaced angles.

    Returns the logarithm of the ``change`` in color with angle, by CIEDE2000.
    """
    from skimage.color import deltaE_ciede2000, rgb2lab

    lab = rgb2lab(srgb)
    step = max(_HUE_STEP * len(lab) // 360, 1)
    change = deltaE_ciede2000(np.roll(lab, step, axis=0), np.roll(lab, -step, axis=0))
    return {"change": np.log(change + 1e-3)}


def _draw(surface: Floats, views: Floats) -> tuple[np.ndarray, Floats]:
    """Return, for each view and pixel, whether the object covers it, and how dark it is."""
    turns = matrices(views).astype(np.float32)
    x, y, nearness = (turns @ surface[:, :3].T).swapaxes(0, 1)
    lit = np.abs(turns[:, 2] @ surface[:, 3:6].T) * surface[:, 6]
    column, row = (((each + 1) * (_PIXELS / 2 - 1e-3)).astype(np.intp) for each in (x, y))
    pixels = (np.arange(len(views))[:, None] * _PIXELS + row) * _PIXELS + column
    # The whole part is the nearness and the fraction is the darkness, so the nearest point wins.
    ranked = np.floor(100 * (nearness + 2)) + 0.99 * (1 - lit)
    nearest = np.zeros(len(views) * _PIXELS**2, np.float32)
    np.maximum.at(nearest, pixels.ravel(), ranked.ravel())
    pictures = nearest.reshape(len(views), -1)
    return pictures > 0, pictures % 1
