"""The figures of one object's contest of theories."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from viewchain.models import Circle
from viewchain.models.arrays import Floats
from viewchain.models.resampling import Z_95, Estimate
from viewchain.models.steps.bias import BiasMap
from viewchain.models.steps.contest import CEILING, Contest, Theory
from viewchain.models.steps.data import Steps
from viewchain.simulations.reporting import ACCENT, GRAY, INK, WARM, panel_figure
from viewchain.simulations.views.drawers import Drawer
from viewchain.simulations.views.fitting.figures import grid_ticks
from viewchain.simulations.views.fitting.finding import TITLES

_LONG_ARROW = np.radians(15)  # about the distance between arrows


@dataclass(frozen=True)
class Gains:
    """What the figure of gains shows, without the steps that they come from."""

    gains: dict[str, Estimate]
    behind_best: dict[str, Estimate]  # with the intervals that decide ties
    tied: list[str]
    best: str

    @classmethod
    def of(cls, contest: Contest) -> "Gains":
        gains = {name: contest.ranking.gain(name) for name in contest.theories}
        behind = {name: contest.lead(name, contest.best).tested_range for name in contest.theories}
        return cls(gains, behind, contest.tied, contest.best)


@dataclass(frozen=True)
class Biases:
    """The measured bias, and that of each theory, from the one that gains most."""

    measured: BiasMap
    predicted: dict[str, BiasMap]

    @classmethod
    def of(cls, contest: Contest, average: Callable[[Steps, Floats], BiasMap]) -> "Biases":
        names = contest.ranking.contenders[1:]
        names.sort(key=lambda name: -contest.ranking.gain(name).value)
        offsets = {name: contest.theories[name].mean_offsets for name in names}
        return cls(
            average(contest.steps, contest.steps.offsets),
            {name: average(contest.steps, own) for name, own in offsets.items() if own is not None},
        )


def gains(found: Gains) -> Figure:
    """Each theory's gain over no bias, and how far it is behind the best."""
    names = [name for name in found.gains if name != CEILING]
    figure, panels = panel_figure([2], [round(1.05 + 0.22 * len(names), 2)])
    over_none, behind = (panel.subplots() for panel in panels)
    ceiling = found.gains[CEILING]
    over_none.axvspan(ceiling.low, ceiling.high, color=WARM, alpha=0.18, linewidth=0)
    over_none.axvline(ceiling.value, color=WARM, linewidth=0.8)
    for axes, estimates in ((over_none, found.gains), (behind, found.behind_best)):
        axes.axvline(0, color=GRAY, linewidth=0.8)
        for row, name in enumerate(names):
            color = ACCENT if name in found.tied else GRAY
            axes.plot([estimates[name].low, estimates[name].high], [row, row], color=color)
            axes.plot(estimates[name].value, row, "o", color=color, markersize=4)
        axes.set_yticks(range(len(names)), [TITLES[name] for name in names])
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel="Bits a trial")
        axes.xaxis.set_major_locator(MaxNLocator(4))
    over_none.set_title("Gain over no bias")
    behind.set_title(f"Difference from {TITLES[found.best]}")
    return figure


def biases(found: Biases, drawer: Drawer, *, axis: str | None = None) -> Figure:
    """The measured bias beside each theory's. ``axis`` names a circle's angle, if it is roll."""
    measured = found.measured
    space = measured.space
    on_a_circle = isinstance(space, Circle)
    count = len(found.predicted) + (0 if on_a_circle else 1)
    rows = -(-count // 2)
    figure, panels = panel_figure([2] * rows, [1.9 if on_a_circle else 2.15] * rows)
    all_axes = [panel.subplots() for panel in panels[:count]]

    if not isinstance(space, Circle):
        largest = np.nanquantile(np.linalg.norm(measured.means, axis=1), 0.9)
        stretch = max(round(_LONG_ARROW / largest), 1) if largest > 0 else 1
        drawer.shifts(all_axes[0], measured.places, stretch * measured.means, color=INK)
        all_axes[0].set_title(
            f"Measured (all arrows {stretch} times as long)" if stretch > 1 else "Measured"
        )
        for axes, (name, bias) in zip(all_axes[1:], found.predicted.items(), strict=True):
            drawer.shifts(axes, bias.places, stretch * bias.means)
            axes.set_title(f"Predicted by {TITLES[name]}")
        return figure

    reach = Z_95 * measured.errors[:, None] * space.forward(measured.places)
    band = measured.means - reach, measured.means + reach
    for axes, (name, bias) in zip(all_axes, found.predicted.items(), strict=True):
        drawer.shifts(axes, measured.places, measured.means, color=GRAY, band=band)
        drawer.shifts(axes, bias.places, bias.means)
        axes.set(title=f"{TITLES[name]} (blue), and measured (gray)", ylabel="Mean error, degrees")
        if axis:
            axes.set_xlabel(axis)
    _share_y(all_axes)
    return figure


def ridge(ib: Theory) -> Figure:
    """IB's gain over its grid, with the cells that the data cannot tell from the best."""
    figure, panels = panel_figure([2], [2.4])
    for panel, (name, label) in zip(
        panels, (("sigma_p", r"$\sigma_p$"), ("naming_variance", "Naming variance")), strict=True
    ):
        places = np.array([(each.settings[name], each.settings["beta"]) for each in ib.candidates])
        values, rows = np.unique(places[:, 0], return_inverse=True)
        betas, columns = np.unique(places[:, 1], return_inverse=True)
        each_gain = np.array([each.gain for each in ib.candidates])
        best = np.zeros((len(values), len(betas)))
        np.maximum.at(best, (rows, columns), each_gain)

        axes = panel.subplots()
        image = axes.imshow(best, origin="lower", aspect="auto", cmap="viridis", vmin=0)
        plausible = np.array([each.plausible for each in ib.candidates])
        marks: dict[str, Any] = {
            "color": "white",
            "markeredgecolor": INK,
            "markeredgewidth": 0.5,
            "linestyle": "",
        }
        axes.plot(columns[plausible], rows[plausible], marker="o", markersize=3.5, **marks)
        top = each_gain.argmax()
        axes.plot(columns[top], rows[top], marker="*", markersize=11, clip_on=False, **marks)
        axes.set_xticks(*grid_ticks(betas.tolist()))
        axes.set_yticks(*grid_ticks(values.tolist()))
        axes.set(xlabel=r"$\beta$", ylabel=label)
        panel.colorbar(image, ax=axes, pad=0.02, label="Gain, bits a trial")
    return figure


def _share_y(all_axes: list[Axes]) -> None:
    limits = np.array([axes.get_ylim() for axes in all_axes])
    for axes in all_axes:
        axes.set_ylim(limits.min(), limits.max())
