"""From a model as its maker saved it to a stimulus: oriented, centred, gray and light to draw."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from viewchain.experiments.stimuli.formats import Model, Part
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.arrays import Floats, Ints, unit
from viewchain.models.errors import InputError

TRIANGLES = 50_000
MAX_INPUT_TRIANGLES = 5_000_000
AXES = {
    sign + letter: scale * axis
    for letter, axis in zip("xyz", np.eye(3), strict=True)
    for sign, scale in (("+", 1), ("-", -1))
}
_DARKEST, _LIGHTEST = 0.48, 0.88  # black must show its shading, and white its outline
_CREASE = np.cos(np.radians(35))  # faces that meet at a sharper angle keep their edge
_SMALL_PART = 100  # triangles; simplifying such a part would ruin it and save nothing


@dataclass(frozen=True)
class Prepared:
    mesh: Mesh
    axes: Floats  # rows: the file's axes that became the left, the up and the front
    notes: list[str]  # what was changed, for the researcher


def axis_name(direction: Floats) -> str:
    """The name of the axis nearest to a direction, such as ``-z``."""
    return max(AXES, key=lambda name: AXES[name] @ direction)


def prepare(
    model: Model,
    up: str | None = None,
    front: str | None = None,
    triangles: int = TRIANGLES,
    keep_transparent: bool = False,
) -> Prepared:
    """``up`` and ``front`` name the file's own axes, such as ``z`` or ``-y``."""
    axes, notes = _orientation(model.axes, up, front), []
    parts = [part for part in model.parts if len(part.triangles)]
    solid = [part for part in parts if keep_transparent or not part.transparent]
    if solid and len(solid) < len(parts):
        notes.append("Left out transparent parts; --keep-transparent draws them solid.")
        parts = solid
    count = sum(len(part.triangles) for part in parts)
    if not count:
        raise InputError("the model has no surfaces, only points or lines or nothing at all")
    if count > MAX_INPUT_TRIANGLES:
        raise InputError(f"the model has {count:,} triangles; the limit is {MAX_INPUT_TRIANGLES:,}")
    if not all(np.isfinite(part.triangles).all() for part in parts):
        raise InputError("the model has a vertex that is not a number; repair it in a 3D editor")

    parts = _centred([replace(part, triangles=part.triangles @ axes.T) for part in parts])
    if count > triangles:
        parts = _centred([_simplified(part, triangles / count) for part in parts])
    mesh = _shaded(
        np.concatenate([part.triangles for part in parts]),
        np.concatenate([part.lightness for part in parts]),
    )
    if count > triangles:
        notes.append(f"Simplified from {count:,} to {len(mesh.faces):,} triangles.")
    return Prepared(mesh, axes, notes)


def _orientation(custom: Floats, up: str | None, front: str | None) -> Floats:
    def axis(option: str, name: str) -> Floats:
        signed = name.lower() if name[:1] in "+-" else "+" + name.lower()
        if signed not in AXES:
            raise InputError(f"--{option} is {name!r}; give one of {', '.join(AXES)}")
        return AXES[signed]

    top = axis("up", up) if up else AXES[axis_name(custom[1])]
    face = axis("front", front) if front else AXES[axis_name(custom[2])]
    if top @ face and front:
        raise InputError(
            f"up is {axis_name(top)} and front is {axis_name(face)}, which are on one axis; "
            "set both --up and --front"
        )
    if top @ face:  # The model is tipped over its left-right axis, and its front goes with it.
        face = np.cross(AXES[axis_name(custom[0])], top)
    return np.array([np.cross(top, face), top, face])


def _centred(parts: list[Part]) -> list[Part]:
    points = np.concatenate([part.triangles for part in parts]).reshape(-1, 3)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = np.linalg.norm(points - centre, axis=1).max() or 1
    return [replace(part, triangles=(part.triangles - centre) / radius) for part in parts]


def _distinct(rows: Floats) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, and for every row which of those it is."""
    cells = np.round(rows * 1e5).astype(np.int32)
    keys = cells.view(f"V{cells.shape[1] * cells.itemsize}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _simplified(part: Part, share: float) -> Part:
    from fast_simplification import simplify

    target = max(int(share * len(part.triangles)), _SMALL_PART)
    if target >= len(part.triangles):
        return part
    corners = part.triangles.reshape(-1, 3)
    first, vertex = _distinct(corners)
    vertices, faces = simplify(corners[first], vertex.reshape(-1, 3), target_count=target)
    lightness = part.lightness.ravel()[first][KDTree(corners[first]).query(vertices)[1]]
    return replace(part, triangles=vertices[faces], lightness=lightness[faces])


def _shaded(triangles: Floats, lightness: Floats) -> Mesh:
    """Give every corner a gray, and a normal that is smooth except across creases."""
    sides = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    real = np.linalg.norm(sides, axis=1) > 1e-12
    if not real.any():
        raise InputError("the model's triangles have no area")
    triangles, flat = triangles[real], np.repeat(unit(sides[real]), 3, axis=0)
    ahead, behind = (unit(np.roll(triangles, step, axis=1) - triangles) for step in (1, -1))
    angles = np.arccos(np.vecdot(ahead, behind).clip(-1, 1)).ravel() + 1e-9

    corners = triangles.reshape(-1, 3)
    vertex = _distinct(corners)[1]
    incidence = csr_array((np.ones(len(vertex)), (np.arange(len(vertex)), vertex)))
    shared = (incidence @ incidence.T).tocoo()
    # Signed, so that a neighbour whose maker left it inside out still smooths the right way.
    agreement = np.vecdot(flat[shared.row], flat[shared.col])
    shared.data = np.sign(agreement) * (np.abs(agreement) > _CREASE) * angles[shared.col]
    normals = unit(shared @ flat)

    grays = _DARKEST + (_LIGHTEST - _DARKEST) * lightness[real].ravel()
    first, index = _distinct(np.column_stack([corners, normals.round(2), grays]))
    return Mesh(corners[first], normals[first], grays[first], index.reshape(-1, 3))
