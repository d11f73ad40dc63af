"""The figures of the learners' reports."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from viewchain.experiments.stimuli.chips import srgb
from viewchain.experiments.stimuli.circles import SIDE
from viewchain.models import complexity_accuracy
from viewchain.models.arrays import Floats, normalize
from viewchain.models.iterated_learning import encoder_of
from viewchain.models.resampling import mean_interval
from viewchain.simulations.color.controls import STEPS
from viewchain.simulations.color.portrait import centroids, palette_picture
from viewchain.simulations.efficiency.plane import draw_limit
from viewchain.simulations.learners.domains import Domain
from viewchain.simulations.learners.findings import count_chains
from viewchain.simulations.learners.measures import MEASURES, Row, is_alignment
from viewchain.simulations.reporting import (
    ACCENT,
    GRAY,
    INK,
    SMALLEST_TEXT,
    WARM,
    WIDTH,
    panel_figure,
    shortened,
)

_LONGEST_NAME = 40  # characters that fit in half of the width
PALETTES_ACROSS = 4
_SQUARES_ACROSS = 7
_LEARNER_COLORS = (ACCENT, WARM)  # the learner, and the baseline
# The first six stay apart under color blindness.
_WORD_COLORS = np.vstack(
    [
        to_rgba_array(["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]),
        colormaps["tab20b"](np.arange(20) * 7 % 20),
    ]
)


@dataclass(frozen=True)
class Backdrop:
    """Places are rows of complexity and accuracy."""

    curve: Floats
    languages: Floats
    english: Floats

    @classmethod
    def of(cls, domain: Domain) -> "Backdrop":
        frontier = domain.frontier
        languages, english = (
            np.reshape(
                [
                    complexity_accuracy(frontier.source, frontier.meanings, normalize(each.counts))
                    for each in group
                    if each
                ],
                (-1, 2),
            )
            for group in (domain.languages, [domain.english])
        )
        curve = np.column_stack([frontier.curve.complexity, frontier.curve.accuracy])
        return cls(curve, languages, english)

    def draw(self, axes: Axes, rows: Sequence[Row]) -> None:
        draw_limit(axes, self.curve)
        if len(self.languages):
            axes.plot(*self.languages.T, "o", color=GRAY, ms=2.5, mew=0, label="WCS languages")
        if len(self.english):
            axes.plot(*self.english.T, "*", color=INK, ms=7, mew=0, zorder=5, label="English")
        most = 1.12 * np.vstack([_places(rows), self.languages, self.english, [1, 0]])[:, 0].max()
        top = 1.08 * np.interp(most, *self.curve.T)
        axes.set(xlim=(-most / 60, most), ylim=(-top / 60, top))


def mode_map(domain: Domain, counts: Floats) -> Floats:
    """RGBA. A color word has its centroid's color. An item with no answer is NaN."""
    modes = counts.argmax(axis=1)
    colors = _WORD_COLORS[modes % len(_WORD_COLORS), :3]
    if domain.chips:
        source = domain.frontier.source
        colors = srgb(centroids(domain.chips, source, encoder_of(counts, source)))[modes]
    colors[counts.sum(axis=1) == 0] = np.nan
    if domain.chips:
        return palette_picture(domain.chips, colors)
    return np.column_stack([colors, np.ones(len(colors))]).reshape(SIDE, SIDE, 4)


def trajectories(backdrop: Backdrop, panels: Mapping[str, Sequence[Row]]) -> Figure:
    """A panel for each learner, with its generations."""
    figure, grid = _grid(len(panels), columns=2, height=3.3)
    every = [row for rows in panels.values() for row in rows]
    terms = sorted({row["terms"] for row in every})
    for axes, (title, rows) in zip(grid, panels.items(), strict=True):
        backdrop.draw(axes, every)
        axes.set_title(shortened(title, width=_LONGEST_NAME), parse_math=False)
        axes.plot([], "x", color=INK, ms=4, mew=0.8, label="start")
        for _, generations in groupby(rows, lambda row: row["chain"]):
            chain = list(generations)
            places, count = _places(chain), chain[0]["terms"]
            color = _WORD_COLORS[terms.index(count) % len(_WORD_COLORS)]
            axes.plot(*places.T, ".-", color=color, lw=0.6, ms=2, alpha=0.45)
            axes.plot(*places[0], "x", color=color, ms=4, mew=0.8)
            axes.plot(
                *places[-1],
                "o",
                color=color,
                ms=4.5,
                mec="white",
                mew=0.4,
                zorder=4,
                label=f"{count} terms",
            )
    _legend(figure, grid, columns=3)
    return figure


def by_generation(means: Sequence[Row]) -> Figure:
    """Draw each measure, and how many chains it rests on, from rows of means.csv."""
    measures = [
        m for m in MEASURES if m != "accuracy" and any(row["measure"] == m for row in means)
    ]
    learners = list(dict.fromkeys(row["learner"] for row in means))
    count = len(measures) + 1
    figure, (*panels, counts) = _grid(count, columns=3 if count <= 6 else 4, height=1.85)
    for axes, measure in zip(panels, measures, strict=True):
        for learner, color in zip(learners, _LEARNER_COLORS, strict=False):
            rows = [r for r in means if (r["learner"], r["measure"]) == (learner, measure)]
            at, mean, low, high = (
                np.array([row[key] for row in rows], float)
                for key in ("generation", "mean", "low", "high")
            )
            label = shortened(learner, width=_LONGEST_NAME)
            axes.plot(at, mean, ".-", color=color, lw=1, ms=3, label=label)
            axes.fill_between(at, low, high, color=color, alpha=0.18, lw=0)
        tallest = max(row["mean"] for row in means if row["measure"] == measure)
        top = 1.03 if is_alignment(measure) else 1.25 * tallest + 0.01
        axes.set_ylim(-top / 50, top)
        axes.set_title(MEASURES[measure], size=7.5)
    _draw_chain_counts(counts, means)
    last = max(max(row["generation"] for row in means), 1)
    for axes in (*panels, counts):
        axes.set(xlabel="Generation", xlim=(-last / 25, last * 1.04))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _legend(figure, panels, columns=1)
    return figure


def _draw_chain_counts(axes: Axes, means: Sequence[Row]) -> None:
    counts = defaultdict(list)
    for row in means:
        counts[row["generation"]].append(row["chains"])
    most = [max(each) for each in counts.values()]
    fewest = [min(each) for each in counts.values()]
    if fewest != most:  # A chain that skips a generation has no alignment to the one before.
        axes.bar(list(counts), most, color="#d7dce4", label="for some measures")
        axes.legend(fontsize=SMALLEST_TEXT, handlelength=1)
    axes.bar(list(counts), fewest, color=GRAY)
    axes.set_title("Chains in each mean", size=7.5)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def rotations(by_learner: Mapping[str, Mapping[str, Floats]]) -> Figure:
    """Draw what each hue rotation adds to each measure of the chains' last systems."""
    measures = list(dict.fromkeys(measure for each in by_learner.values() for measure in each))
    figure, panels = _grid(len(measures), columns=len(measures), height=2.1)
    for axes, measure in zip(panels, measures, strict=True):
        axes.axhline(0, color=GRAY, lw=0.6)
        for (learner, added), color in zip(by_learner.items(), _LEARNER_COLORS, strict=False):
            if added:
                mean, half = mean_interval(added[measure])
                name = shortened(learner, width=_LONGEST_NAME)
                label = f"{name} ({count_chains(len(added[measure]))})"
                axes.plot(STEPS, mean, color=color, lw=1, label=label)
                axes.fill_between(STEPS, mean - half, mean + half, color=color, alpha=0.18, lw=0)
        reach = 2.5 * max(
            np.abs(each[measure].mean(axis=0)).max() for each in by_learner.values() if each
        )
        axes.set_ylim(np.clip(axes.get_ylim(), -reach - 1e-3, reach + 1e-3).tolist())
        axes.set(xlabel="Rotation, columns", ylabel="Change by rotation", title=MEASURES[measure])
    _legend(figure, panels, columns=1)
    return figure


def maps_through_time(
    maps: Mapping[tuple[str, int], Mapping[str, Floats]], generations: Sequence[str]
) -> Figure:
    """Draw a panel of mode maps for each chain, which is given by its name and number of terms.

    Time runs down for the wide maps of colors, and across for the square ones of circles.
    """
    first_chain = next(iter(maps.values()))
    height, width, _ = next(iter(first_chain.values())).shape
    is_square = width == height
    panels_across = 2 if is_square else PALETTES_ACROSS
    maps_across = _SQUARES_ACROSS if is_square else 1
    maps_down = -(-len(generations) // maps_across)

    # Lengths are in items of a map, and leave room above each map for its label.
    step_across = width + 1
    inches_an_item = (WIDTH / panels_across - (0.35 if is_square else 0.15)) / (
        maps_across * step_across
    )
    step_down = height + 0.18 / inches_an_item
    panel_height = maps_down * step_down * inches_an_item + 0.35

    figure, grid = _grid(len(maps), columns=panels_across, height=panel_height)
    for axes, ((name, terms), chain) in zip(grid, maps.items(), strict=True):
        reached = [generation for generation in generations if generation in chain]
        for place, generation in enumerate(reached):
            row, column = divmod(place, maps_across)
            left, top = column * step_across, row * step_down
            _show(axes, chain[generation], left=left, top=top)
            label = generation if is_square else _generation_title(generation)
            axes.text(left, top, label, size=SMALLEST_TEXT, va="bottom")
        axes.set_xlim(0, maps_across * step_across)
        axes.set_ylim((maps_down - 1) * step_down + height, height - step_down)
        title = f"Chain {shortened(name, width=11)}, {terms} terms"
        axes.set_title(title, loc="left", size=7.5, weight="bold", pad=2, parse_math=False)
    return figure


def named_maps(maps: Mapping[str, Floats]) -> Figure:
    """Draw each mode map under its title."""
    figure, panels = _grid(len(maps), columns=2, height=1.25)
    for axes, (title, picture) in zip(panels, maps.items(), strict=True):
        _show(axes, picture)
        axes.set_title(shortened(title, width=_LONGEST_NAME), parse_math=False)
    return figure


def namers(backdrop: Backdrop, rows: Sequence[Row]) -> Figure:
    """On the plane by number, and in order by their alignment, as checkpoints are best seen."""
    figure, (left, right) = panel_figure([2], [max(3.3, 0.2 * len(rows) + 1.2)])
    plane = left.subplots()
    ladder = right.subplots()
    plane.set_title("The information plane")
    ladder.set_title("Likeness to other systems")
    backdrop.draw(plane, rows)
    plane.plot(*_places(rows).T, "o", color=ACCENT, ms=4.5, zorder=4, label="learners")
    for place, sharing in groupby(
        sorted((tuple(place.round(2)), number) for number, place in enumerate(_places(rows), 1)),
        lambda each: each[0],
    ):
        numbers = ", ".join(str(number) for _, number in sharing)
        plane.annotate(numbers, place, (5, -2), textcoords="offset points", size=SMALLEST_TEXT)
    at = np.arange(1, len(rows) + 1)
    for measure, marker, color in (
        ("english_alignment", "D", INK),
        ("wcs_alignment", "s", WARM),
        ("ib_alignment", "^", "#1b7445"),
    ):
        if measure in rows[0]:
            ladder.plot(
                [row[measure] for row in rows],
                at,
                marker,
                color=color,
                ms=5,
                mew=0,
                label=MEASURES[measure],
            )
    ladder.set(
        xlabel="Alignment, 1 − NID",
        xlim=(-0.03, 1.03),
        ylim=(len(rows) + 0.6, 0.4),
    )
    names = [f"{n}. {shortened(row['learner'], width=22)}" for n, row in enumerate(rows, 1)]
    ladder.set_yticks(at, names, size=SMALLEST_TEXT, parse_math=False)
    ladder.grid(axis="y", color="#eef0f4")
    _legend(left, [plane], columns=2)
    _legend(right, [ladder], columns=2)
    return figure


def _generation_title(generation: str) -> str:
    return "Last generation" if generation == "last" else f"Generation {generation}"


def _places(rows: Sequence[Row]) -> Floats:
    return np.array([(row["complexity"], row["accuracy"]) for row in rows])


def _grid(count: int, *, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """Return a figure with so many axes, each in its own panel of ``height`` inches."""
    if count == 1 and columns <= 2:
        figure = Figure((WIDTH / 2, height + 0.3))
        return figure, [figure.subplots()]
    rows = -(-count // columns)
    room_for_legend = 0.3 / rows
    figure, panels = panel_figure([columns] * rows, [height + room_for_legend] * rows)
    return figure, [panel.subplots() for panel in panels[:count]]


def _show(axes: Axes, picture: Floats, *, left: float = 0, top: float = 0) -> None:
    """Draw a mode map with a cross on each item that has no answer. An item is one unit wide."""
    height, width, _ = picture.shape
    if width > height:  # A white word would vanish on the page.
        axes.add_patch(Rectangle((left, top), width, height, color="#e6e9ef", lw=0, zorder=-1))
    extent = (left, left + width, top + height, top)
    axes.imshow(np.nan_to_num(picture, nan=1), interpolation="none", extent=extent)
    rows, columns = np.nonzero(np.isnan(picture[..., 0]))
    axes.plot(left + columns + 0.5, top + rows + 0.5, "x", color=INK, ms=2, mew=0.5)
    axes.set_axis_off()


def _legend(owner: Figure | SubFigure, panels: Sequence[Axes], *, columns: int) -> None:
    """Put one legend for these axes at the top of a figure or panel."""
    keys = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    legend = owner.legend(
        keys.values(),
        keys,
        loc="outside upper center",
        ncols=columns,
        fontsize=SMALLEST_TEXT,
        columnspacing=1.2,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
