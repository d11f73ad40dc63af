"""The picture of how two conditions differ."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from viewchain.experiments.dataset import DataSet
from viewchain.experiments.files.text import file_name
from viewchain.models import Circle
from viewchain.models.conditions import Contrast
from viewchain.models.resampling import Z_95, Estimate
from viewchain.models.steps.bias import BiasMap
from viewchain.simulations.reporting import (
    ACCENT,
    GRAY,
    INK,
    WARM,
    Drawing,
    panel_figure,
    shortened,
)
from viewchain.simulations.views.comparison.measures import Comparisons
from viewchain.simulations.views.drawers import Drawer, drawer_for
from viewchain.simulations.views.evidence import provenance_of

_COLORS = (ACCENT, WARM)
_LONG_ARROW = 0.25  # radians on the map, which is about the distance between arrows
_SURE_ON_THE_SPHERE = 2.45  # standard errors: the radius of a 95% region in two dimensions


def comparison_drawings(found: Comparisons, data: DataSet) -> dict[tuple[Any, str], Drawing]:
    """Return a figure for each pair, under its index and "comparison"."""
    drawings: dict[tuple[Any, str], Drawing] = {}
    for number, pair in enumerate(found.pairs):
        names = pair.first.name, pair.second.name
        drawer = drawer_for(pair.contrast.difference.space, colors=data.colors)
        stem = f"{file_name(pair.first.group.object)}-comparison-{number + 1}"
        provenance = provenance_of([pair.first.data, pair.second.data], None)
        draw = partial(difference, pair.contrast, names, drawer)
        drawings[number, "comparison"] = Drawing(stem, draw, provenance)
    return drawings


def difference(contrast: Contrast, conditions: Sequence[str], drawer: Drawer) -> Figure:
    """Draw each condition's bias, the difference between them, and their strength and noise."""
    # A dollar sign in a user's name would start mathematics.
    names = [shortened(name, width=16).replace("$", r"\$") for name in conditions]
    if isinstance(drawer.space, Circle):
        figure, panels = panel_figure([2, 2], [2.4, 1.3])
        _curves(panels, contrast, names, drawer)
        strength, noise = (panel.subplots() for panel in panels[2:])
    else:
        figure, panels = panel_figure([2, 2], [2.4, 2.4])
        _maps(panels, contrast, names, drawer)
        strength, noise = panels[3].subplots(2)
    _sizes(strength, contrast.strength.each_deg, names, "Strength of the bias")
    _sizes(noise, contrast.noise.each_deg, names, "Noise")
    return figure


def _curves(
    panels: Sequence[SubFigure], contrast: Contrast, names: Sequence[str], drawer: Drawer
) -> None:
    both = panels[0].subplots()
    between = panels[1].subplots()
    for bias, name, color in zip(contrast.maps, names, _COLORS, strict=True):
        # A legend leaves out a label that begins with an underscore.
        _curve(both, bias, drawer, color=color, label=f" {name}")
    _curve(between, contrast.difference, drawer, color=INK)
    between.axhline(0, color=INK, linewidth=0.5)  # The usual gray one is lost in a gray band.
    reach = 1.25 * np.abs([*both.get_ylim(), *between.get_ylim()]).max()
    both.set(title="The bias", ylabel="Mean error, degrees", ylim=(-reach, reach))
    both.legend(ncols=2, loc="upper center", borderaxespad=0)
    between.set(title=f"“{names[1]}” minus “{names[0]}”", ylim=(-reach, reach))
    between.set_ylabel("Difference, degrees")


def _curve(
    axes: Axes, bias: BiasMap, drawer: Drawer, *, color: str, label: str | None = None
) -> None:
    reach = Z_95 * bias.errors[:, None] * Circle().forward(bias.places)
    band = bias.means - reach, bias.means + reach
    drawer.shifts(axes, bias.places, bias.means, color=color, label=label, band=band)


def _maps(
    panels: Sequence[SubFigure], contrast: Contrast, names: Sequence[str], drawer: Drawer
) -> None:
    lengths = np.linalg.norm([bias.means for bias in contrast.maps], axis=-1)
    longest = np.quantile(np.nan_to_num(lengths), 0.9)
    stretch = max(round(_LONG_ARROW / longest), 1) if longest > 0 else 1
    scale = f" (arrows × {stretch})" if stretch > 1 else ""
    for panel, bias, name, color in zip(panels, contrast.maps, names, _COLORS, strict=False):
        axes = panel.subplots()
        drawer.shifts(axes, bias.places, stretch * bias.means, color=color)
        axes.set_title(f"The bias in “{name}”{scale}")

    between = contrast.difference
    sizes = np.linalg.norm(between.means, axis=1)
    sure = sizes > _SURE_ON_THE_SPHERE * between.errors
    axes = panels[2].subplots()
    for chosen, color in ((~sure, GRAY), (sure, INK)):
        if chosen.any():
            arrows = stretch * between.means[chosen]
            drawer.shifts(axes, between.places[chosen], arrows, color=color)
    axes.set_title(f"“{names[1]}” minus “{names[0]}”")


def _sizes(axes: Axes, estimates: Sequence[Estimate], names: Sequence[str], title: str) -> None:
    for row, (estimate, color) in enumerate(zip(estimates, _COLORS, strict=True)):
        axes.plot([estimate.low, estimate.high], [row, row], color=color, clip_on=False)
        axes.plot(estimate.value, row, "o", color=color, markersize=4, clip_on=False)
    axes.set_yticks([0, 1], names)
    axes.set(title=title, xlabel="Degrees", ylim=(1.6, -0.6))
    axes.set_xlim(0, 1.1 * max(1e-3, *(estimate.high for estimate in estimates)))
