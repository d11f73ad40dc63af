"""Figures of every iteration: sheets of small maps, or on a circle iteration against angle."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from viewchain.models import Circle
from viewchain.models.arrays import Floats
from viewchain.simulations.reporting import ACCENT, SMALLEST_TEXT, WIDTH, panel_figure
from viewchain.simulations.views import maps
from viewchain.simulations.views.drawers import CircleDrawer, Drawer
from viewchain.simulations.views.drawers.base import DENSITY_LABEL, density_colors, density_ticks
from viewchain.simulations.views.evidence import Chains

MOST_VIEWS = 1000  # in one map
MOST_CHAINS = 200  # as lines
_ITERATIONS_A_SHEET = 24
_MAP_WIDTH = 4.25  # with its margins, in the units of the projection
_MAP_HEIGHT = 3.1
_KEY_INCHES = 0.5
_CIRCLE_INCHES = 3.2

# A title, and what draws a map in some Axes, with the keyword `at`.
_Cell = tuple[str, Callable[..., object]]


def sheets(chains: Chains) -> list[range]:
    """Return the iterations of each figure, so that none is too long for a page."""
    every = range(chains.iterations + 1)
    if isinstance(chains.space, Circle):
        return [every]
    return [every[first : first + _ITERATIONS_A_SHEET] for first in every[::_ITERATIONS_A_SHEET]]


def densities(
    chains: Chains, drawer: Drawer, layers: Mapping[str, Floats], iterations: Sequence[int]
) -> Figure:
    """Draw KDEs (iterations, fine lattice) on one scale, which thin last iterations do not set.

    A circle has room for all iterations up to the last of ``iterations``.
    """
    lattice = chains.fine_lattice
    relative = {name: kdes * len(lattice) for name, kdes in layers.items()}
    judged = len(chains.convergence.progress)
    if isinstance(drawer, CircleDrawer):
        most = max(kdes[:judged].max() for kdes in relative.values())
        shown = {name: kdes[: max(iterations) + 1] for name, kdes in relative.items()}
        return _heat_maps(drawer, shown, most)

    images = {
        name: maps.pixels(lattice, each.T, space=chains.space) for name, each in relative.items()
    }
    most = max(image[..., :judged].max() for image in images.values())
    colors = density_colors(most)
    cells: list[_Cell] = []
    for iteration in iterations:
        for number, (name, image) in enumerate(images.items()):
            title = name if number else _title(chains, iteration)
            cells.append((title, partial(maps.draw_map, image=image[..., iteration], **colors)))
    figure, key = _sheet(cells, on_dark=True)
    bar = key.add_axes((0.34, 0.5, 0.6, 0.16))
    ticks = density_ticks(most)
    key.colorbar(ScalarMappable(**colors), bar, orientation="horizontal", ticks=ticks)
    bar.set_ylabel(DENSITY_LABEL, rotation=0, ha="right", va="center")
    return figure


def responses(chains: Chains, drawer: Drawer, iterations: Sequence[int]) -> Figure:
    """Draw single responses: a map for each iteration, or on a circle a line for each chain."""
    if isinstance(drawer, CircleDrawer):
        return _chain_lines(chains, drawer)

    with_roll = chains.has_roll
    cells: list[_Cell] = []
    for iteration in iterations:
        views = chains.data.views[chains.nodes.iterations == iteration][:MOST_VIEWS]
        draw = partial(maps.draw_views, views=views, with_roll=with_roll)
        cells.append((_title(chains, iteration), draw))
    figure, key = _sheet(cells, on_dark=False)
    if with_roll:
        lines = [
            Line2D([], [], color=color, label=name) for name, color in maps.ROLL_COLORS.items()
        ]
        key.legend(handles=lines, loc="center", ncols=3)
    return figure


def _title(chains: Chains, iteration: int) -> str:
    when = f"Iteration {iteration}" if iteration else "Seeds"
    return f"{when} (n = {chains.nodes.sizes[iteration]:,})"


def _sheet(cells: Sequence[_Cell], *, on_dark: bool) -> tuple[Figure, SubFigure]:
    """Draw two maps in each panel. Return the figure, and a panel above them for their key."""
    rows = -(-len(cells) // 4)
    row_inches = round(WIDTH / 4 * _MAP_HEIGHT / _MAP_WIDTH, 2)  # a whole number of pixels
    figure, (key, beside_key, *panels) = panel_figure(
        [2] * (rows + 1), [_KEY_INCHES] + [row_inches] * rows
    )
    # The maps' Axes are placed by hand, which is much quicker, but layout needs one of its own.
    beside_key.subplots().set_axis_off()
    for first, panel in zip(range(0, len(cells), 2), panels, strict=False):
        axes: Axes = panel.add_axes((0, 0, 1, 1))
        for column, (title, draw) in enumerate(cells[first : first + 2]):
            draw(axes, at=(column * _MAP_WIDTH, 0))
            axes.text(column * _MAP_WIDTH, 1.4, title, size=SMALLEST_TEXT, ha="center")
        if first == 0:
            maps.mark_faces(axes, on_dark=on_dark)
        axes.set(xlim=(-_MAP_WIDTH / 2, 1.5 * _MAP_WIDTH), ylim=(1.72 - _MAP_HEIGHT, 1.72))
        axes.set_axis_off()
    return figure, key


def _heat_maps(drawer: CircleDrawer, layers: Mapping[str, Floats], most: float) -> Figure:
    figure, panels = panel_figure([2], [_CIRCLE_INCHES])
    period = drawer.space.period
    for panel, (name, kdes) in zip(panels, layers.items(), strict=False):
        axes = panel.subplots()
        half_cell = period / kdes.shape[1] / 2
        extent = (-half_cell, period - half_cell, len(kdes) - 0.5, -0.5)
        image = axes.imshow(
            kdes, extent=extent, aspect="auto", interpolation="none", **density_colors(most)
        )
        drawer.frame_iterations(axes, first=-0.5, last=len(kdes) - 0.5)
        axes.set_title(name)
        panel.colorbar(image, ax=axes, label=DENSITY_LABEL, ticks=density_ticks(most), aspect=30)
    return figure


def _chain_lines(chains: Chains, drawer: CircleDrawer) -> Figure:
    numbers, columns = np.unique(chains.nodes.chains, return_inverse=True)
    paths = np.full((chains.iterations + 1, len(numbers), drawer.space.coordinates), np.nan)
    paths[chains.nodes.iterations, columns] = chains.points
    some = np.random.default_rng(0).permutation(len(numbers))[:MOST_CHAINS]

    figure, (panel, _) = panel_figure([2], [_CIRCLE_INCHES])
    axes = panel.subplots()
    drawer.paths(axes, paths[:, some], color=ACCENT, linewidth=0.35, alpha=0.7)
    axes.set_title(f"{len(some):,} of {len(numbers):,} chains")
    return figure
