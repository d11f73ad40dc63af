"""Pictures of a mesh drawn by pyrender. Needs system GL, so it runs in a worker process."""

import io
import os
import sys
from typing import Any

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from viewchain.experiments.stimuli.display import GAMMA, Display
from viewchain.experiments.stimuli.isolation import run_isolated
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.arrays import Floats
from viewchain.models.errors import InputError
from viewchain.models.rotations import matrices

NO_GL = (
    "rendering needs OpenGL. On Debian or Ubuntu: apt-get install libosmesa6 libgl1. "
    "PYOPENGL_PLATFORM chooses another back end, such as egl"
)


def render_views(mesh: Mesh, display: Display, size: int, views: Floats) -> list[bytes]:
    """A PNG of each view, ``size`` pixels square."""
    return run_isolated(_render, mesh, display, size, views, if_crashed=f"OpenGL crashed; {NO_GL}")


def _render(mesh: Mesh, display: Display, size: int, views: Floats) -> list[bytes]:
    if sys.platform == "linux":
        os.environ.setdefault("PYOPENGL_PLATFORM", "osmesa")
    try:
        import pyrender

        renderer = pyrender.OffscreenRenderer(2 * size, 2 * size)  # scaled down for smooth edges
    except Exception as error:  # PyOpenGL reports a missing library in many ways.
        raise InputError(f"{NO_GL} ({error})") from None

    scene, node = _scene(pyrender, mesh, display)
    pictures = [io.BytesIO() for _ in views]
    for picture, view in zip(pictures, views, strict=True):
        scene.set_pose(node, _pose(matrices(view)))
        Image.fromarray(renderer.render(scene)[0]).reduce(2).convert("L").save(picture, "png")
    return [picture.getvalue() for picture in pictures]


def _scene(pyrender: Any, mesh: Mesh, display: Display) -> tuple[Any, Any]:
    # pyrender shades back faces dark, so each face gets a reversed copy and backs are culled.
    light = np.tile(mesh.grays**GAMMA, 2)
    surface = pyrender.Primitive(
        positions=np.tile(mesh.vertices, (2, 1)),
        normals=np.concatenate([mesh.normals, -mesh.normals]),
        color_0=np.column_stack([light, light, light, np.ones_like(light)]),
        indices=np.concatenate([mesh.faces, mesh.faces[:, ::-1] + len(mesh.vertices)]),
        material=pyrender.MetallicRoughnessMaterial(
            baseColorFactor=[1.0] * 4, metallicFactor=0.0, roughnessFactor=1.0
        ),
    )
    scene = pyrender.Scene(
        bg_color=[float(display.background)] * 3, ambient_light=[float(display.ambient)] * 3
    )
    camera = pyrender.PerspectiveCamera(
        np.radians(display.field_of_view_deg),
        znear=display.distance - 1.01,
        zfar=display.distance + 1.01,
    )
    scene.add(camera, pose=_pose(np.eye(3), display.distance))
    # Its matte surfaces give back 0.96² / π of a light that meets them squarely.
    lamp = pyrender.DirectionalLight(intensity=(1 - display.ambient) * np.pi / 0.96**2)
    scene.add(lamp, pose=_pose(Rotation.align_vectors(display.light, [0, 0, 1])[0].as_matrix()))
    return scene, scene.add(pyrender.Mesh([surface]))


def _pose(rotation: Floats, z: float = 0) -> Floats:
    pose = np.eye(4)
    pose[:3, :3], pose[2, 3] = rotation, z
    return pose
