"""The figures of one object's chains, and of the word list."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

import models
from experiments.dataset.word_list import WordList
from experiments.stimuli.mesh import Mesh
from models.arrays import Floats
from models.divergence_tests import DivergenceTests
from models.nameability import EntropyAlongChains
from models.projection import project
from models.resampling import LEVEL, Z_95
from simulations.reporting import ACCENT, GRAY, INK, WARM, WIDTH
from simulations.views import maps
from simulations.views.analysis.canonical import CanonicalViews
from simulations.views.analysis.rejections import Rejections
from simulations.views.evidence import Chains
from simulations.views.landmarks import Landmarks
from simulations.views.pictures import picture
from simulations.views.roll_figures import draw_roll

ITERATIONS_A_SHEET = 24
MOST_QUIVERS = 1000
MOST_WORDS = 60
_COLUMNS, _CELL = 4, (4.25, 2.75)


def objects(meshes: Mapping[str, Mesh]) -> Figure:
    names = list(meshes)
    rows = [names[start : start + 8] for start in range(0, len(names), 8)]
    figure = Figure((WIDTH, 1.1 * len(rows)))
    for axes, row in zip(figure.subplots(len(rows), squeeze=False)[:, 0], rows, strict=True):
        maps.show_pictures(axes, {n: picture(meshes[n], models.views_at(40, 20)) for n in row})
    return figure


def word_list(words: WordList) -> Figure:
    shared = sum(people > 1 for people in words.people.values())
    shown = list(words.people)[: min(max(shared, 20), MOST_WORDS)]
    figure = Figure((WIDTH, 2.6))
    axes, people = figure.subplots(), [words.people[word] for word in shown]
    axes.bar(range(len(shown)), people, color=[ACCENT if n > 1 else GRAY for n in people])
    axes.set_xticks(
        range(len(shown)), [w[:24] for w in shown], rotation=90, size=6.5, parse_math=False
    )
    axes.set(xlim=(-1, len(shown)), ylabel=f"People, of {words.participants}")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def kdes(chains: Chains, first: int) -> Figure:
    """One sheet of positional KDEs. Thin last iterations do not set its color scale."""
    images = maps.pixels(chains.fine_lattice, chains.comparison.memory_kde.T) * len(
        chains.fine_lattice
    )
    most = images[..., : len(chains.convergence.progress)].max()
    style: dict[str, Any] = {"norm": maps.density_scale(most), "cmap": "magma"}
    figure = _sheet(
        chains, first, lambda axes, t, at: maps.draw_map(axes, images[..., t], at, **style)
    )
    maps.mark_faces(figure.axes[0], 5)
    height = figure.get_figheight()
    bar = figure.add_axes((0.45, 1 - 0.15 / height, 0.3, 0.07 / height))
    figure.colorbar(
        ScalarMappable(**style), bar, orientation="horizontal", ticks=maps.density_ticks(most)
    )
    bar.set_ylabel("Density / uniform", rotation=0, ha="right", va="center", size=7)
    bar.tick_params(labelsize=6.5, length=2, pad=1)
    return figure


def quivers(chains: Chains, first: int) -> Figure:
    def draw(axes: Axes, iteration: int, at: tuple[float, float]) -> None:
        views = chains.data.views[chains.nodes.iterations == iteration]
        maps.draw_quivers(axes, views[:MOST_QUIVERS], 0.11, at)

    figure = _sheet(chains, first, draw)
    maps.mark_faces(figure.axes[0], 5, dark=False)
    keys = [Line2D([], [], color=color, label=name) for name, color in maps.ROLL_COLORS.items()]
    figure.legend(handles=keys, loc="upper center", ncols=3, fontsize=7)
    return figure


def convergence(chains: Chains, steps: tuple[DivergenceTests, DivergenceTests]) -> Figure:
    figure, found = Figure((WIDTH, 2.2)), chains.convergence
    panels = figure.subplots(1, 3)
    for axes, tests, title in zip(
        panels, steps, ("the seeds", "the iteration before"), strict=False
    ):
        iterations = np.arange(1, len(tests.jsd) + 1)
        _line(axes, iterations, tests.jsd, tests.errors)
        changed = np.flatnonzero(tests.p < LEVEL) + 1
        axes.plot(iterations[changed], tests.jsd[changed], "o", color=WARM, markersize=3.5)
        axes.set(title=f"JSD to {title}", ylabel="Bits", ylim=(0, None))
    panels[2].axhline(1, color=GRAY, linewidth=0.6)
    _line(panels[2], np.arange(len(found.progress)), found.progress, found.errors)
    panels[2].set(title="Share of the whole change")
    panels[2].yaxis.set_major_formatter(PercentFormatter(1))
    for axes in panels if found.converged_at else ():
        axes.axvline(found.converged_at, color=INK, linestyle="--", linewidth=0.7)
    return figure


def modes(chains: Chains, landmarks: Landmarks, mesh: Mesh | None) -> Figure:
    """The modes on the pooled KDE, the support for their number, and each one's look and roll."""
    count = len(landmarks.modes)
    columns = count if count <= 6 else min(-(-count // 2), 6)
    bands, band = -(-count // columns), [0.85 if mesh else 0.001, 0.8]
    height = bands * (sum(band) + 0.5)
    figure = Figure((WIDTH, 2.7 + height))
    above, below = figure.subfigures(2, squeeze=False, height_ratios=[2.55, height])[:, 0]
    pooled, support = above.subplots(1, 2, width_ratios=[2.2, 1])
    maps.draw_densities(above, [pooled], chains.fine_lattice, [chains.pooled_kde], 7)
    support.plot(*zip(*landmarks.support.items(), strict=True), "o-", color=ACCENT, markersize=3)
    support.axvline(count, color=INK, linestyle="--", linewidth=0.7)
    support.set(xlabel="Number of modes", ylabel="Silhouette")
    support.xaxis.set_major_locator(MaxNLocator(6, integer=True))

    grid = below.add_gridspec(2 * bands, columns, height_ratios=band * bands)
    tallest = max(2, *((mode.roll.density + mode.roll.errors).max() for mode in landmarks.modes))
    for number, mode in enumerate(landmarks.modes):
        x, y = map(float, project(mode.position))
        pooled.plot(
            x,
            y,
            "o",
            markersize=8,
            color="white",
            markeredgecolor=INK,
            markeredgewidth=0.5,
            clip_on=False,
        )
        pooled.text(x, y, str(number + 1), size=6, ha="center", va="center_baseline")
        row, column = divmod(number, columns)
        if mesh:
            look = below.add_subplot(grid[2 * row, column])
            look.imshow(picture(mesh, mode.view()))
            look.set_axis_off()
        axes = below.add_subplot(grid[2 * row + 1, column])
        draw_roll(axes, number + 1, mode)
        axes.set(ylim=(0, 1.08 * tallest), ylabel="" if column else "Density / uniform")
        axes.tick_params(labelleft=not column)
    return figure


def entropy(found: EntropyAlongChains) -> Figure:
    figure = Figure((WIDTH, 2.2))
    axes, iterations = figure.subplots(), np.arange(len(found.means))
    low, high = found.means[0] - np.quantile(found.null_falls, [1 - LEVEL, LEVEL], axis=0)
    axes.fill_between(
        iterations,
        low,
        high,
        color=GRAY,
        alpha=0.3,
        lw=0,
        label="naming turned at random: the middle 90%",
    )
    _line(axes, iterations, found.means, found.errors, "the data")
    fallen = np.flatnonzero(found.p_by_iteration < LEVEL) + 1
    axes.plot(fallen, found.means[fallen], "o", color=WARM, markersize=3.5)
    axes.set(ylabel="Naming entropy, bits")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def canonical(found: CanonicalViews) -> Figure:
    densities = {"Canonical views": found.kde, "Late responses": found.memory_kde}
    shown = {title: kde for title, kde in densities.items() if kde is not None}
    figure = Figure((WIDTH, 1.75 if len(shown) > 1 else 2.2))
    raw, *panels = figure.subplots(1, 1 + len(shown))
    maps.draw_quivers(raw, found.data.views[:MOST_QUIVERS], 0.15)
    maps.mark_faces(raw, 6, dark=False)
    raw.set_title(f"Each choice (n = {len(found.data.views):,})")
    maps.draw_densities(
        figure, panels, models.fibonacci_lattice(len(found.kde)), [*shown.values()], 6
    )
    for axes, title in zip(panels, shown, strict=True):
        axes.set_title(title)
    return figure


def rejections(attempts: Rejections) -> Figure:
    figure, lattice = (
        Figure((WIDTH, 2.5)),
        models.fibonacci_lattice(models.ViewModel.lattice_points),
    )
    where, margins = figure.subplots(1, 2, width_ratios=[1.7, 1])
    counts = models.histograms(attempts.points, attempts.rejected.astype(int), lattice)
    nearby = counts @ models.kernel(lattice, lattice, 0.05)
    rate = nearby[1:].sum(axis=0) / nearby.sum(axis=0)
    image = maps.draw_map(
        where, maps.pixels(lattice, rate), cmap="Oranges", vmin=0, vmax=max(rate.max(), 0.05)
    )
    maps.mark_faces(where, 7, dark=False)
    figure.colorbar(
        image,
        ax=where,
        shrink=0.7,
        label="Rejected",
        format=PercentFormatter(1, 0),
        ticks=MaxNLocator(5, steps=[1, 2, 5]),
    )
    angles = np.arange(181)
    margins.plot(
        angles,
        np.searchsorted(np.sort(attempts.errors_deg), angles, "right") / len(attempts.errors_deg),
        color=ACCENT,
    )
    margins.axhline(1 - attempts.rejected.mean(), color=INK, linestyle="--", linewidth=0.7)
    margins.set(
        xlabel="Margin, degrees",
        ylabel="Would be accepted",
        xticks=range(0, 181, 45),
        ylim=(0, 1.02),
    )
    margins.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _line(axes: Axes, x: np.ndarray, y: Floats, errors: Floats, label: str = "") -> None:
    axes.fill_between(x, y - Z_95 * errors, y + Z_95 * errors, color=ACCENT, alpha=0.2, lw=0)
    axes.plot(x, y, ".-", color=ACCENT, markersize=3, linewidth=1, label=label)
    axes.set_xlabel("Iteration")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))


def _sheet(
    chains: Chains, first: int, draw: Callable[[Axes, int, tuple[float, float]], object]
) -> Figure:
    """A map for each iteration from ``first`` on. They share one Axes, which is much quicker."""
    sizes, (across, down) = chains.nodes.sizes, _CELL
    shown = range(first, min(first + ITERATIONS_A_SHEET, len(sizes)))
    rows = -(-len(shown) // _COLUMNS)
    height = WIDTH * rows * down / (_COLUMNS * across)
    figure = Figure((WIDTH, height + 0.35))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, height / (height + 0.35)))
    for place, iteration in enumerate(shown):
        x, y = place % _COLUMNS * across, -(place // _COLUMNS) * down
        draw(axes, iteration, (x, y))
        when = f"Iteration {iteration}" if iteration else "Seeds"
        axes.text(x, y + 1.3, f"{when} (n = {sizes[iteration]:,})", size=7, ha="center")
    axes.set(xlim=(-across / 2, (_COLUMNS - 0.5) * across), ylim=(1.52 - rows * down, 1.52))
    return figure
