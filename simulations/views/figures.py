"""The figures of one object's fit."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from PIL import Image

from models.arrays import Floats
from models.projection import project
from models.semantics import embed
from simulations.reporting import ACCENT, GRAY, INK, WIDTH
from simulations.views.fit import ObjectFit
from simulations.views.maps import SphereMap, label, mark_faces, show_faces

_SYMBOLS = {"beta": r"$\beta$", "sigma_p": r"$\sigma_p$", "sigma_s": r"$\sigma_s$"}


def converged(fit: ObjectFit, sphere: SphereMap, faces: Mapping[str, Image.Image]) -> Figure:
    """Data and model, pooled over the converged iterations."""
    comparison = fit.evidence.comparison
    figure = Figure((WIDTH, 3.2 if faces else 2.3))
    grid = figure.add_gridspec(2, 2, height_ratios=[2.2, 0.9 if faces else 0.001])
    panels = [figure.add_subplot(grid[0, column]) for column in range(2)]
    pooled = [comparison.pooled(comparison.memory_kde), comparison.pooled(fit.model_kde)]
    _densities(figure, panels, sphere, pooled, text_size=7)
    panels[0].set_title("Memory data")
    panels[1].set_title("Model")
    if faces:
        show_faces(figure.add_subplot(grid[1, :]), faces)
    return figure


def by_iteration(fit: ObjectFit, sphere: SphereMap) -> Figure:
    """Data and model at six iterations, the early ones closer together."""
    comparison = fit.evidence.comparison
    last = comparison.reached_by(0.25)  # A few stray responses would set the whole color scale.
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
    _densities(figure, panels, sphere, densities, text_size=5.5)
    return figure


def viewspace(fit: ObjectFit) -> Figure:
    """The modal words on the sphere, and in a three-dimensional MDS of the viewspace."""
    evidence = fit.evidence
    modal = evidence.lattice_naming.argmax(axis=1)
    places = embed(evidence.viewspace, 3)
    used, rank = np.unique(modal, return_inverse=True)
    palette = colormaps["tab20"]((2 * np.arange(len(used)) + np.arange(len(used)) // 10) % 20)
    figure = Figure((WIDTH, 2.65))
    on_sphere, *planes = figure.subplots(1, 3, width_ratios=[1.6, 1, 1])

    def name_regions(axes: Axes, xy: Floats, room: tuple[float, float]) -> None:
        """Put each word on its most typical view that has room for it."""
        taken = np.full((1, 2), np.inf)
        for word in used:
            members = np.flatnonzero(modal == word)
            members = members[np.argsort(-evidence.lattice_naming[members, word])]
            gaps = (np.abs(xy[members, None] - taken) / room).max(axis=2).min(axis=1)
            x, y = xy[members[gaps.clip(0, 1).argmax()]]
            taken = np.vstack([taken, (x, y)])
            label(axes, x, y, evidence.naming.words[word], 6.5)

    sphere = SphereMap(evidence.lattice)
    regions = sphere.pixels(evidence.lattice_naming[:, used]).argmax(axis=2)
    sphere.draw(on_sphere, palette[regions], alpha=0.75)
    on_sphere.set_title("Modal word at each view position")
    name_regions(on_sphere, np.column_stack(project(evidence.lattice)) * [1, 0.9], (0.7, 0.2))
    reach = 1.25 * np.abs(places).max()
    for plane, dimension in zip(planes, (1, 2), strict=True):
        xy = places[:, [0, dimension]]
        plane.scatter(*xy.T, s=7, c=palette[rank], alpha=0.8, linewidths=0)
        plane.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title="Viewspace")
        plane.set(xlabel="MDS 1, bits", ylabel=f"MDS {dimension + 1}")
        name_regions(plane, xy, (0.55 * reach, 0.16 * reach))
    return figure


def surface(fit: ObjectFit) -> Figure:
    """r over β and σ_p at the shared σ_s, and the best r at each σ_s."""
    model, (b, p, s) = fit.model, fit.cell
    figure = Figure((WIDTH, 2.5))
    heat, line = figure.subplots(1, 2, width_ratios=[2.3, 1])
    image = heat.imshow(fit.surface.r[:, :, s].T, origin="lower", aspect="auto", cmap="viridis")
    heat.plot(b, p, "*", color="white", markeredgecolor=INK, markersize=11, markeredgewidth=0.6)
    heat.set_xticks(*_ticks(model.betas))
    heat.set_yticks(*_ticks(model.sigma_ps))
    heat.set(xlabel=_SYMBOLS["beta"], ylabel=_SYMBOLS["sigma_p"])
    heat.set_title(f"r at {_SYMBOLS['sigma_s']} = {model.sigma_ss[s]:g}")
    figure.colorbar(image, ax=heat, pad=0.02)

    line.plot(fit.surface.r.max(axis=(0, 1)), "o-", color=ACCENT, markersize=3.5, label="any β")
    line.axhline(fit.one_word_r, color=GRAY, linestyle="--", label="one word")
    line.plot(s, fit.r, "*", color="white", markeredgecolor=INK, markersize=11, markeredgewidth=0.6)
    line.set_xticks(*_ticks(model.sigma_ss), rotation=45)
    line.set(xlabel=_SYMBOLS["sigma_s"], title="Best r")
    line.legend(fontsize=7)
    return figure


def null(fit: ObjectFit) -> Figure:
    """The permutation test."""
    figure = Figure((WIDTH, 2.0))
    axes = figure.subplots()
    axes.hist(fit.null, 60, color=GRAY, label=f"{len(fit.null):,} random rotations, each refitted")
    axes.axvline(fit.r, color=ACCENT, label=f"the data (r = {fit.r:.3f})")
    axes.set(xlabel="Best r over the whole grid", ylabel="Rotations")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _densities(
    figure: Figure, panels: list[Axes], sphere: SphereMap, kdes: list[Floats], text_size: float
) -> None:
    """Maps on one color scale. It is a square root, to show weak peaks beside strong ones."""
    relative = np.array(kdes) * len(kdes[0])
    norm = PowerNorm(0.5, 0, relative.max())
    for axes, values in zip(panels, relative, strict=True):
        image = sphere.draw(axes, sphere.pixels(values), norm=norm, cmap="magma")
        mark_faces(axes, text_size)
    bar = figure.colorbar(
        image, ax=panels, shrink=1.3 / figure.get_figheight(), pad=0.02, label="Density / uniform"
    )
    marks = [mark for mark in (0, 1, 3, 6, 10, 20, 40, 80, 160) if mark <= relative.max()]
    bar.set_ticks(marks)


def _ticks(values: Sequence[float]) -> tuple[range, list[str]]:
    every = -(-len(values) // 10)
    return range(0, len(values), every), [f"{value:.3g}" for value in values[::every]]
