"""A prepared object, and the one PLY layout in which it is stored and sent to browsers."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.errors import InputError

_HEADER = """ply
format binary_little_endian 1.0
comment viewchain object 1
element vertex {}
property float x
property float y
property float z
property float nx
property float ny
property float nz
property uchar red
property uchar green
property uchar blue
property uchar alpha
element face {}
property list uchar uint vertex_indices
end_header
"""
_VERTEX = np.dtype([("position", "<f4", 3), ("normal", "<f4", 3), ("color", "u1", 4)])
_FACE = np.dtype([("corners", "u1"), ("indices", "<u4", 3)])


@dataclass(frozen=True)
class Mesh:
    """Centred, of unit radius, with +Y up and +Z to the front. Both sides of a face are visible."""

    vertices: Floats  # (n, 3)
    normals: Floats  # (n, 3)
    grays: Floats  # (n,), sRGB from 0 to 1
    faces: Ints  # (m, 3)

    def sample_surface(self, values: Floats, count: int) -> Floats:
        """Interpolate values (vertices, ...) at points spread at random over the surface.

        The points are the same on every call.
        """
        rng = np.random.default_rng(0)
        edges = self.vertices[self.faces[:, 1:]] - self.vertices[self.faces[:, :1]]
        areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)
        chosen = self.faces[rng.choice(len(areas), count, p=normalize(areas.astype(float)))]
        return np.einsum("nc,ncd->nd", rng.dirichlet(np.ones(3), count), values[chosen])

    def to_ply(self) -> bytes:
        vertices, faces = np.empty(len(self.vertices), _VERTEX), np.empty(len(self.faces), _FACE)
        vertices["position"], vertices["normal"] = self.vertices, self.normals
        vertices["color"] = 255
        vertices["color"][:, :3] = np.round(255 * self.grays)[:, None]
        faces["corners"], faces["indices"] = 3, self.faces
        header = _HEADER.format(len(vertices), len(faces)).encode()
        return header + vertices.tobytes() + faces.tobytes()

    @classmethod
    def read(cls, path: Path) -> Self:
        content = path.read_bytes()
        header = re.match(_HEADER.format(r"(\d+)", r"(\d+)").encode(), content)
        if header:
            faces_at = header.end() + int(header[1]) * _VERTEX.itemsize
            if len(content) == faces_at + int(header[2]) * _FACE.itemsize:
                vertices = np.frombuffer(content[header.end() : faces_at], _VERTEX)
                return cls(
                    vertices["position"].astype(float),
                    vertices["normal"].astype(float),
                    vertices["color"][:, 0] / 255,
                    np.frombuffer(content[faces_at:], _FACE)["indices"].astype(np.intp),
                )
        raise InputError(
            f"{path} is not a prepared object; move it elsewhere, and bring it in with "
            "`viewchain add-object`"
        )
