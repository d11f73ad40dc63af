import io

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

from viewchain.experiments.design.creation import BUILT_IN
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.stimuli.formats import Model, Part, read_model
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.experiments.stimuli.offscreen import render_views
from viewchain.experiments.stimuli.prepare import prepare
from viewchain.experiments.stimuli.sketch import sketch
from viewchain.experiments.stimuli.symmetry import find_symmetry
from viewchain.models import InputError

# A tetrahedron whose arms along x, y and z have the lengths 1, 2 and 4.
CORNERS = "0 0 0", "1 0 0", "0 2 0", "0 0 4"
OBJ = "".join(f"v {corner}\n" for corner in CORNERS) + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
DAE = f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.0254"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">{" ".join(CORNERS)}</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<lines count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1</p></lines>
<triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/>
<p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def load(path, content=None, **options):
    if content is not None:
        path.write_bytes(content)
    return prepare(read_model(path), **options).mesh


def from_trimesh(shape, **options):
    part = Part(shape.triangles, np.full((len(shape.faces), 3), 0.5), transparent=False)
    return prepare(Model([part], np.eye(3)), **options).mesh


def arms(mesh):
    """The tetrahedron's signed arms along x, y and z."""
    points = np.unique(mesh.vertices.round(5), axis=0)
    arms = (points - np.median(points, axis=0)).sum(axis=0)
    return (arms / np.abs(arms).min()).round(2).tolist()


def area(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces).area


@pytest.mark.parametrize(
    ("name", "longest"),
    [
        *[("shoes.ply", 2), ("van.3ds", 2), ("camera.fbx", 2), ("coffee_maker.stl", 1)],
        *[("grand_piano.obj", 2), ("cuckoo_clock.obj", 1), ("motorcycle.glb", 2)],
    ],
)
def test_real_files_load_centred_upright_and_at_unit_radius(shared, name, longest):
    vertices = load(shared / "meshes" / name).vertices
    assert np.linalg.norm(vertices, axis=1).max() == pytest.approx(1, abs=1e-4)
    assert vertices.min(axis=0) == pytest.approx(-vertices.max(axis=0), abs=1e-4)
    assert np.ptp(vertices, axis=0).argmax() == longest


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [1, 2, 4]),
        ({"up": "z"}, [1, 4, -2]),
        ({"front": "X"}, [-4, 2, 1]),
        ({"up": "-y", "front": "-z"}, [1, -2, -4]),
    ],
)
def test_up_and_front_turn_without_mirroring(tmp_path, options, expected):
    assert arms(load(tmp_path / "a.obj", OBJ.encode(), **options)) == expected


def test_colladas_up_axis_is_followed_and_options_mean_the_files_own_axes(tmp_path):
    assert arms(load(tmp_path / "a.dae", DAE.encode())) == [1, 4, -2]
    assert arms(load(tmp_path / "a.dae", up="z")) == [1, 4, -2]
    assert arms(load(tmp_path / "a.dae", up="y")) == [1, 2, 4]


def test_obj_with_lines_odd_names_and_a_concave_face(tmp_path):
    ell = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf 3 4 5 6 1 2\n"
    text = f"mtllib gone.mtl\no Théière\n{ell}l 1 2\np 3\nf 1 2\n".replace("\n", "\r\n")
    mesh = load(tmp_path / "ünï.OBJ", text.encode("cp1252"))
    assert area(mesh) == pytest.approx(3 / 2)  # three squares, at a radius of √2


def test_lightness_is_kept_and_glass_is_left_out(tmp_path):
    Image.new("RGB", (4, 4), (128, 128, 128)).save(tmp_path / "skin.png")
    (tmp_path / "my kit.mtl").write_text(
        "newmtl a\nKd 0 0 0\nnewmtl b\nKd 1 1 1\nmap_Kd skin.png\nnewmtl c\nKd 1 1 1\n"
        "newmtl d\nKd 0 1 0\nd 0.3\n"
    )
    first, *faces = OBJ.split("f ")
    text = "".join(f"usemtl {m}\nf {face}" for m, face in zip("abcd", faces, strict=True))
    text = text.replace("1 2 4", "1/1 2/1 4/1")
    mesh = load(tmp_path / "a.obj", f"mtllib my kit.mtl\n{first}vt 0 0\n{text}".encode())
    black, gray, white = np.unique(mesh.grays)
    assert len(mesh.faces) == 3 and 0.3 < black < white < 0.95
    assert gray == pytest.approx((black + white) / 2, abs=0.01)
    assert len(load(tmp_path / "a.obj", keep_transparent=True).faces) == 4


def test_gltf_nodes_are_placed_and_a_mirrored_one_is_lit_alike(tmp_path):
    scene, ball = trimesh.Scene(), trimesh.creation.icosphere(3)
    scene.add_geometry(ball, transform=trimesh.transformations.translation_matrix([0, 2, 0]))
    scene.add_geometry(ball, transform=np.diag([-1.0, 1, 1, 1]))
    for name, content in scene.export(file_type="gltf").items():
        (tmp_path / name).write_bytes(content)
    pixels = np.array(sketch(load(tmp_path / "model.gltf"), [0, 0, 0, 1], Display(), 100))
    assert pixels[27, 50, 3] == pixels[73, 50, 3] == 255
    assert pixels[27, 50, 0] == pytest.approx(pixels[73, 50, 0], abs=15)  # unlit is 50


def test_a_heavy_mesh_is_simplified_and_keeps_its_shape():
    mesh = from_trimesh(trimesh.creation.icosphere(6), triangles=5000)
    assert 4000 < len(mesh.faces) <= 5000
    assert area(mesh) == pytest.approx(4 * np.pi, rel=0.02)


def test_curves_are_smooth_and_edges_sharp_even_with_faces_inside_out():
    ball = trimesh.creation.icosphere(2)
    ball.faces = np.where(np.arange(320)[:, None] % 3, ball.faces, ball.faces[:, ::-1])
    mesh = from_trimesh(ball)
    assert np.abs(np.vecdot(mesh.normals, mesh.vertices)).min() > 0.999
    assert np.abs(from_trimesh(trimesh.creation.box()).normals).max(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "shape", [trimesh.creation.cone(1, 2), trimesh.creation.box([1, 2, 3]), trimesh.creation.box()]
)
def test_symmetry_is_found_at_any_tilt(shape):
    tilt = trimesh.transformations.euler_matrix(0.3, 0.5, 0.9)
    assert find_symmetry(from_trimesh(shape.copy().apply_transform(tilt)))


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.ply")), ids=lambda path: path.stem)
def test_built_in_objects_are_ordinary_ply_and_not_symmetric(path):
    mesh = Mesh.read(path)
    assert mesh.to_ply() == path.read_bytes()
    assert np.array_equal(trimesh.load(path, process=False).vertices, mesh.vertices)
    assert find_symmetry(mesh) is None


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.blend", b"x", "cannot read this kind"),
        ("a.fbx", b"not a mesh" * 50, "cannot be read"),
        ("a.glb", b"", "cannot be read"),
        ("a.stl", b"solid x\nendsolid x\n", "no surfaces"),
        ("a.obj", OBJ.replace("0 2 0", "0 nan 0").encode(), "not a number"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path / name, content)


@pytest.mark.usefixtures("opengl")
def test_a_sketch_matches_pyrender_in_outline_and_shading():
    mesh, view = Mesh.read(BUILT_IN / "grand_piano.ply"), Rotation.random(rng=1).as_quat()
    (png,) = render_views(mesh, Display(), 256, [view])
    theirs = np.array(Image.open(io.BytesIO(png)), dtype=float)
    ours = np.array(sketch(mesh, view, Display(), 256), dtype=float)
    inside = ours[:, :, 3] == 255
    assert (inside & (theirs < 250)).sum() / ((ours[:, :, 3] > 0) | (theirs < 250)).sum() > 0.93
    assert np.abs(ours[:, :, 0] - theirs)[inside].mean() < 5
