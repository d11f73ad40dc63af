"""The report of a fit: one HTML file, with its figures also as files."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from viewchain.experiments.files.text import file_name
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import SO3, SPHERE, Circle
from viewchain.models.steps.bias import map_bias, map_roll_bias
from viewchain.models.steps.contest import Contest
from viewchain.simulations.reporting import Drawing, save_figures, write_page
from viewchain.simulations.views import naming_figures
from viewchain.simulations.views.comparison.figures import comparison_drawings
from viewchain.simulations.views.drawers import Drawer, caption_facts, drawer_for
from viewchain.simulations.views.explorer import explorer_object, explorer_values
from viewchain.simulations.views.fitting import figures, model_figures, theory_figures
from viewchain.simulations.views.fitting.density_fit import DensityFit
from viewchain.simulations.views.fitting.finding import TITLES, rankings_across
from viewchain.simulations.views.fitting.fit import Fit
from viewchain.simulations.views.fitting.theory_figures import Biases, Gains
from viewchain.simulations.views.pictures import find_mesh
from viewchain.simulations.workers import Workers


def write_report(fit: Fit, numbers: dict[str, Any], folder: Path, workers: Workers) -> None:
    """``numbers`` is the contents of fit.json, so that the two cannot disagree."""
    drawer = drawer_for(fit.model.space, colors=fit.data.colors)
    drawings, spheres, spaces = {}, [], {}
    for name, each in fit.objects.items():
        mesh = find_mesh(fit.data, name)
        wanted = [*_theory_figures(each.contest, drawer)] if each.contest else []
        if densities := each.densities:
            wanted += _papers_figures(densities, drawer, mesh)
            chains = densities.evidence.chains
            if not isinstance(chains.space, Circle):
                layers = {"Memory data": chains.comparison.memory_kde, "Model": densities.model_kde}
                spheres.append(explorer_object(name, chains, mesh, layers))
        for kind, draw in wanted:
            drawings[name, kind] = Drawing(f"{file_name(name)}-{kind}", draw, each.provenance)
        spaces[name] = caption_facts(drawer, has_roll=bool(each.chains and each.chains.has_roll))
    drawings |= comparison_drawings(fit.comparisons, fit.data)
    contests = [each.contest for each in fit.objects.values() if each.contest]
    write_page(
        "fit.html",
        folder / "report.html",
        **numbers,
        **explorer_values(spheres),
        pictures=save_figures(drawings, folder / "figures", workers),
        provenance=sorted({kind for each in drawings.values() for kind in each.provenance}),
        space=caption_facts(drawer, has_roll=False),
        spaces=spaces,
        titles=TITLES,
        theory_names={name for contest in contests for name in contest.theories},
        rankings_across=rankings_across(numbers),
        papers_notes={
            name: [*each.densities.notes()] if each.densities else []
            for name, each in fit.objects.items()
        },
    )


def _theory_figures(contest: Contest, drawer: Drawer) -> Iterator[tuple[str, Callable[[], Figure]]]:
    yield "theories", partial(theory_figures.gains, Gains.of(contest))
    on_so3 = contest.steps.space == SO3
    of_places = drawer_for(SPHERE) if on_so3 else drawer
    yield "bias", partial(theory_figures.biases, Biases.of(contest, map_bias), of_places)
    if on_so3:
        rolls = Biases.of(contest, map_roll_bias)
        axis = "Roll of the stimulus, degrees"
        yield "roll-bias", partial(theory_figures.biases, rolls, drawer_for(Circle()), axis=axis)
    if ib := contest.theories.get("ib"):
        yield "ridge", partial(theory_figures.ridge, ib)


def _papers_figures(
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
