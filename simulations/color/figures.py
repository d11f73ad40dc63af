"""The figures of the color analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from experiments.stimuli.chips import HUES, ROWS, Chips, srgb
from models.arrays import Floats
from models.efficiency import Frontier
from models.naming_systems import word_informativeness
from simulations.color.controls import STEPS, Rotations
from simulations.color.portrait import Line, Portrait, centroids, line_colors, palette_picture
from simulations.reporting import ACCENT, GRAY, INK, WIDTH

# The whole bifurcation diagram's axes, as shares of the figure, so that a page can draw over them.
WHOLE_AXES = (0.085, 0.16, 0.905, 0.81)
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
        sizes = (0.5 + 11 * self.weights[shown] ** 0.75) ** 2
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
    """Over the range of the languages' ``betas``."""
    figure = Figure((WIDTH, 3.2))
    axes, last = figure.subplots(), 1 + 1.15 * (max(*betas, *marked.values(), 1.002) - 1)
    branches.draw(axes, (branches.betas <= last) & (branches.weights > _THINNEST), branches.betas)
    for number, (name, beta) in enumerate(sorted(marked.items(), key=lambda each: each[1])):
        axes.axvline(beta, color=INK, linewidth=0.6)
        axes.annotate(
            name[:30],
            (beta, 1),
            (0, 2 + 8 * (number % 2)),
            xycoords=axes.get_xaxis_transform(),
            textcoords="offset points",
            ha="center",
            size=6.5,
            parse_math=False,
        )
    axes.set(xlabel="β", xlim=(1, last))
    return figure


def whole_bifurcations(branches: Branches, limits: tuple[float, float]) -> Figure:
    """``limits`` are those of β − 1."""
    figure = Figure((WIDTH, 2.7))
    figure.set_layout_engine("none")
    axes = figure.add_axes(WHOLE_AXES)
    branches.draw(axes, branches.betas > 1, branches.betas - 1)
    axes.set(xscale="log", xlabel="β − 1", xlim=limits)
    return figure


def sources(chips: Chips, shown: Mapping[str, Floats]) -> Figure:
    """The palette, and each source over it."""
    figure = Figure((WIDTH, 1.2 * (len(shown) // 2 + 1) + 0.1))
    first, *panels = figure.subplots(len(shown) // 2 + 1, 2).ravel()
    _palette(first, palette_picture(chips, srgb(chips.lab)), labelled=True)
    first.set_title("The chips")
    for axes, (title, source) in zip(panels, shown.items(), strict=False):
        scale = LogNorm(max(source.min(), source.max() / 1000), source.max(), clip=True)
        image = axes.imshow(
            chips.palette(source.clip(1e-30)), cmap="cividis", norm=scale, interpolation="none"
        )
        _frame(axes, labelled=True)
        axes.set_title(title)
        figure.colorbar(image, ax=axes, shrink=0.7, pad=0.02, aspect=10).ax.tick_params(
            labelsize=6, which="both"
        )
    for unused in panels[len(shown) :]:
        unused.remove()
    return figure


def portraits(columns: Mapping[str, Mapping[str, Portrait]]) -> Figure:
    """A column for each title, with its systems' mode maps, then contours, then row F."""
    kinds = list(dict.fromkeys(kind for column in columns.values() for kind in column))
    height = WIDTH / max(len(columns), 2) * 0.27 + 0.06
    figure = Figure((WIDTH, 3 * len(kinds) * height + 0.45))
    grid = figure.subplots(3 * len(kinds), len(columns), squeeze=False)
    for number, (title, column) in enumerate(columns.items()):
        grid[0, number].set_title(title, size=7.5, parse_math=False)
        for row, kind in enumerate(kinds):
            modes, contours, row_f = panels = grid[row :: len(kinds), number]
            for axes in panels:
                _frame(axes)
                axes.set_ylabel("" if number else kind, size=7)
            if each := column.get(kind):
                _palette(modes, each.mode_map)
                _lines(contours, each.contours, 0.5)
                _lines(row_f, each.row_f, 0.9)
                row_f.set(ylim=(0, 1.03), aspect=len(ROWS) / 1.03)
    return figure


def rotations(by_source: Mapping[str, Rotations]) -> Figure:
    figure = Figure((WIDTH, 1.9 * len(by_source)))
    for (best, losses), (title, each) in zip(
        figure.subplots(len(by_source), 2, squeeze=False), by_source.items(), strict=True
    ):
        best.bar(STEPS, (each.best_steps[:, None] == STEPS).sum(axis=0), color=ACCENT)
        best.set(xlabel="Most efficient rotation, columns", ylabel="Languages", title=title)
        mean, spread = each.losses.mean(axis=0), each.losses.std(axis=0)
        losses.axhline(0, color=GRAY, linewidth=0.6)
        losses.fill_between(STEPS, mean - spread, mean + spread, color=ACCENT, alpha=0.2, lw=0)
        losses.plot(STEPS, mean, color=ACCENT)
        losses.set(xlabel="Rotation, columns", ylabel="Added ε, bits", title=title)
    return figure


def _palette(axes: Axes, picture: Floats, labelled: bool = False) -> None:
    axes.imshow(picture, interpolation="none")
    _frame(axes, labelled)


def _frame(axes: Axes, labelled: bool = False) -> None:
    axes.set(xlim=(-0.5, HUES + 0.5), ylim=(len(ROWS) - 0.5, -0.5), aspect=1, xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=GRAY, linewidth=0.5)
    if labelled:
        axes.set_xticks(range(0, HUES + 1, 5))
        axes.set_yticks(range(len(ROWS)), ROWS)
        axes.tick_params(labelsize=5, length=0, pad=2)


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
