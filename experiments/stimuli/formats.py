"""Reading 3D files into bare triangles with a lightness."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from viewchain.experiments.files.text import check_file, read_text
from viewchain.experiments.stimuli.isolation import run_isolated
from viewchain.models.arrays import Floats
from viewchain.models.errors import InputError

MAX_MESH_BYTES = 500_000_000
_LUMA = np.array([0.2126, 0.7152, 0.0722])
_PLAIN = 0.6  # the lightness of a surface that has no material
_SEE_THROUGH = 0.75  # the opacity below which a material counts as glass
# Lines, points, faces of under three corners, and the material libraries that we replace.
_OBJ_CLUTTER = re.compile(r"(?m)^[ \t]*((l|p|mtllib)[ \t].*|f([ \t]+[-\d/]+){0,2}[ \t]*)$")


@dataclass(frozen=True)
class Part:
    """The triangles of one material, in the file's own axes."""

    triangles: Floats  # (m, 3 corners, 3)
    lightness: Floats  # (m, 3 corners), from 0 to 1
    transparent: bool


@dataclass(frozen=True)
class Model:
    parts: list[Part]
    axes: Floats  # rows: where the file, or its format's custom, has the left, the up and the front


def read_model(path: Path) -> Model:
    """Read a 3DS, OBJ, STL, PLY, GLB, glTF, DAE or FBX file."""
    check_file(path, MAX_MESH_BYTES)
    if path.suffix.lower() not in _READERS:
        known = ", ".join(sorted(_READERS))
        raise InputError(f"{path}: cannot read this kind of file; export it as one of {known}")
    return run_isolated(_read, path, if_crashed=_unreadable(path, "the reader crashed"))


def _unreadable(path: Path, cause: object) -> str:
    return f"{path} cannot be read ({cause}); open it in a 3D editor and export it again as GLB"


def _read(path: Path) -> Model:
    try:
        return _READERS[path.suffix.lower()](path)
    except InputError:
        raise
    except Exception as error:  # On a damaged file, the readers raise anything at all.
        raise InputError(_unreadable(path, error)) from None


def _part(corners: Floats, placement: Floats, lightness: Floats | float, opacity: float) -> Part:
    triangles = corners @ placement[:3, :3].T + placement[:3, 3]
    return Part(
        triangles,
        np.broadcast_to(lightness, triangles.shape[:2]).clip(0, 1),
        opacity < _SEE_THROUGH,
    )


def _texture_lightness(image: Image.Image, corners: Floats, uv: Floats) -> float:
    """The mean lightness of the parts of a texture that the triangles wear, by area."""
    pixels = np.asarray(image.convert("L")) / 255
    u, v = (np.nan_to_num(uv.mean(axis=1)[:, :2]) % 1).T
    worn = pixels[((1 - v) * (image.height - 1)).astype(int), (u * (image.width - 1)).astype(int)]
    sides = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return float(np.average(worn, weights=np.linalg.norm(sides, axis=1) + 1e-30))


def _read_with_trimesh(path: Path) -> Model:
    import trimesh

    scene = trimesh.load_scene(path, process=False)
    parts = []
    for node in scene.graph.nodes_geometry:
        placement, name = scene.graph[node]
        mesh = scene.geometry[name]
        if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
            parts.append(_part(mesh.triangles, placement, *_trimesh_surface(mesh)))
    z_up = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
    return Model(parts, z_up if path.suffix.lower() == ".stl" else np.eye(3))


def _trimesh_surface(mesh: Any) -> tuple[Floats | float, float]:
    """Lightness and opacity."""
    visual = mesh.visual
    if visual.kind == "vertex":
        return visual.vertex_colors[mesh.faces, :3] @ _LUMA / 255, 1
    if visual.kind == "face":
        return visual.face_colors[:, None, :3] @ _LUMA / 255, 1
    if visual.kind != "texture":
        return _PLAIN, 1
    material = (
        visual.material if hasattr(visual.material, "alphaMode") else visual.material.to_pbr()
    )
    color = np.ones(4) if material.baseColorFactor is None else material.baseColorFactor / 255
    lightness = float(color[:3] @ _LUMA) ** (1 / 2.2)  # glTF's factors are linear light
    if material.baseColorTexture is not None and visual.uv is not None:
        texture = material.baseColorTexture
        lightness *= _texture_lightness(texture, mesh.triangles, visual.uv[mesh.faces])
    return lightness, color[3] if material.alphaMode == "BLEND" else 1


def _read_with_assimp(path: Path, textures: Path | None = None) -> Model:
    import assimp_py

    scene = assimp_py.import_file(str(path), assimp_py.Process_Triangulate)

    # Assimp's own flattening turns mirrored nodes inside out.
    def walk(node: Any, placement: Floats) -> Iterator[Part]:
        for index in node.mesh_indices:
            mesh = scene.meshes[index]
            material = scene.materials[mesh.material_index]
            yield _assimp_part(mesh, material, placement, textures or path.parent)
        for child in node.children:
            yield from walk(child, placement @ np.array(child.transformation))

    # The root only converts the file's units and axes, so it says which way is up.
    axes = np.array(scene.root_node.transformation)[:3, :3]
    return Model(list(walk(scene.root_node, np.eye(4))), axes)


def _assimp_part(mesh: Any, material: dict[str, Any], placement: Floats, textures: Path) -> Part:
    faces = np.array(mesh.indices).reshape(-1, 3)
    vertices = np.array(mesh.vertices, dtype=float).reshape(-1, 3)
    texture = textures / material.get("TEXTURE_BASE", "").replace("\\", "/")
    lightness = np.array(material.get("COLOR_DIFFUSE", [_PLAIN] * 3))[:3] @ _LUMA
    if mesh.texcoords and texture.is_file():
        uv = np.array(mesh.texcoords[0]).reshape(len(vertices), -1)
        lightness = _texture_lightness(Image.open(texture), vertices[faces], uv[faces])
    elif mesh.colors:
        lightness = np.array(mesh.colors[0]).reshape(len(vertices), -1)[faces, :3] @ _LUMA
    return _part(vertices[faces], placement, lightness, material.get("OPACITY", 1))


def _read_text_format(path: Path) -> Model:
    """Assimp refuses a whole file for one line, point or non-UTF-8 name, so it reads a copy."""
    text = read_text(path)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, path.name)
        if path.suffix.lower() == ".obj":
            named = re.findall(r"^[ \t]*mtllib[ \t]+(.*\S)", text, re.MULTILINE)
            libraries = [path.parent / name.replace("\\", "/") for name in named]
            found = [p for p in [*libraries, path.with_suffix(".mtl")] if p.is_file()]
            materials = "\n".join(map(read_text, dict.fromkeys(found)))
            Path(scratch, "all.mtl").write_text(f"# never an empty file\n{materials}\n", "utf-8")
            text = "mtllib all.mtl\n" + _OBJ_CLUTTER.sub("", text)
        else:
            text = re.sub(r"(?s)<(lines|linestrips)\b.*?</\1>|<\?xml.*?\?>", "", text)
        copy.write_text(text + "\n", "utf-8")
        return _read_with_assimp(copy, textures=path.parent)


_READERS: dict[str, Any] = {
    ".3ds": _read_with_assimp,
    ".dae": _read_text_format,
    ".fbx": _read_with_assimp,
    ".glb": _read_with_trimesh,
    ".gltf": _read_with_trimesh,
    ".obj": _read_text_format,
    ".ply": _read_with_trimesh,
    ".stl": _read_with_trimesh,
}
