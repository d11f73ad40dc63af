"""The figures of whether chains mix, and of the prior that their steps show."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from viewchain.models.arrays import Floats, normalize
from viewchain.models.mixing import Mixing
from viewchain.models.resampling import widest_interval
from viewchain.models.steps.prior import Prior
from viewchain.simulations.reporting import ACCENT, GRAY, INK, SMALLEST_TEXT, WARM, panel_figure
from viewchain.simulations.views.drawers import PANEL_HEIGHT, Drawer

_MOST_LABELLED = 8  # modes, for which each cell of the transitions has its number


def mixing(found: Mixing) -> Figure:
    """How long chains stay in their seeds' modes, and where single steps go."""
    figure, panels = panel_figure([2], [PANEL_HEIGHT])
    staying, crossing = (panel.subplots() for panel in panels)
    staying.plot(found.same_mode_by_iteration, ".-", color=ACCENT, label="the chains")
    staying.plot(found.by_chance, "--", color=GRAY, label="if seeds were forgotten")
    staying.set(xlabel="Iteration", ylim=(0, 1.02), title="Chains still in their seed's mode")
    staying.yaxis.set_major_formatter(PercentFormatter(1))
    staying.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))
    staying.legend(loc="best")

    shares = normalize(found.transitions + 1e-12)
    numbers = np.arange(len(shares))
    image = crossing.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    every = -(-len(shares) // 12)
    crossing.set_xticks(numbers[::every], map(str, numbers[::every] + 1))
    crossing.set_yticks(numbers[::every], map(str, numbers[::every] + 1))
    crossing.set(xlabel="To mode", ylabel="From mode", title="Where one step goes")
    if len(shares) > _MOST_LABELLED:
        panels[1].colorbar(image, ax=crossing, format=PercentFormatter(1))
        return figure
    for (row, column), share in np.ndenumerate(shares):
        ink = "white" if share > 0.5 else INK
        text = f"{share:.0%}" if share > 0.095 or share < 1e-6 else f"{share:.1%}"
        crossing.text(column, row, text, ha="center", va="center", size=SMALLEST_TEXT, color=ink)
    return figure


def prior(
    found: Prior, drawer: Drawer, modes: Sequence[Mapping[str, Any]], places: Floats
) -> Figure:
    """The prior, and its mass in each mode. ``modes`` is as in analysis.json, at ``places``."""
    figure, panels = panel_figure([2], [PANEL_HEIGHT])
    where = panels[0].subplots()
    drawer.densities([where], found.lattice, [found.density], bands=[widest_interval(found.draws)])
    where.set_title("The prior, estimated from steps")
    if not modes:
        return figure

    drawer.number(where, places)
    weights = panels[1].subplots()
    rows = np.arange(len(modes))
    for row, mode in enumerate(modes):
        weights.plot(mode["prior_weight"]["interval"], [row, row], color=ACCENT)
    values = [mode["prior_weight"]["value"] for mode in modes]
    weights.plot(values, rows, "o", color=ACCENT, markersize=4, label="prior")
    if modes[0]["weight"] is not None:
        late, seeds = ([mode[key] for mode in modes] for key in ("weight", "seed_weight"))
        weights.plot(late, rows + 0.25, "s", color=WARM, markersize=3, label="late responses")
        weights.plot(seeds, rows + 0.25, "|", color=INK, markersize=6, label="seeds")
        panels[1].legend(loc="outside upper center", ncols=3, handletextpad=0, columnspacing=1)
    names = [f"{n}: {m['face']}" if m.get("face") else str(n) for n, m in enumerate(modes, start=1)]
    weights.set_yticks(rows, names)
    weights.set(xlim=(0, 1), ylim=(len(modes) - 0.3, -0.6), xlabel="Share", ylabel="Mode")
    weights.xaxis.set_major_formatter(PercentFormatter(1))
    return figure
