"""Figures of how the fitted model works."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

import models
from models.agglomerative import agglomerative_curve
from models.arrays import Floats, unit
from models.chains import chain_beliefs, trace_chains
from models.projection import project
from models.semantics import embed
from simulations.reporting import ACCENT, GRAY, INK, WARM, WIDTH
from simulations.views import maps
from simulations.views.fitting.density_fit import DensityFit

_MOST_PATHS = 324
_IN_VIEWSPACE = LinearSegmentedColormap.from_list("", ["#d7dce4", WARM])
_RING: dict[str, Any] = {
    "marker": "o",
    "markerfacecolor": "none",
    "markersize": 5,
    "color": "#0aa5c2",
}


def information_plane(fit: DensityFit) -> Figure:
    source, (b, p, _) = fit.evidence.source, fit.cell
    figure = Figure((WIDTH, 2.6))
    axes, most = figure.subplots(), models.mutual_information(source[:, None] * fit.meanings)
    axes.axhline(most, color=GRAY, linestyle=":", linewidth=0.8, label="all that meanings hold")
    axes.plot(
        fit.complexity[:, p], fit.accuracy[:, p], "o-", color=ACCENT, markersize=2.5, label="IB"
    )
    if fit.model.space != models.SO3:  # Its cost is the cube of the lattice's size.
        hard = agglomerative_curve(source, fit.meanings)
        axes.plot(*hard, ".-", color=WARM, markersize=2.5, linewidth=1, label="agglomerative IB")
    axes.plot(
        fit.complexity[b, p],
        fit.accuracy[b, p],
        "*",
        color="white",
        markeredgecolor=INK,
        markersize=11,
        clip_on=False,
    )
    axes.set(xlabel="Complexity I(M;W), bits", ylabel="Accuracy I(W;V), bits")
    axes.set(xlim=(0, None), ylim=(0, 1.08 * most))
    axes.legend(loc="lower right")
    return figure


def meanings(fit: DensityFit) -> Figure:
    """Three views' meanings and reconstructions, on the sphere and in the viewspace."""
    names = fit.evidence.names
    space, places = names.space, embed(names.viewspace, 3)
    examples = space.snap(space.locate(models.views_at([0, 55, 130], [0, 10, 50])), names.lattice)
    figure = Figure((WIDTH, 3.7))
    panels = figure.subplots(3, 4, width_ratios=[2, 1, 2, 1])
    for column, (title, rows) in enumerate(
        (("Meaning", fit.meanings), ("Reconstruction", fit.reconstructions))
    ):
        for (outside, inside), view in zip(
            panels[:, 2 * column : 2 * column + 2], examples, strict=True
        ):
            _draw_belief(outside, names.lattice, rows[view])
            outside.plot(*project(maps.on_sphere(names.lattice[view])), **_RING)
            order = rows[view].argsort()
            inside.scatter(
                *places[order, :2].T,
                s=5,
                c=rows[view, order],
                cmap=_IN_VIEWSPACE,
                linewidths=0,
                vmin=0,
            )
            inside.plot(*places[view, :2], **_RING)
            inside.set(aspect=1, xticks=[], yticks=[], frame_on=False)
        panels[0, 2 * column].set_title(f"{title} on the sphere")
        panels[0, 2 * column + 1].set_title("in the viewspace")
    return figure


def single_chains(fit: DensityFit) -> Figure:
    """The beliefs of one chain that travels far, and the paths and naming entropy of all."""
    names, last = fit.evidence.names, fit.evidence.chains.iterations
    percept = names.space.kernel(names.lattice, names.lattice, fit.parameters["sigma_s"])
    seed = fit.seed if fit.model.sampled_percepts else None
    points = maps.on_sphere(names.lattice)
    paths = trace_chains(percept, fit.reconstructions, last, seed)
    chain = int(np.argsort(np.vecdot(points[paths[0]], points[paths[-1]]))[len(points) // 10])
    beliefs = chain_beliefs(percept, fit.reconstructions, last, seed, chain)

    figure = Figure((WIDTH, 3.9))
    above, below = figure.subfigures(2, squeeze=False, height_ratios=[1.25, 2.4])[:, 0]
    shown = np.unique([0, 1, -(-last // 4), last])
    for axes, iteration in zip(above.subplots(1, len(shown)), shown, strict=True):
        _draw_belief(axes, names.lattice, beliefs[iteration])
        axes.plot(
            *_trail(points[paths[: iteration + 1, chain, None]]),
            color=_RING["color"],
            linewidth=0.9,
        )
        axes.plot(*project(points[paths[iteration, chain]]), **_RING)
        axes.set_title(f"Iteration {iteration}" if iteration else "First percept", size=8)

    where, entropy = below.subplots(1, 2, width_ratios=[1.5, 1])
    some = paths[:, np.random.default_rng(0).permutation(len(points))[:_MOST_PATHS]]
    where.plot(*_trail(points[some]), color=GRAY, linewidth=0.4)
    where.plot(*project(points[np.unique(some[-1])]), ".", color=ACCENT, markersize=4)
    where.plot(*_trail(points[paths[:, chain, None]]), color=WARM, linewidth=1.4)
    maps.outline(where)
    maps.mark_faces(where, 7, dark=False)
    bits = models.entropy(names.on_lattice)
    entropy.plot(bits[some], color=GRAY, linewidth=0.3, alpha=0.5)
    entropy.plot(bits[paths[:, chain]], color=WARM)
    entropy.plot(bits[paths].mean(axis=1), color=ACCENT, linewidth=2, label="mean")
    entropy.set(xlabel="Iteration", ylabel="Naming entropy, bits")
    entropy.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))
    entropy.legend(loc="lower right", bbox_to_anchor=(1, 0.95))
    return figure


def _draw_belief(axes: Axes, lattice: Floats, belief: Floats) -> None:
    maps.draw_map(axes, maps.pixels(lattice, belief), cmap="magma", vmin=0)
    maps.mark_faces(axes, 5)


def _trail(paths: Floats) -> tuple[Floats, Floats]:
    """Paths (steps, chains, 3) as one line on the map, broken between chains and at its edge."""
    share = np.linspace(0, 1, 8)[:, None]
    arcs = paths[:-1, :, None] * (1 - share) + paths[1:, :, None] * share
    x, y = project(unit(arcs.swapaxes(0, 1).reshape(paths.shape[1], -1, 3) + 1e-9))
    x[np.abs(np.diff(x, axis=1, prepend=np.inf)) > 0.3] = np.nan
    return x.ravel(), y.ravel()
