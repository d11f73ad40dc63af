"""The figures of the color analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import LogLocator, NullFormatter

from viewchain.experiments.stimuli.chips import HUES, ROWS, Chips, srgb
from viewchain.models.arrays import Floats
from viewchain.models.efficiency import Frontier
from viewchain.models.naming_systems import word_informativeness
from viewchain.simulations.color.controls import STEPS, Rotations
from viewchain.simulations.color.portrait import (
    Line,
    Portrait,
    centroids,
    line_colors,
    palette_picture,
)
from viewchain.simulations.reporting import (
    ACCENT,
    GRAY,
    INK,
    SMALLEST_TEXT,
    WIDTH,
    panel_figure,
    shortened,
)

# The whole bifurcation diagram's axes, as shares of the figure, so that a page can draw over them.
WHOLE_AXES = (0.15, 0.17, 0.83, 0.74)
_THINNEST = 0.01  # Among the languages, rarer categories would only stretch the axis.


@dataclass(frozen=True)
class Branches:
    """A dot for each word of each distinct IB solution."""

    betas: Floats
    relative_accuracy: Floats
    weights: Floats
    colors: Floats

    @classmethod
    def of(cls, chips: Chips, frontier: Frontier) -> "Branches":
        curve, dots = frontier.curve, []
        for index in np.unique(curve.complexity[1:], return_index=True)[1] + 1:
            encoder = curve.encoders[index]
            bits = word_informativeness(frontier.source, frontier.meanings, encoder)
            colors = line_colors(centroids(chips, frontier.source, encoder))
            sharing = np.flatnonzero(curve.complexity[1:] == curve.complexity[index]) + 1
            for beta in curve.betas[sharing[:: 1 + encoder.shape[1] // 25]]:
                columns = (
                    np.full(len(bits), beta),
                    bits - curve.accuracy[index],
                    frontier.source @ encoder,
                )
                dots.append(np.column_stack([*columns, colors]))
        table = np.vstack(dots)
        table = table[np.argsort(-table[:, 2], kind="stable")]  # thin branches on top
        return cls(table[:, 0], table[:, 1], table[:, 2], table[:, 3:])

    def draw(self, axes: Axes, shown: np.ndarray, x: Floats) -> None:
        sizes = (0.5 + 8 * self.weights[shown] ** 0.75) ** 2
        axes.scatter(
            x[shown],
            self.relative_accuracy[shown],
            sizes,
            self.colors[shown],
            linewidths=0,
            rasterized=True,
        )
        axes.set(ylabel="Relative accuracy, bits")


def bifurcations(branches: Branches, betas: Sequence[float], marked: Mapping[str, float]) -> Figure:
    """Draw the branches over the range of the languages' ``betas``, with some of them marked."""
    figure = Figure((WIDTH / 2, 3 + 0.07 * len(marked)))
    axes = figure.subplots()
    last = 1 + 1.15 * (max(*betas, *marked.values(), 1.002) - 1)
    branches.draw(axes, (branches.betas <= last) & (branches.weights > _THINNEST), branches.betas)
    for number, (name, beta) in enumerate(sorted(marked.items(), key=lambda each: each[1]), 1):
        axes.axvline(beta, color=INK, linewidth=0.6, label=f"{number}. {shortened(name, width=22)}")
        axes.annotate(
            str(number),
            (beta, 1),
            (0, 2 if number % 2 else 10),  # in turns, since two may be close
            xycoords=axes.get_xaxis_transform(),
            textcoords="offset points",
            ha="center",
            size=SMALLEST_TEXT,
        )
    axes.set(xlabel="β", xlim=(1, last))
    legend = figure.legend(
        loc="outside upper center",
        ncols=2,
        handlelength=0,
        fontsize=SMALLEST_TEXT,
        title="Categories of the IB systems, and the β of",
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def whole_bifurcations(branches: Branches, limits: tuple[float, float]) -> Figure:
    """Draw the branches between ``limits`` of β − 1."""
    figure = Figure((WIDTH / 2, 3))
    figure.set_layout_engine("none")
    axes = figure.add_axes(WHOLE_AXES)
    branches.draw(axes, branches.betas > 1, branches.betas - 1)
    axes.set(title="Categories of the IB systems", xscale="log", xlabel="β − 1", xlim=limits)
    axes.xaxis.set_major_formatter("{x:g}")  # Exponents would be too small to read.
    return figure


def sources(chips: Chips, shown: Mapping[str, Floats]) -> Figure:
    """Draw the palette, and each source over it."""
    rows = len(shown) // 2 + 1
    figure, (first, *others) = panel_figure([2] * rows, [1.7] * rows)
    palette = first.subplots()
    _palette(palette, palette_picture(chips, srgb(chips.lab)), labelled=True)
    palette.set(title="The chips", anchor="N")
    for panel, (title, source) in zip(others, shown.items(), strict=False):
        axes = panel.subplots()
        scale = LogNorm(max(source.min(), source.max() / 1000), source.max(), clip=True)
        image = axes.imshow(
            chips.palette(source.clip(1e-30)), cmap="cividis", norm=scale, interpolation="none"
        )
        _frame(axes, labelled=True)
        scale_is_long = source.max() > 30 * source.min()
        bar = panel.colorbar(image, location="bottom", shrink=0.7, aspect=30, label="Probability")
        bar.ax.xaxis.set_major_locator(LogLocator(subs=(1,) if scale_is_long else (1, 2, 5)))
        bar.ax.xaxis.set_major_formatter("{x:g}")
        bar.ax.xaxis.set_minor_formatter(NullFormatter())
        axes.set(title=title, anchor="N")
    return figure


def portraits(columns: Mapping[str, Mapping[str, Portrait]]) -> Figure:
    """Draw a panel for each title, with its systems' mode maps, then contours, then row F."""
    kinds = list(dict.fromkeys(kind for column in columns.values() for kind in column))
    across = max(len(columns), 2)
    strip_height = WIDTH / across * len(ROWS) / HUES + 0.2  # with its title
    figure, panels = panel_figure([across], [3 * len(kinds) * strip_height + 0.5])
    for panel, (title, column) in zip(panels, columns.items(), strict=False):
        lines = [shortened(line, width=88 // across) for line in title.splitlines()]
        panel.suptitle("\n".join(lines), size=8, weight="bold", parse_math=False)
        _draw_portraits(panel, kinds, column)
    return figure


def _draw_portraits(panel: SubFigure, kinds: list[str], by_kind: Mapping[str, Portrait]) -> None:
    strips = panel.subplots(3 * len(kinds), gridspec_kw={"hspace": 0}).reshape(3, len(kinds))
    for kind, own_strips in zip(kinds, strips.T, strict=True):
        for axes, title in zip(own_strips, ("Mode map", "Contours", "Row F"), strict=True):
            _frame(axes)
            axes.set_title(f"{title}: {kind}" if kind else title, size=SMALLEST_TEXT, pad=2)
        if drawn := by_kind.get(kind):
            modes, contours, row_f = own_strips
            _palette(modes, drawn.mode_map)
            _lines(contours, drawn.contours, 0.5)
            _lines(row_f, drawn.row_f, 0.9)
            row_f.set(ylim=(0, 1.03), aspect=len(ROWS) / 1.03)


def rotations(by_source: Mapping[str, Rotations]) -> Figure:
    """Draw, for each source, which rotation is best and what each one costs."""
    figure, panels = panel_figure([2] * len(by_source), [2.1] * len(by_source))
    for row, (source, each) in enumerate(by_source.items()):
        best = panels[2 * row].subplots()
        best.bar(STEPS, (each.best_steps[:, None] == STEPS).sum(axis=0), color=ACCENT)
        best.set(xlabel="Rotation, columns", ylabel="Languages")
        best.set_title(f"The best rotation: {source.lower()}")

        losses = panels[2 * row + 1].subplots()
        mean, spread = each.losses.mean(axis=0), each.losses.std(axis=0)
        losses.axhline(0, color=GRAY, linewidth=0.6)
        losses.fill_between(STEPS, mean - spread, mean + spread, color=ACCENT, alpha=0.2, lw=0)
        losses.plot(STEPS, mean, color=ACCENT)
        losses.set(xlabel="Rotation, columns", ylabel="Added ε, bits")
        losses.set_title(f"The cost: {source.lower()}")
    return figure


def _palette(axes: Axes, picture: Floats, labelled: bool = False) -> None:
    axes.imshow(picture, interpolation="none")
    _frame(axes, labelled)


def _frame(axes: Axes, labelled: bool = False) -> None:
    axes.set(xlim=(-0.5, HUES + 0.5), ylim=(len(ROWS) - 0.5, -0.5), aspect=1, xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=GRAY, linewidth=0.5)
    if labelled:
        axes.set_xticks(range(0, HUES + 1, 5))
        axes.set_yticks(range(1, len(ROWS), 2), ROWS[1::2])
        axes.tick_params(labelsize=SMALLEST_TEXT, length=0, pad=2)


def _lines(axes: Axes, lines: list[Line], width: float) -> None:
    for dashed in (False, True):
        some = [line for line in lines if line.dashed == dashed]
        colors, style = [tuple(line.color) for line in some], "--" if dashed else "-"
        axes.add_collection(
            LineCollection(
                [line.points for line in some], colors=colors, linewidths=width, linestyles=style
            ),
            autolim=False,
        )
