"""Pictures of a mesh drawn by NumPy, for previews and reports, which must not need system GL."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from viewchain.experiments.stimuli.display import GAMMA, Display
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.arrays import Floats, Ints, unit
from viewchain.models.rotations import matrices

_FACES_AT_ONCE = 2000


def sketch(mesh: Mesh, view: Floats, display: Display, size: int) -> Image.Image:
    """The object in one view, on a transparent ground, ``size`` pixels square."""
    width, turn = 2 * size, matrices(view)  # drawn large and scaled down, for smooth edges
    points = mesh.vertices @ turn.T
    nearness = 1 / (display.distance - points[:, 2])
    screen = (points[:, :2] * [1, -1] * display.focal_length * nearness[:, None] + 1) * width / 2
    values = np.column_stack([nearness, mesh.normals @ turn.T, mesh.grays])

    nearest = np.zeros(width * width)
    seen = np.zeros((width * width, values.shape[1]))
    for start in range(0, len(mesh.faces), _FACES_AT_ONCE):
        faces = mesh.faces[start : start + _FACES_AT_ONCE]
        face, pixel, weights, facing = _cover(screen[faces] - 0.5, width)
        fragments = np.einsum("nc,ncd->nd", weights, values[faces[face]])
        fragments[:, 1:4] *= facing[:, None]
        np.maximum.at(nearest, pixel, fragments[:, 0])
        in_front = fragments[:, 0] == nearest[pixel]
        seen[pixel[in_front]] = fragments[in_front]

    covered = nearest > 0
    lit = (unit(seen[covered, 1:4] + 1e-12) @ unit(np.array(display.light))).clip(0)
    pixels = np.zeros((width * width, 2), np.uint8)
    shade = (display.ambient + (1 - display.ambient) * lit) ** (1 / GAMMA)
    pixels[covered, 0], pixels[covered, 1] = np.round(255 * seen[covered, 4] * shade), 255
    return Image.fromarray(pixels.reshape(width, width, 2)).reduce(2).convert("RGBA")


def contact_sheet(mesh: Mesh, views: Mapping[str, Floats], display: Display) -> Image.Image:
    """Captioned views, four to a row."""
    size, caption = 300, 36
    sheet = Image.new("RGB", (4 * size, -(-len(views) // 4) * (size + caption)), "white")
    font = ImageFont.load_default(19)
    for number, (label, view) in enumerate(views.items()):
        left, top = number % 4 * size, number // 4 * (size + caption)
        picture = sketch(mesh, view, display, size)
        sheet.paste(picture, (left, top + caption), picture)
        ImageDraw.Draw(sheet).text((left + size / 2, top + 22), label, "black", font, anchor="mm")
    return sheet


def _cover(triangles: Floats, width: int) -> tuple[Ints, Ints, Floats, Floats]:
    """For each pixel under each triangle: face, pixel, barycentric weights, and −1 for a back."""
    low = np.ceil(triangles.min(axis=1)).astype(int)
    span = np.floor(triangles.max(axis=1)).astype(int) - low + 1
    (ax, ay), (bx, by), (cx, cy) = np.moveaxis(triangles, 0, -1)
    area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    boxes = span.prod(axis=1) * (area != 0)
    face = np.repeat(np.arange(len(triangles)), boxes)
    y, x = np.divmod(np.arange(len(face)) - (np.cumsum(boxes) - boxes)[face], span[face, 0])
    x, y = x + low[face, 0], y + low[face, 1]
    dx, dy = x - ax[face], y - ay[face]
    b = (dx * (cy - ay)[face] - dy * (cx - ax)[face]) / area[face]
    c = (dy * (bx - ax)[face] - dx * (by - ay)[face]) / area[face]
    inside = (b >= 0) & (c >= 0) & (b + c <= 1)
    face, b, c = face[inside], b[inside], c[inside]
    return face, (y * width + x)[inside], np.column_stack([1 - b - c, b, c]), -np.sign(area[face])
