"""The report of a fit: one HTML file, with its figures also as files."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from experiments.dataset.files import file_name
from experiments.stimuli.mesh import Mesh
from simulations.reporting import Drawing, save_figures, write_page
from simulations.views import naming_figures
from simulations.views.explorer import explorer_object, explorer_values
from simulations.views.fitting import figures, model_figures
from simulations.views.fitting.density_fit import DensityFit
from simulations.views.fitting.fit import Fit
from simulations.views.pictures import find_mesh
from simulations.workers import Workers


def write_report(fit: Fit, numbers: dict[str, Any], folder: Path, workers: Workers) -> None:
    """``numbers`` is the contents of fit.json, so that the two cannot disagree."""
    drawings, spheres = {}, []
    for name, whole in fit.objects.items():
        each = whole.densities
        mesh, chains = find_mesh(fit.data.folder, name), each.evidence.chains
        for kind, draw in _figures(each, mesh):
            drawings[name, kind] = Drawing(
                f"{file_name(name)}-{kind}", draw, each.evidence.provenance
            )
        layers = {"Memory data": chains.comparison.memory_kde, "Model": each.model_kde}
        spheres.append(explorer_object(name, chains, mesh, layers))
    write_page(
        "fit.html",
        folder / "report.html",
        **numbers,
        **explorer_values(spheres),
        pictures=save_figures(drawings, folder / "figures", workers),
        provenance=sorted({kind for each in drawings.values() for kind in each.provenance}),
        theories={},
    )


def _figures(fit: DensityFit, mesh: Mesh | None) -> Iterator[tuple[str, Callable[[], Figure]]]:
    yield "converged", partial(figures.converged, fit, mesh)
    yield "iterations", partial(figures.by_iteration, fit)
    yield "viewspace", partial(naming_figures.viewspace, fit.evidence.names)
    yield "meanings", partial(model_figures.meanings, fit)
    yield "plane", partial(model_figures.information_plane, fit)
    yield "chain", partial(model_figures.single_chains, fit)
    yield "surface", partial(figures.surface, fit)
    if fit.rolls:
        yield "roll", partial(figures.rolls, fit.rolls)
    if len(fit.null):
        yield "null", partial(figures.null, fit)
