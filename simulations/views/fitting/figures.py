"""The figures of one object's fit."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from experiments.stimuli.mesh import Mesh
from models.rotations import face_views
from simulations.reporting import ACCENT, GRAY, INK, WARM, WIDTH
from simulations.views.fitting.density_fit import DensityFit
from simulations.views.fitting.roll import Rolls
from simulations.views.maps import draw_densities, show_pictures
from simulations.views.pictures import picture
from simulations.views.roll_figures import draw_roll, plot_roll

_SYMBOLS = {"beta": r"$\beta$", "sigma_p": r"$\sigma_p$", "sigma_s": r"$\sigma_s$"}


def converged(fit: DensityFit, mesh: Mesh | None) -> Figure:
    """Data and model, pooled over the converged iterations."""
    comparison = fit.evidence.chains.comparison
    figure = Figure((WIDTH, 3.2 if mesh else 2.3))
    grid = figure.add_gridspec(2, 2, height_ratios=[2.2, 0.9 if mesh else 0.001])
    panels = [figure.add_subplot(grid[0, column]) for column in range(2)]
    pooled = [comparison.pooled(comparison.memory_kde), comparison.pooled(fit.model_kde)]
    draw_densities(figure, panels, fit.evidence.chains.fine_lattice, pooled, text_size=7)
    panels[0].set_title("Memory data")
    panels[1].set_title("Model")
    if mesh:
        as_on_the_maps = ("right", "front", "left", "back", "top", "bottom")
        faces = {name: picture(mesh, face_views()[name]) for name in as_on_the_maps}
        show_pictures(figure.add_subplot(grid[1, :]), faces)
    return figure


def by_iteration(fit: DensityFit) -> Figure:
    """Data and model at six iterations, the early ones closer together."""
    comparison = fit.evidence.chains.comparison
    # A few stray responses would set the whole color scale.
    last = len(fit.evidence.chains.convergence.progress) - 1
    shown = np.unique(np.ceil(last * np.array([0, 0.1, 0.25, 0.5, 0.75, 1])).astype(int))
    columns = min(len(shown), 3)
    bands = -(-len(shown) // columns)
    figure = Figure((WIDTH, 2.75 * bands))
    grid = figure.add_gridspec(2 * bands, columns)
    panels, densities = [], []
    rows = {"Data": comparison.memory_kde, "Model": fit.model_kde}
    for number, iteration in enumerate(shown):
        band, column = divmod(number, columns)
        for row, (name, kdes) in enumerate(rows.items()):
            panels.append(figure.add_subplot(grid[2 * band + row, column]))
            densities.append(kdes[iteration])
            panels[-1].set_ylabel("" if column else name, size=9)
        when = f"Iteration {iteration}" if iteration else "Seeds"
        panels[-2].set_title(f"{when} (n = {comparison.responses[iteration]:.0f})")
    draw_densities(figure, panels, fit.evidence.chains.fine_lattice, densities, text_size=5.5)
    return figure


def surface(fit: DensityFit) -> Figure:
    """r over β and σ_p at the shared σ_s, and the best r at each σ_s."""
    model, (b, p, s) = fit.model, fit.cell
    figure = Figure((WIDTH, 2.5))
    heat, line = figure.subplots(1, 2, width_ratios=[2.3, 1])
    image = heat.imshow(fit.surface[:, :, s].T, origin="lower", aspect="auto", cmap="viridis")
    heat.plot(b, p, "*", color="white", markeredgecolor=INK, markersize=11, markeredgewidth=0.6)
    heat.set_xticks(*_ticks(model.betas))
    heat.set_yticks(*_ticks(model.sigma_ps))
    heat.set(xlabel=_SYMBOLS["beta"], ylabel=_SYMBOLS["sigma_p"])
    heat.set_title(f"r at {_SYMBOLS['sigma_s']} = {model.sigma_ss[s]:g}")
    figure.colorbar(image, ax=heat, pad=0.02)

    line.plot(fit.surface.max(axis=(0, 1)), "o-", color=ACCENT, markersize=3.5, label="any β")
    line.axhline(fit.one_word_r, color=GRAY, linestyle="--", label="one word")
    line.plot(s, fit.r, "*", color="white", markeredgecolor=INK, markersize=11, markeredgewidth=0.6)
    line.set_xticks(*_ticks(model.sigma_ss), rotation=45)
    line.set(xlabel=_SYMBOLS["sigma_s"], title="Best r")
    line.legend(fontsize=7)
    return figure


def null(fit: DensityFit) -> Figure:
    """The permutation test."""
    figure = Figure((WIDTH, 2.0))
    axes = figure.subplots()
    axes.hist(fit.null, 60, color=GRAY, label=f"{len(fit.null):,} random rotations, each refitted")
    axes.axvline(fit.r, color=ACCENT, label=f"the data (r = {fit.r:.3f})")
    axes.set(xlabel="Best r over the whole grid", ylabel="Rotations")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def rolls(found: Rolls) -> Figure:
    """Roll in each mode of the data, and on a scale of its own as the model predicts it."""
    count = len(found.predictions)
    figure = Figure((WIDTH, 1.7 * -(-count // 3)))
    panels = figure.subplots(-(-count // 3), 3, sharey=True).ravel()
    for unused in panels[count:]:
        unused.remove()
    reach = max(0.25, *(1.1 * np.abs(each.density - 1).max() for each in found.predictions))
    for number, (axes, each) in enumerate(zip(panels, found.predictions, strict=False)):
        draw_roll(axes, number + 1, each.mode)
        twin, last = axes.twinx(), number % 3 == 2 or number == count - 1
        plot_roll(twin, each.density, each.peaks_deg, WARM)
        twin.set_ylim(max(1 - reach, 0), 1 + reach)
        twin.tick_params(right=last, labelright=last, colors=WARM)
        twin.set_ylabel("Model / uniform" if last else "", color=WARM)
        axes.set_ylabel("" if number % 3 else "Data / uniform", color=ACCENT)
    return figure


def _ticks(values: Sequence[float]) -> tuple[range, list[str]]:
    every = -(-len(values) // 10)
    return range(0, len(values), every), [f"{value:.3g}" for value in values[::every]]
