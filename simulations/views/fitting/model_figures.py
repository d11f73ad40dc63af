"""Figures of how the fitted model works."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from viewchain import models
from viewchain.models.agglomerative import agglomerative_curve
from viewchain.models.arrays import Floats, Ints
from viewchain.models.chains import chain_beliefs, trace_chains
from viewchain.models.semantics import embed
from viewchain.simulations.reporting import ACCENT, GRAY, WARM, WIDTH, panel_figure
from viewchain.simulations.views.drawers import PANEL_HEIGHT, Drawer
from viewchain.simulations.views.drawers.base import RING
from viewchain.simulations.views.fitting.density_fit import DensityFit
from viewchain.simulations.views.fitting.figures import STAR

_MOST_PATHS = 324
_IN_VIEWSPACE = LinearSegmentedColormap.from_list("", ["#d7dce4", WARM])


def information_plane(fit: DensityFit) -> Figure:
    """Draw the accuracy and the complexity of IB at each β."""
    source = fit.evidence.source
    beta, sigma_p, _ = fit.cell
    complexity = fit.complexity[:, sigma_p]
    accuracy = fit.accuracy[:, sigma_p]
    most = models.mutual_information(source[:, None] * fit.meanings)

    figure = Figure((WIDTH / 2, 2.7))
    axes = figure.subplots()
    axes.axhline(most, color=GRAY, linestyle=":", linewidth=0.8, label="all that meanings hold")
    axes.plot(complexity, accuracy, "o-", color=ACCENT, markersize=2.5, label="IB")
    if fit.model.space != models.SO3:  # Its cost is the cube of the lattice's size.
        hard = agglomerative_curve(source, fit.meanings)
        axes.plot(*hard, ".-", color=WARM, markersize=2.5, linewidth=1, label="agglomerative IB")
    axes.plot(complexity[beta], accuracy[beta], **STAR)
    axes.set(xlabel="Complexity, bits", ylabel="Accuracy, bits")
    axes.set(xlim=(0, None), ylim=(0, 1.08 * most))
    axes.legend(loc="lower right")
    return figure


def meanings(fit: DensityFit, drawer: Drawer) -> Figure:
    """Draw three stimuli's meanings and reconstructions, in their space and in the viewspace."""
    names = fit.evidence.names
    places = embed(names.viewspace, 3)[:, :2]
    examples = names.space.snap(drawer.examples(), names.lattice)
    kinds = {"Meaning": fit.meanings, "Reconstruction": fit.reconstructions}
    figure, panels = panel_figure([2] * len(examples), [1.7] * len(examples))
    unused = iter(panels)
    for example in examples:
        point = names.lattice[example]
        for title, beliefs in kinds.items():
            in_space, in_viewspace = next(unused).subplots(1, 2, width_ratios=[2, 1])
            belief = beliefs[example]
            _draw_belief(in_space, drawer, names.lattice, belief, at=example)
            in_space.set_title(f"{title} at {drawer.describe(point)}")
            _draw_in_viewspace(in_viewspace, places, belief, at=example)
    return figure


def single_chains(fit: DensityFit, drawer: Drawer) -> Figure:
    """Draw the beliefs of one chain that travels far, and the paths and naming entropy of all."""
    names = fit.evidence.names
    lattice = names.lattice
    last = fit.evidence.chains.iterations
    percept = names.space.kernel(lattice, lattice, fit.parameters["sigma_s"])
    seed = fit.seed if fit.model.sampled_percepts else None
    reconstructions = fit.reconstructions
    paths = trace_chains(percept, reconstructions, last, seed)
    travelled = names.space.distance(lattice[paths[0]], lattice[paths[-1]])
    chain = int(np.argsort(-travelled)[len(lattice) // 10])
    beliefs = chain_beliefs(percept, reconstructions, last, seed, chain)

    figure, panels = panel_figure([4, 2], [1.5, PANEL_HEIGHT])
    shown = np.unique([0, 1, -(-last // 4), last])
    for panel, iteration in zip(panels, shown, strict=False):
        axes = panel.subplots()
        _draw_belief(axes, drawer, lattice, beliefs[iteration], at=paths[iteration, chain])
        axes.set_title(f"Iteration {iteration}" if iteration else "First percept")

    where, entropy = (panel.subplots() for panel in panels[4:])
    some = np.random.default_rng(0).permutation(len(lattice))[:_MOST_PATHS]
    drawer.paths(where, lattice[paths[:, some]], color=GRAY, linewidth=0.4)
    drawer.paths(where, lattice[paths[:, [chain]]], color=WARM, linewidth=1.4)
    ends = lattice[np.unique(paths[-1, some])]
    drawer.mark(where, ends, marker=".", markersize=4, color=ACCENT, markerfacecolor=ACCENT)
    where.set_title("Paths of the model's chains")
    _draw_entropies(entropy, models.entropy(names.on_lattice)[paths], some=some, chosen=chain)
    return figure


def _draw_belief(axes: Axes, drawer: Drawer, lattice: Floats, belief: Floats, *, at: int) -> None:
    drawer.values(axes, lattice, belief, label=None, limits=(0, None))
    drawer.mark(axes, lattice[[at]])


def _draw_in_viewspace(axes: Axes, places: Floats, belief: Floats, *, at: int) -> None:
    order = belief.argsort()  # The likeliest go on top.
    x, y = places[order].T
    axes.scatter(x, y, s=5, c=belief[order], cmap=_IN_VIEWSPACE, linewidths=0, vmin=0)
    axes.plot(*places[at], markersize=5, **RING)
    axes.set_aspect(1, adjustable="datalim")
    axes.set_axis_off()
    axes.set_title("in the viewspace", size=8)


def _draw_entropies(axes: Axes, bits: Floats, *, some: Ints, chosen: int) -> None:
    """``bits`` has the shape (iterations, chains)."""
    # One broken line draws much faster than hundreds of lines.
    broken = np.vstack([bits[:, some], np.full(len(some), np.nan)])
    iterations = np.tile(np.arange(len(broken)), len(some))
    axes.plot(iterations, broken.T.ravel(), color=GRAY, linewidth=0.2, alpha=0.7)
    axes.plot(bits[:, chosen], color=WARM, label="one chain")
    axes.plot(bits.mean(axis=1), color=ACCENT, linewidth=2, label="mean")
    axes.set(xlabel="Iteration", ylabel="Entropy of smoothed names, bits")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=2)
