"""Pictures of an object, for a data set that has its mesh."""

from pathlib import Path

from PIL import Image

from experiments.dataset.folder import mesh_path
from experiments.stimuli.display import Display
from experiments.stimuli.mesh import Mesh
from experiments.stimuli.sketch import sketch
from models import InputError
from models.arrays import Floats


def find_mesh(folder: Path, name: str) -> Mesh | None:
    try:
        return Mesh.read(mesh_path(folder, name))
    except (FileNotFoundError, InputError):
        return None


def picture(mesh: Mesh, view: Floats) -> Image.Image:
    return sketch(mesh, view, Display(), 200)
