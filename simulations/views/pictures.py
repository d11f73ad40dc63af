"""Pictures of an object, for a data set that has its mesh."""

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from viewchain.experiments.dataset import DataSet
from viewchain.experiments.dataset.folder import mesh_path
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.experiments.stimuli.sketch import sketch
from viewchain.models import Circle, InputError
from viewchain.models.arrays import Floats
from viewchain.simulations.reporting import shortened

_PIXELS = 200


def find_mesh(data: DataSet, name: str) -> Mesh | None:
    if isinstance(data.space, Circle):
        return None
    own, key = data.origin(name)
    try:
        return Mesh.read(mesh_path(own.folder, own.group(key).object))
    except (FileNotFoundError, InputError):
        return None


def show_picture(axes: Axes, mesh: Mesh, view: Floats) -> None:
    axes.imshow(sketch(mesh, view, Display(), _PIXELS))
    axes.set_axis_off()


def show_titled(panel: SubFigure, mesh: Mesh, view: Floats, title: str) -> None:
    """Fill a small panel with a picture, under a title that may be a user's text."""
    axes = panel.subplots()
    show_picture(axes, mesh, view)
    axes.set_title(shortened(title, width=18), size=8, pad=0, parse_math=False)
