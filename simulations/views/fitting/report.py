"""The report of a fit: one HTML file, with its figures also as files."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from experiments.dataset.files import file_name
from experiments.stimuli.mesh import Mesh
from models import Circle
from simulations.reporting import Drawing, save_figures, write_page
from simulations.views import naming_figures
from simulations.views.drawers import Drawer, caption_facts, drawer_for, find_colors
from simulations.views.explorer import explorer_object, explorer_values
from simulations.views.fitting import figures, model_figures
from simulations.views.fitting.density_fit import DensityFit
from simulations.views.fitting.fit import Fit
from simulations.views.pictures import find_mesh
from simulations.workers import Workers


def write_report(fit: Fit, numbers: dict[str, Any], folder: Path, workers: Workers) -> None:
    """``numbers`` is the contents of fit.json, so that the two cannot disagree."""
    colors, colors_problem = find_colors(fit.data)
    drawer = drawer_for(fit.model.space, colors=colors)
    drawings, spheres, spaces = {}, [], {}
    for name, whole in fit.objects.items():
        each = whole.densities
        mesh, chains = find_mesh(fit.data, name), each.evidence.chains
        for kind, draw in _figures(each, drawer, mesh):
            drawings[name, kind] = Drawing(
                f"{file_name(name)}-{kind}", draw, each.evidence.provenance
            )
        spaces[name] = caption_facts(drawer, has_roll=chains.has_roll)
        if not isinstance(chains.space, Circle):
            layers = {"Memory data": chains.comparison.memory_kde, "Model": each.model_kde}
            spheres.append(explorer_object(name, chains, mesh, layers))
    write_page(
        "fit.html",
        folder / "report.html",
        **numbers,
        **explorer_values(spheres),
        pictures=save_figures(drawings, folder / "figures", workers),
        provenance=sorted({kind for each in drawings.values() for kind in each.provenance}),
        spaces=spaces,
        colors_problem=colors_problem,
        theories={},
    )


def _figures(
    fit: DensityFit, drawer: Drawer, mesh: Mesh | None
) -> Iterator[tuple[str, Callable[[], Figure]]]:
    yield "converged", partial(figures.converged, fit, drawer, mesh)
    yield "iterations", partial(figures.by_iteration, fit, drawer)
    yield "viewspace", partial(naming_figures.viewspace, fit.evidence.names, drawer)
    yield "meanings", partial(model_figures.meanings, fit, drawer)
    yield "plane", partial(model_figures.information_plane, fit)
    yield "chain", partial(model_figures.single_chains, fit, drawer)
    yield "surface", partial(figures.surface, fit)
    if fit.rolls:
        yield "roll", partial(figures.rolls, fit.rolls)
    if len(fit.null):
        yield "null", partial(figures.null, fit)
