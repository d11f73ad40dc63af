"""The figures of one object's fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.rotations import face_views
from viewchain.simulations.reporting import ACCENT, GRAY, INK, WARM, WIDTH, panel_figure
from viewchain.simulations.views import iteration_figures
from viewchain.simulations.views.drawers import PANEL_HEIGHT, Drawer
from viewchain.simulations.views.fitting.density_fit import DensityFit
from viewchain.simulations.views.fitting.roll import Rolls
from viewchain.simulations.views.pictures import show_titled
from viewchain.simulations.views.roll_figures import draw_roll, highest_roll, plot_roll

STAR: dict[str, Any] = {  # marks the reported fit
    "marker": "*",
    "color": "white",
    "markeredgecolor": INK,
    "markersize": 11,
    "markeredgewidth": 0.6,
    "clip_on": False,
}
_FACES_AS_ON_THE_MAPS = ("right", "front", "left", "back", "top", "bottom")
# Upright, since each further font slows the writing of a PDF.
_SIGMA_P = r"$\mathregular{σ_p}$"
_SIGMA_S = r"$\mathregular{σ_s}$"
_SYMBOL_SIZE = 10  # points, at which a subscript has 7


def converged(fit: DensityFit, drawer: Drawer, mesh: Mesh | None) -> Figure:
    """Draw the late responses beside the model's, and the object from each face."""
    chains = fit.evidence.chains
    if mesh:
        figure, panels = panel_figure([2, 6], [PANEL_HEIGHT, 1.1])
        for panel, face in zip(panels[2:], _FACES_AS_ON_THE_MAPS, strict=True):
            show_titled(panel, mesh, face_views()[face], face)
    else:
        figure, panels = panel_figure([2], [PANEL_HEIGHT])
    data, model = (panel.subplots() for panel in panels[:2])
    pooled = [chains.pooled_kde, chains.comparison.pooled(fit.model_kde)]
    drawer.densities([data, model], chains.fine_lattice, pooled)
    data.set_title("Late responses")
    model.set_title("Model, at the same iterations")
    return figure


def by_iteration(fit: DensityFit, drawer: Drawer) -> Figure:
    """Draw data and model through the iterations. Maps show six, the early ones closer together."""
    chains = fit.evidence.chains
    last = len(chains.convergence.progress) - 1  # Any later ones have only a few responses.
    shown = np.unique(np.ceil(last * np.array([0, 0.1, 0.25, 0.5, 0.75, 1])).astype(int))
    layers = {"Memory data": chains.comparison.memory_kde, "Model": fit.model_kde}
    return iteration_figures.densities(chains, drawer, layers, shown.tolist())


def surface(fit: DensityFit) -> Figure:
    """Draw r over β and σ_p at the shared σ_s, and the best r at each σ_s."""
    model = fit.model
    beta, sigma_p, sigma_s = fit.cell
    figure, panels = panel_figure([2], [2.7])
    heat, line = (panel.subplots() for panel in panels)

    image = heat.imshow(fit.surface[:, :, sigma_s].T, origin="lower", aspect="auto")
    heat.plot(beta, sigma_p, **STAR)
    heat.set_xticks(*grid_ticks(model.betas))
    heat.set_yticks(*grid_ticks(model.sigma_ps))
    heat.set_xlabel("β", size=_SYMBOL_SIZE)
    heat.set_ylabel(_SIGMA_P, size=_SYMBOL_SIZE)
    heat.set_title(f"Correlation r at {_SIGMA_S} = {model.sigma_ss[sigma_s]:g}", size=_SYMBOL_SIZE)
    panels[0].colorbar(image, ax=heat, pad=0.02, aspect=30)

    line.plot(fit.surface.max(axis=(0, 1)), "o-", color=ACCENT, markersize=3.5, label="any β")
    line.axhline(fit.one_word_r, color=GRAY, linestyle="--", label="one word")
    line.plot(sigma_s, fit.r, **STAR)
    line.set_xticks(*grid_ticks(model.sigma_ss))
    line.set_xlabel(_SIGMA_S, size=_SYMBOL_SIZE)
    line.set_ylabel("Correlation r")
    line.set_title(f"The best at each {_SIGMA_S}", size=_SYMBOL_SIZE)
    line.legend()
    return figure


def null(fit: DensityFit) -> Figure:
    """Draw the permutation test."""
    figure = Figure((WIDTH / 2, 2.4))
    axes = figure.subplots()
    axes.hist(fit.null, 40, histtype="stepfilled", color=GRAY, label="turned at random")
    axes.axvline(fit.r, color=ACCENT, label=f"the data (r = {fit.r:.3f})")
    axes.set(xlabel="Best r over the whole grid", ylabel=f"Turns, of {len(fit.null):,}")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def rolls(found: Rolls) -> Figure:
    """Draw the roll in each mode of the data, and on the same scale as the model predicts it."""
    predictions = found.predictions
    rows = -(-len(predictions) // 3)
    figure, panels = panel_figure([3] * rows, [1.7] * rows)
    highest = max(
        highest_roll(each.mode for each in predictions),
        *(each.density.max() for each in predictions),
    )
    for number, (panel, each) in enumerate(zip(panels, predictions, strict=False), start=1):
        axes = panel.subplots()
        draw_roll(axes, number, each.mode, highest=highest)
        plot_roll(axes, each.density, each.peaks_deg, WARM)
    keys = [Line2D([], [], color=ACCENT, label="data"), Line2D([], [], color=WARM, label="model")]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)
    return figure


def grid_ticks(values: Sequence[float]) -> tuple[range, list[str]]:
    every = -(-len(values) // 7)
    return range(0, len(values), every), [f"{value:.3g}" for value in values[::every]]
