"""The information plane of a set of languages."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from models.arrays import Floats
from models.naming_systems import complexity_accuracy
from simulations.efficiency.evaluation import Evaluation
from simulations.reporting import ACCENT, GRAY, INK, WARM, WIDTH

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


def draw_limit(axes: Axes, curve: Floats) -> list[Line2D]:
    """The IB curve, with the unachievable region above it."""
    reach = np.vstack([curve, [2 * curve.max() + 40, curve[:, 1].max()]])
    axes.fill_between(reach[:, 0], reach[:, 1], 2 * curve.max() + 1, color="#eef0f4", linewidth=0)
    axes.set(xlabel="Complexity I(M;W), bits", ylabel="Accuracy I(W;U), bits")
    return axes.plot(*curve.T, color=INK, linewidth=1, label="IB limit")


def information_plane(plane: Plane) -> Figure:
    """The whole curve with RKK+ beside it, and the part where the languages lie."""
    figure = Figure((WIDTH, 3.3))
    whole, near = figure.subplots(1, 2)
    for axes in (whole, near):
        limit = draw_limit(axes, plane.curve)
        spoken = axes.plot(
            *plane.languages.T,
            "o",
            color=ACCENT,
            markersize=3,
            alpha=0.8,
            markeredgewidth=0,
            zorder=3,
            label="languages",
        )
    keys = [*limit, *spoken]
    keys += whole.plot(
        *plane.rkk.T, "_", color=WARM, markersize=7, markeredgewidth=1.5, label="RKK+ limits"
    )
    keys += whole.plot(
        *plane.major.T,
        "x",
        color=WARM,
        markersize=2.5,
        markeredgewidth=0.5,
        label="languages, by RKK+",
    )
    if len(plane.variants):
        keys += near.plot(
            *plane.variants.T,
            ".",
            color=GRAY,
            markersize=2,
            markeredgewidth=0,
            rasterized=True,
            label="hue rotations",
        )
    for number, (name, place) in enumerate(sorted(plane.named.items(), key=lambda each: each[1])):
        near.plot(*place, "D", color="white", markeredgecolor=INK, markersize=3.5, zorder=4)
        near.annotate(
            name[:30],
            place,
            (4, -9 if number % 2 else 4),
            textcoords="offset points",
            size=6.5,
            parse_math=False,
        )

    most = np.vstack([plane.curve, plane.rkk]).max(axis=0) * 1.04 + 0.01
    whole.set(xlim=(0, most[0]), ylim=(0, most[1]))
    whole.text(
        0.03, 0.97, "unachievable", transform=whole.transAxes, color="#586374", va="top", size=7
    )
    places = np.vstack([plane.languages, *plane.named.values()])
    low, high = 0.75 * places.min(axis=0), places.max(axis=0) * [1.25, 1.2] + 0.01
    near.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    figure.legend(
        handles=keys, loc="outside upper center", ncols=len(keys), markerscale=1.5, fontsize=7
    )
    return figure
