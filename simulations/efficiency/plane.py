"""The information plane of a set of languages."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from viewchain.models.arrays import Floats
from viewchain.models.naming_systems import complexity_accuracy
from viewchain.simulations.efficiency.evaluation import Evaluation
from viewchain.simulations.reporting import (
    ACCENT,
    GRAY,
    INK,
    SMALLEST_TEXT,
    WARM,
    panel_figure,
    shortened,
)

_MOST_LABELS = 8


@dataclass(frozen=True)
class Plane:
    """Places are rows of complexity and accuracy."""

    curve: Floats
    languages: Floats
    named: dict[str, tuple[float, float]]  # those to label
    major: Floats  # the languages as RKK+ sees them
    rkk: Floats
    variants: Floats

    @classmethod
    def of(cls, evaluation: Evaluation, source: str, variants: Floats | None = None) -> "Plane":
        scored, few = evaluation.by_source[source], len(evaluation.systems) <= _MOST_LABELS
        frontier, counted = scored.frontier, [each.name for each in evaluation.counted]

        def place(name: str, model: str) -> tuple[float, float]:
            return scored.scores[name][model].complexity, scored.scores[name][model].accuracy

        rkk = [
            (np.log2(words), complexity_accuracy(frontier.source, frontier.meanings, encoder)[1])
            for words, encoder in scored.rkk.items()
        ]
        return cls(
            np.column_stack([frontier.curve.complexity, frontier.curve.accuracy]),
            np.array([place(name, "ib") for name in counted]),
            {s.name: place(s.name, "ib") for s in evaluation.systems if few or s.role == "added"},
            np.array([place(name, "rkk") for name in counted]),
            np.array(rkk),
            np.empty((0, 2)) if variants is None else variants.reshape(-1, 2),
        )


def draw_limit(axes: Axes, curve: Floats) -> None:
    """The IB curve, with the unachievable region above it."""
    reach = np.vstack([curve, [2 * curve.max() + 40, curve[:, 1].max()]])
    axes.fill_between(reach[:, 0], reach[:, 1], 2 * curve.max() + 1, color="#eef0f4", linewidth=0)
    axes.set(xlabel="Complexity I(M;W), bits", ylabel="Accuracy I(W;U), bits")
    axes.plot(*curve.T, color=INK, linewidth=1, label="IB limit")


def information_plane(plane: Plane) -> Figure:
    """Draw the whole curve with RKK+ beside it, and the part where the languages lie."""
    figure, panels = panel_figure([2], [3.3])
    whole, near = (panel.subplots() for panel in panels)
    for axes in (whole, near):
        draw_limit(axes, plane.curve)
        axes.plot(
            *plane.languages.T,
            "o",
            color=ACCENT,
            ms=3,
            mew=0,
            alpha=0.8,
            zorder=3,
            label="languages",
        )
    _draw_whole(whole, plane)
    _draw_near(near, plane)
    whole.legend(loc="lower right", markerscale=1.5, fontsize=SMALLEST_TEXT)
    near.legend(loc="upper left", markerscale=1.5, fontsize=SMALLEST_TEXT)
    return figure


def _draw_whole(axes: Axes, plane: Plane) -> None:
    axes.plot(*plane.rkk.T, "_", color=WARM, ms=7, mew=1.5, label="RKK+ limits")
    axes.plot(*plane.major.T, "x", color=WARM, ms=2.5, mew=0.5, label="languages, by RKK+")
    most = np.vstack([plane.curve, plane.rkk]).max(axis=0) * 1.04 + 0.01
    axes.set(title="The whole curve", xlim=(0, most[0]), ylim=(0, most[1]))
    axes.text(0.03, 0.97, "unachievable", transform=axes.transAxes, color="#586374", va="top")


def _draw_near(axes: Axes, plane: Plane) -> None:
    if len(plane.variants):
        axes.plot(
            *plane.variants.T, ".", color=GRAY, ms=2, mew=0, rasterized=True, label="hue rotations"
        )
    places = np.vstack([plane.languages, *plane.named.values()])
    low = 0.75 * places.min(axis=0) - 0.08 * np.ptp(places, axis=0)  # with room for a label
    high = places.max(axis=0) * [1.25, 1.2] + 0.01
    axes.set(title="Where the languages lie", xlim=(low[0], high[0]), ylim=(low[1], high[1]))

    middle = (low[0] + high[0]) / 2
    for number, (name, place) in enumerate(sorted(plane.named.items(), key=lambda each: each[1])):
        axes.plot(*place, "D", color="white", markeredgecolor=INK, markersize=3.5, zorder=4)
        # Labels point inward, to stay in the panel, and take turns above and below.
        to_the_right = place[0] < middle
        axes.annotate(
            shortened(name, width=24),
            place,
            (5 if to_the_right else -5, -10 if number % 2 else 5),
            textcoords="offset points",
            ha="left" if to_the_right else "right",
            size=SMALLEST_TEXT,
            parse_math=False,
            bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.8},
        )
