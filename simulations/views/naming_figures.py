"""Figures of one object's names."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from viewchain import models
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.arrays import Floats
from viewchain.models.nameability import nameability
from viewchain.models.rotations import azimuth_elevation
from viewchain.models.semantics import embed
from viewchain.simulations.reporting import ACCENT, SMALLEST_TEXT, panel_figure, shortened
from viewchain.simulations.views.drawers import PANEL_HEIGHT, CircleDrawer, Drawer
from viewchain.simulations.views.evidence import Names
from viewchain.simulations.views.labels import name_regions
from viewchain.simulations.views.pictures import show_picture

_MOST_WORDS = 30
_INCHES_A_WORD = 0.13
_NEARBY = np.radians(28)
_PLANE_HEIGHT = 3.2


def viewspace(names: Names, drawer: Drawer) -> Figure:
    """Draw where each word is used, how far views are from one of them, and the viewspace."""
    figure, panels = panel_figure([2, 2], [PANEL_HEIGHT, _PLANE_HEIGHT])
    words, distances, *planes = (panel.subplots() for panel in panels)
    drawer.words(words, names.lattice, names.on_lattice, names.data.words)
    words.set_title("Where each word is used")

    example = _first_example(names, drawer)
    drawer.values(
        distances, names.lattice, names.viewspace[example], label="JSD, bits", limits=(0, None)
    )
    drawer.mark(distances, names.lattice[[example]])
    distances.set_title("How the words differ from those at the ring")

    colors = drawer.word_colors(names.lattice, names.on_lattice)
    _draw_planes(planes, names, colors[names.on_lattice.argmax(axis=1)])
    return figure


def nameabilities(names: Names, drawer: Drawer) -> Figure:
    """Draw the nameability of single named views, and that of the smoothed names."""
    figure, panels = panel_figure([2, 2], [PANEL_HEIGHT, _PLANE_HEIGHT])
    single, smoothed, *planes = (panel.subplots() for panel in panels)
    points = names.space.locate(names.data.views)
    values = nameability(names.data.counts, names.lexicon_size)
    drawer.dots(single, points, values, label="Nameability of raw names")
    single.set_title("As named, with no smoothing")

    label = "Nameability of smoothed names"
    drawer.values(smoothed, names.lattice, names.lattice_nameability, label=label)
    smoothed.set_title("Smoothed over neighbours")
    _draw_planes(planes, names, names.lattice_nameability)
    for panel, axes in zip(panels[2:], planes, strict=True):
        panel.colorbar(axes.collections[0], ax=axes, label=label, shrink=0.7, aspect=30)
    return figure


def distributions(names: Names, drawer: Drawer, mesh: Mesh | None) -> Figure:
    """Draw every lattice point's words, and those of two like points and an unlike one."""
    shown = np.argsort(-names.on_lattice.sum(axis=0))[:_MOST_WORDS]
    words = [shortened(names.data.words[word], width=18) for word in shown]
    shares = names.on_lattice[:, shown]
    height = max(PANEL_HEIGHT, 1.2 + _INCHES_A_WORD * len(words) + (0.6 if mesh else 0))
    figure, (everywhere, examples) = panel_figure([2], [height])

    axes = everywhere.subplots()
    if isinstance(drawer, CircleDrawer):
        drawer.words(axes, names.lattice, names.on_lattice, names.data.words)
    else:
        _draw_heat_map(axes, words, shares)
    axes.set_title("Smoothed names")

    first = _first_example(names, drawer)
    distances = names.space.distance(names.lattice, names.lattice[first])
    nearby = int(np.abs(distances - _NEARBY).argmin())
    unlike = int(names.viewspace[first].argmax())
    points = [first, nearby, unlike]
    titles = [
        f"{letter}: {drawer.describe(names.lattice[point])}\n"
        + (f"JSD to A {names.viewspace[first, point]:.2f}" if letter != "A" else "")
        for letter, point in zip("ABC", points, strict=True)
    ]
    _draw_examples(examples, words, shares[points], titles, mesh, names.lattice[points])
    return figure


def _first_example(names: Names, drawer: Drawer) -> int:
    return int(names.space.snap(drawer.examples(), names.lattice)[0])


def _draw_heat_map(axes: Axes, words: list[str], shares: Floats) -> None:
    order = np.lexsort((-shares.max(axis=1), shares.argmax(axis=1)))
    image = axes.imshow(shares[order].T, aspect="auto", cmap="Blues", interpolation="none", vmin=0)
    axes.set_yticks(range(len(words)), words, size=SMALLEST_TEXT, parse_math=False)
    axes.set(xticks=[], xlabel="Positions, by commonest word")
    axes.figure.colorbar(image, ax=axes, location="bottom", label="Share of names", pad=0.02)


def _draw_examples(
    panel: SubFigure,
    words: list[str],
    shares: Floats,
    titles: list[str],
    mesh: Mesh | None,
    points: Floats,
) -> None:
    """Draw a column of bars for each point, under the object's picture from there."""
    heights = [0.7, _INCHES_A_WORD * len(words)] if mesh else [1]
    columns = panel.subplots(len(heights), len(points), squeeze=False, height_ratios=heights).T
    for number, column in enumerate(columns):
        column[0].set_title(titles[number], size=SMALLEST_TEXT)
        if mesh:
            show_picture(column[0], mesh, models.views_at(*azimuth_elevation(points[number])))
        bars = column[-1]
        bars.barh(range(len(words)), shares[number], color=ACCENT)
        bars.set(xlim=(0, shares.max()), ylim=(len(words) - 0.5, -0.5), yticks=[], xlabel="Share")
        bars.locator_params(axis="x", nbins=2)
    leftmost = columns[0, -1]
    leftmost.set_yticks(range(len(words)), words, size=SMALLEST_TEXT, parse_math=False)


def _draw_planes(planes: list[Axes], names: Names, colors: Floats) -> None:
    """Draw the viewspace from two sides, with a color or a value for each lattice point."""
    places = embed(names.viewspace, 3)
    reach = 1.2 * np.abs(places).max()
    size = min(12, 3000 / len(places) + 1)
    for dimension, axes in enumerate(planes, start=1):
        seen = places[:, [0, dimension]]
        axes.scatter(seen[:, 0], seen[:, 1], s=size, c=colors, linewidths=0)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
        axes.set(xlabel="MDS 1, bits", ylabel=f"MDS {dimension + 1}, bits")
        axes.set_title("The viewspace" if dimension == 1 else "The viewspace from another side")
        axes.locator_params(nbins=4)
        name_regions(axes, names.data.words, names.on_lattice, seen)
