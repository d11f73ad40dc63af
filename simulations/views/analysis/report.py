"""The report of an analysis: one HTML file, with its figures also as files."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from experiments.dataset.files import file_name
from experiments.stimuli.mesh import Mesh
from simulations.reporting import Drawing, save_figures, write_page
from simulations.views import naming_figures
from simulations.views.analysis import figures
from simulations.views.analysis.measures import Analysis, ObjectAnalysis
from simulations.views.explorer import explorer_object, explorer_values
from simulations.views.pictures import find_mesh
from simulations.workers import Workers


def write_report(
    analysis: Analysis, numbers: dict[str, Any], folder: Path, workers: Workers
) -> None:
    """``numbers`` is the contents of analysis.json, so that the two cannot disagree."""
    meshes = {n: mesh for n in analysis.objects if (mesh := find_mesh(analysis.data.folder, n))}
    drawings = {
        (name, kind): Drawing(f"{file_name(name)}-{kind}", draw, each.provenance)
        for name, each in analysis.objects.items()
        for kind, draw in _figures(each, meshes.get(name))
    }
    if meshes:
        drawings["", "objects"] = Drawing("objects", partial(figures.objects, meshes), ())
    if words := analysis.words:
        drawings["", "words"] = Drawing(
            "words", partial(figures.word_list, words), [*words.provenance]
        )
    spheres = [
        explorer_object(
            name, chains, meshes.get(name), {"Memory data": chains.comparison.memory_kde}
        )
        for name, each in analysis.objects.items()
        if (chains := each.chains)
    ]
    write_page(
        "analysis.html",
        folder / "report.html",
        **numbers,
        **explorer_values(spheres),
        pictures=save_figures(drawings, folder / "figures", workers),
        provenance=sorted({kind for each in drawings.values() for kind in each.provenance}),
        most_quivers=figures.MOST_QUIVERS,
    )


def _figures(
    found: ObjectAnalysis, mesh: Mesh | None
) -> Iterator[tuple[str, Callable[[], Figure]]]:
    if (chains := found.chains) and found.divergences:
        for first in range(0, chains.iterations + 1, figures.ITERATIONS_A_SHEET):
            suffix = f"-from-{first}" if first else ""
            yield f"kdes{suffix}", partial(figures.kdes, chains, first)
            yield f"quivers{suffix}", partial(figures.quivers, chains, first)
        yield "convergence", partial(figures.convergence, chains, found.divergences)
        if found.landmarks:
            yield "modes", partial(figures.modes, chains, found.landmarks, mesh)
    if found.names:
        yield "names", partial(naming_figures.distributions, found.names, mesh)
        yield "nameability", partial(naming_figures.nameabilities, found.names)
    if found.entropy:
        yield "entropy", partial(figures.entropy, found.entropy)
    if found.canonical:
        yield "canonical", partial(figures.canonical, found.canonical)
    if found.rejections:
        yield "rejections", partial(figures.rejections, found.rejections)
