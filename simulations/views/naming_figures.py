"""Figures of one object's names."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import models
from experiments.stimuli.mesh import Mesh
from models import SPHERE
from models.arrays import Floats, Ints
from models.nameability import nameability
from models.projection import project
from models.rotations import FACES, azimuth_elevation, points_at
from models.semantics import embed
from simulations.reporting import ACCENT, WIDTH
from simulations.views.evidence import Names
from simulations.views.maps import draw_map, frame, label, mark_faces, on_sphere, pixels
from simulations.views.pictures import picture

_MOST_WORDS = 30


def viewspace(names: Names) -> Figure:
    """The modal words on the sphere, and in a three-dimensional MDS of the viewspace."""
    places = embed(names.viewspace, 3)
    positions = on_sphere(names.lattice)
    # On SO(3) the map averages over roll, so its words can differ from those of single views.
    image = pixels(names.lattice, names.on_lattice)
    x, y = project(positions)
    seen = image[
        ((1 - y) / 2 * (len(image) - 1)).round().astype(int),
        ((x + 2) / 4 * (image.shape[1] - 1)).round().astype(int),
    ]
    modal = names.on_lattice.argmax(axis=1)
    rank = np.cumsum(np.isin(np.arange(seen.shape[1]), [*modal, *seen.argmax(axis=1)])) - 1
    palette = colormaps["tab20"]((2 * rank + rank // 10) % 20)
    figure = Figure((WIDTH, 2.65))
    globe, *planes = figure.subplots(1, 3, width_ratios=[1.6, 1, 1])
    draw_map(globe, palette[image.argmax(axis=2)], alpha=0.75)
    globe.set_title("Modal word at each view position")
    _name_regions(globe, names.data.words, seen, np.column_stack([x, 0.9 * y]), (0.7, 0.2))
    for plane, dimension in zip(planes, (1, 2), strict=True):
        _draw_viewspace(plane, names, places, dimension, c=palette[modal])
    return figure


def nameabilities(names: Names) -> Figure:
    """Of the named views, on the lattice, and in the viewspace."""
    figure = Figure((WIDTH, 4.5))
    above, below = figure.subfigures(2, squeeze=False, height_ratios=[2, 2.4])[:, 0]
    of_views, on_lattice = above.subplots(1, 2)
    values = nameability(names.data.counts, names.lexicon_size)
    dots = of_views.scatter(*project(models.positions(names.data.views)), 6, values, linewidths=0)
    frame(of_views)
    image = draw_map(on_lattice, pixels(names.lattice, names.lattice_nameability))
    for axes, drawn, title in ((of_views, dots, "Named views"), (on_lattice, image, "The lattice")):
        mark_faces(axes, 6.5, dark=False)
        axes.set_title(title)
        above.colorbar(drawn, ax=axes, shrink=0.65, label="Nameability")
    places = embed(names.viewspace, 3)
    for plane, dimension in zip(below.subplots(1, 2), (1, 2), strict=True):
        _draw_viewspace(plane, names, places, dimension, c=names.lattice_nameability)
    return figure


def distributions(names: Names, mesh: Mesh | None) -> Figure:
    """Every lattice point's words, and those of two like views and an unlike one."""
    first = int(SPHERE.snap(np.array(FACES["left"]), names.lattice))
    near = int(SPHERE.snap(points_at(65, 15), names.lattice))
    examples = [first, near, int(names.viewspace[first].argmax())]
    shown = np.argsort(-names.on_lattice.sum(axis=0))[:_MOST_WORDS]
    words, table = [names.data.words[word] for word in shown], names.on_lattice[:, shown]
    figure = Figure((WIDTH, 1.6 + 0.11 * len(words)))
    grid = figure.add_gridspec(
        2, 4, width_ratios=[2.6, 1, 1, 1], height_ratios=[0.7 if mesh else 0.001, 0.11 * len(words)]
    )
    matrix = figure.add_subplot(grid[1, 0])
    order = np.lexsort((-table.max(axis=1), table.argmax(axis=1)))
    matrix.imshow(table[order].T, aspect="auto", cmap="Blues", interpolation="none", vmin=0)
    matrix.set_yticks(range(len(words)), words, size=6.5, parse_math=False)
    matrix.set(xticks=[], xlabel="Lattice points, by modal word")
    for column, point in enumerate(examples, 1):
        angles = azimuth_elevation(names.lattice[point])
        top, bars = figure.add_subplot(grid[0, column]), figure.add_subplot(grid[1, column])
        top.set_axis_off()
        if mesh:
            top.imshow(picture(mesh, models.views_at(*angles)))
        gap = f"JSD {names.viewspace[first, point]:.2f} from view 1" if column > 1 else ""
        top.set_title(f"View {column} ({angles[0]:.0f}°, {angles[1]:.0f}°)\n{gap}", size=7)
        bars.barh(range(len(words)), table[point], color=ACCENT)
        bars.set(xlim=(0, table[examples].max()), ylim=matrix.get_ylim(), yticks=[], xlabel="Share")
    return figure


def _draw_viewspace(
    axes: Axes, names: Names, places: Floats, dimension: int, c: Floats | Ints
) -> None:
    xy, reach = places[:, [0, dimension]], 1.25 * np.abs(places).max()
    axes.scatter(xy[:, 0], xy[:, 1], s=min(9, 3000 / len(xy) + 1), c=c, alpha=0.85, linewidths=0)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title="Viewspace")
    axes.set(xlabel="MDS 1, bits", ylabel=f"MDS {dimension + 1}")
    _name_regions(axes, names.data.words, names.on_lattice, xy, (0.55 * reach, 0.16 * reach))


def _name_regions(
    axes: Axes, words: list[str], naming: Floats, xy: Floats, room: tuple[float, float]
) -> None:
    """Put each modal word on its most typical point that has room for it."""
    taken, modal = np.full((1, 2), np.inf), naming.argmax(axis=1)
    for word in np.unique(modal):
        members = np.flatnonzero(modal == word)
        members = members[np.argsort(-naming[members, word])]
        gaps = (np.abs(xy[members, None] - taken) / room).max(axis=2).min(axis=1)
        x, y = xy[members[gaps.clip(0, 1).argmax()]]
        taken = np.vstack([taken, (x, y)])
        label(axes, x, y, words[word], 6.5)
