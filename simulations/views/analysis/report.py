"""The report of an analysis: one HTML file, with its figures also as files."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from viewchain.experiments.files.text import file_name
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import Circle
from viewchain.simulations.reporting import Drawing, save_figures, write_page
from viewchain.simulations.views import iteration_figures, naming_figures
from viewchain.simulations.views.analysis import figures, prior_figures
from viewchain.simulations.views.analysis.measures import Analysis, ObjectAnalysis
from viewchain.simulations.views.comparison.figures import comparison_drawings
from viewchain.simulations.views.drawers import Drawer, caption_facts, drawer_for
from viewchain.simulations.views.explorer import explorer_object, explorer_values
from viewchain.simulations.views.pictures import find_mesh
from viewchain.simulations.workers import Workers


def write_report(
    analysis: Analysis, numbers: dict[str, Any], folder: Path, workers: Workers
) -> None:
    """``numbers`` is the contents of analysis.json, so that the two cannot disagree."""
    meshes = {n: mesh for n in analysis.objects if (mesh := find_mesh(analysis.data, n))}
    space = analysis.options.model(analysis.data).space
    drawer = drawer_for(space, colors=analysis.data.colors)
    drawings = {
        (name, kind): Drawing(f"{file_name(name)}-{kind}", draw, each.provenance)
        for name, each in analysis.objects.items()
        for kind, draw in _figures(each, numbers["objects"][name], drawer, meshes.get(name))
    }
    drawings |= comparison_drawings(analysis.comparisons, analysis.data)
    if meshes:
        # Conditions share their object's mesh, but two data sets each have their own.
        groups = {name: analysis.data.group(name) for name in meshes}
        by_title = {f"{g.object} {g.source}".strip(): meshes[name] for name, g in groups.items()}
        drawings["", "objects"] = Drawing("objects", partial(figures.objects, by_title), ())
    if words := analysis.words:
        drawings["", "words"] = Drawing(
            "words", partial(figures.word_list, words), [*words.provenance]
        )
    spheres = [
        explorer_object(
            name, chains, meshes.get(name), {"Memory data": chains.comparison.memory_kde}
        )
        for name, each in analysis.objects.items()
        if (chains := each.chains) and not isinstance(space, Circle)
    ]
    write_page(
        "analysis.html",
        folder / "report.html",
        **numbers,
        **explorer_values(spheres),
        pictures=save_figures(drawings, folder / "figures", workers),
        provenance=sorted({kind for each in drawings.values() for kind in each.provenance}),
        spaces={
            name: caption_facts(drawer, has_roll=_has_roll(each))
            for name, each in analysis.objects.items()
        },
        space=caption_facts(drawer, has_roll=False),
        most_views=iteration_figures.MOST_VIEWS,
    )


def _has_roll(found: ObjectAnalysis) -> bool:
    if found.chains:
        return found.chains.has_roll
    return found.canonical is not None and "upside_down" in found.canonical.numbers


def _figures(
    found: ObjectAnalysis, numbers: dict[str, Any], drawer: Drawer, mesh: Mesh | None
) -> Iterator[tuple[str, Callable[[], Figure]]]:
    if (chains := found.chains) and found.divergences:
        layers = {"Memory data": chains.comparison.memory_kde}
        for sheet in iteration_figures.sheets(chains):
            suffix = f"-from-{sheet.start}" if sheet.start else ""
            yield (
                f"kdes{suffix}",
                partial(iteration_figures.densities, chains, drawer, layers, sheet),
            )
            yield f"quivers{suffix}", partial(iteration_figures.responses, chains, drawer, sheet)
        yield "convergence", partial(figures.convergence, chains, found.divergences)
        if found.landmarks:
            yield "modes", partial(figures.modes, chains, drawer, found.landmarks, mesh)
    if found.mixing:
        yield "mixing", partial(prior_figures.mixing, found.mixing)
    if prior := found.prior:
        places = prior.peaks
        if found.landmarks:
            places = np.array([mode.position for mode in found.landmarks.modes])
        yield "prior", partial(prior_figures.prior, prior.prior, drawer, numbers["modes"], places)
    if found.names:
        yield "names", partial(naming_figures.distributions, found.names, drawer, mesh)
        yield "nameability", partial(naming_figures.nameabilities, found.names, drawer)
    if found.entropy:
        yield "entropy", partial(figures.entropy, found.entropy)
    if found.canonical:
        with_roll = _has_roll(found)
        yield "canonical", partial(figures.canonical, found.canonical, drawer, with_roll=with_roll)
    if found.rejections:
        yield "rejections", partial(figures.rejections, found.rejections, drawer)
