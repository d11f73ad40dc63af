"""The report of a fit: one HTML file, with its figures also as files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from experiments.dataset.files import file_name
from experiments.dataset.folder import mesh_path
from experiments.stimuli.display import Display
from experiments.stimuli.mesh import Mesh
from experiments.stimuli.sketch import sketch
from models import InputError
from models.rotations import face_views
from simulations.reporting import save_figure, write_page
from simulations.views import figures
from simulations.views.fit import Fit
from simulations.views.maps import SphereMap


def write_report(fit: Fit, numbers: dict[str, Any], folder: Path) -> None:
    """``numbers`` is the contents of fit.json, so that the two cannot disagree."""
    sphere = SphereMap(next(iter(fit.objects.values())).evidence.fine_lattice)
    pictures = {}
    for name, each in fit.objects.items():
        faces = _faces(mesh_path(fit.data.folder, name))
        drawings: dict[str, Callable[[], Figure]] = {
            "converged": partial(figures.converged, each, sphere, faces),
            "iterations": partial(figures.by_iteration, each, sphere),
            "viewspace": partial(figures.viewspace, each),
            "surface": partial(figures.surface, each),
        }
        if fit.permutations:
            drawings["null"] = partial(figures.null, each)
        pictures[name] = {
            kind: save_figure(
                draw, folder / "figures" / f"{file_name(name)}-{kind}", each.evidence.provenance
            )
            for kind, draw in drawings.items()
        }
    provenance = {kind for each in fit.objects.values() for kind in each.evidence.provenance}
    write_page(
        "fit.html",
        folder / "report.html",
        **numbers,
        pictures=pictures,
        provenance=sorted(provenance),
    )


def _faces(path: Path) -> dict[str, Image.Image]:
    """Pictures of the six faces, if the data set has a mesh of ours."""
    try:
        mesh = Mesh.read(path)
    except (FileNotFoundError, InputError):
        return {}
    as_on_the_maps = ("right", "front", "left", "back", "top", "bottom")
    return {name: sketch(mesh, face_views()[name], Display(), 220) for name in as_on_the_maps}
