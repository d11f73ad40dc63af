"""The figures of the learners' reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from experiments.stimuli.chips import srgb
from experiments.stimuli.circles import SIDE
from models import complexity_accuracy
from models.arrays import Floats, normalize
from models.iterated_learning import encoder_of
from models.resampling import mean_interval
from simulations.color.controls import STEPS
from simulations.color.portrait import centroids, palette_picture
from simulations.efficiency.plane import draw_limit
from simulations.learners.domains import Domain
from simulations.learners.measures import MEASURES, Row, is_alignment
from simulations.reporting import ACCENT, GRAY, INK, WARM, WIDTH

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
    figure = Figure((WIDTH, 3.4))
    every = [row for rows in panels.values() for row in rows]
    terms = sorted({row["terms"] for row in every})
    for axes, (title, rows) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        backdrop.draw(axes, every)
        axes.set_title(_short(title), parse_math=False)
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
    _legend(figure)
    return figure


def by_generation(means: Sequence[Row]) -> Figure:
    """``means`` are the rows of means.csv for all terms."""
    most = max(row["chains"] for row in means)
    means = [row for row in means if 2 * row["chains"] >= most]
    measures = [
        m for m in MEASURES if m != "accuracy" and any(row["measure"] == m for row in means)
    ]
    learners = list(dict.fromkeys(row["learner"] for row in means))
    figure, panels = _grid(len(measures), 3 if len(measures) < 7 else 4, 1.85)
    for axes, measure in zip(panels, measures, strict=True):
        for learner, color in zip(learners, _LEARNER_COLORS, strict=False):
            rows = [r for r in means if (r["learner"], r["measure"]) == (learner, measure)]
            at, mean, low, high = (
                np.array([row[key] for row in rows], float)
                for key in ("generation", "mean", "low", "high")
            )
            axes.plot(at, mean, ".-", color=color, lw=1, ms=3, label=_short(learner))
            axes.fill_between(at, low, high, color=color, alpha=0.18, lw=0)
        tallest = max(row["mean"] for row in means if row["measure"] == measure)
        top = 1.03 if is_alignment(measure) else 1.25 * tallest + 0.01
        axes.set(xlabel="Generation", ylim=(-top / 50, top))
        axes.set_title(MEASURES[measure], size=7.5)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _legend(figure)
    return figure


def rotations(by_learner: Mapping[str, Mapping[str, Floats]]) -> Figure:
    measures = list(dict.fromkeys(measure for each in by_learner.values() for measure in each))
    figure, panels = _grid(len(measures), len(measures), 2.1)
    for axes, measure in zip(panels, measures, strict=True):
        axes.axhline(0, color=GRAY, lw=0.6)
        for (learner, added), color in zip(by_learner.items(), _LEARNER_COLORS, strict=False):
            if added:
                mean, half = mean_interval(added[measure])
                axes.plot(STEPS, mean, color=color, lw=1, label=_short(learner))
                axes.fill_between(STEPS, mean - half, mean + half, color=color, alpha=0.18, lw=0)
        reach = 2.5 * max(
            np.abs(each[measure].mean(axis=0)).max() for each in by_learner.values() if each
        )
        axes.set_ylim(np.clip(axes.get_ylim(), -reach - 1e-3, reach + 1e-3).tolist())
        axes.set(
            xlabel="Rotation, columns", ylabel="Rotated less unrotated", title=MEASURES[measure]
        )
    _legend(figure)
    return figure


def maps_through_time(
    maps: Mapping[str, Mapping[str, Floats]], generations: Sequence[str]
) -> Figure:
    """By chain and generation. Time runs down for wide maps, and across for square ones."""
    height, width, _ = next(iter(next(iter(maps.values())).values())).shape
    blank = np.zeros((height, width, 4))
    tiles = np.array([[chain.get(n, blank) for n in generations] for chain in maps.values()])
    names = [(list(maps), "Chain"), (list(generations), "Generation")]
    if width == height:
        names[1] = names[1][0], "Generation (in each square, radius across and angle down)"
    else:
        tiles, names = tiles.swapaxes(0, 1), names[::-1]
    tiles = np.pad(tiles, ((0, 0), (0, 0), (1, 1), (1, 1), (0, 0)))
    mosaic = np.concatenate(np.concatenate(tiles, axis=1), axis=1)
    inches = (WIDTH - 0.6) / max(mosaic.shape[1], 130)
    figure = Figure((WIDTH, inches * len(mosaic) + 0.65))
    axes = figure.subplots()
    _show(axes, mosaic)
    for axis, (labels, title), side in zip(
        (axes.yaxis, axes.xaxis), names, (height, width), strict=True
    ):
        axis.set_ticks((np.arange(len(labels)) + 0.5) * (side + 2) - 0.5, labels, parse_math=False)
        axis.set_label_text(title)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.tick_params(length=0, labelsize=7)
    return figure


def named_maps(maps: Mapping[str, Floats]) -> Figure:
    figure, panels = _grid(len(maps), 2, 1.15)
    for axes, (title, picture) in zip(panels, maps.items(), strict=True):
        _show(axes, picture)
        axes.set_title(_short(title), size=7.5, parse_math=False)
    return figure


def namers(backdrop: Backdrop, rows: Sequence[Row]) -> Figure:
    """On the plane by number, and in order by their alignment, as checkpoints are best seen."""
    figure = Figure((WIDTH, max(3.2, 0.2 * len(rows) + 1)))
    plane, ladder = figure.subplots(1, 2, width_ratios=(3, 2))
    backdrop.draw(plane, rows)
    plane.plot(*_places(rows).T, "o", color=ACCENT, ms=4.5, zorder=4, label="learners")
    for place, sharing in groupby(
        sorted((tuple(place.round(2)), number) for number, place in enumerate(_places(rows), 1)),
        lambda each: each[0],
    ):
        numbers = ", ".join(str(number) for _, number in sharing)
        plane.annotate(numbers, place, (5, -2), textcoords="offset points", size=7)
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
    names = [f"{n}. {_short(row['learner'], 26)}" for n, row in enumerate(rows, 1)]
    ladder.set_yticks(at, names, size=6.5, parse_math=False)
    ladder.grid(axis="y", color="#eef0f4")
    _legend(figure)
    return figure


def _places(rows: Sequence[Row]) -> Floats:
    return np.array([(row["complexity"], row["accuracy"]) for row in rows])


def _short(name: str, most: int = 48) -> str:
    return name if len(name) <= most else f"…{name[1 - most :]}"


def _grid(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure((WIDTH, rows * height + 0.3))
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def _show(axes: Axes, picture: Floats) -> None:
    axes.imshow(np.nan_to_num(picture, nan=1), interpolation="none")
    axes.plot(*np.nonzero(np.isnan(picture[..., 0]))[::-1], "x", color=INK, ms=2, mew=0.5)
    axes.set(xticks=[], yticks=[], facecolor="#f3f5f9" if picture.shape[1] > 40 else "white")
    axes.spines[:].set_visible(False)


def _legend(figure: Figure) -> None:
    keys = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    legend = figure.legend(
        keys.values(), keys, loc="outside upper center", ncols=7, fontsize=7, columnspacing=1.2
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
