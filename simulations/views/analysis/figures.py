"""The figures of one object's chains, and of the word list."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from viewchain import models
from viewchain.experiments.dataset.word_list import WordList
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.arrays import Floats
from viewchain.models.divergence_tests import DivergenceTests
from viewchain.models.nameability import EntropyAlongChains
from viewchain.models.resampling import LEVEL, Z_95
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
from viewchain.simulations.views.analysis.canonical import CanonicalViews
from viewchain.simulations.views.analysis.rejections import Rejections
from viewchain.simulations.views.drawers import PANEL_HEIGHT, Drawer
from viewchain.simulations.views.evidence import Chains
from viewchain.simulations.views.iteration_figures import MOST_VIEWS
from viewchain.simulations.views.landmarks import Landmarks, Mode
from viewchain.simulations.views.pictures import show_picture, show_titled
from viewchain.simulations.views.roll_figures import draw_roll, highest_roll, mode_title

MOST_WORDS = 60
_REJECTION_VARIANCE = 0.05  # of the kernel that smooths the share of rejected answers


def objects(meshes: Mapping[str, Mesh]) -> Figure:
    """Draw a picture of each object."""
    rows = -(-len(meshes) // 6)
    figure, panels = panel_figure([6] * rows, [1.25] * rows)
    for panel, (name, mesh) in zip(panels, meshes.items(), strict=False):
        show_titled(panel, mesh, models.views_at(40, 20), name)
    return figure


def word_list(words: WordList) -> Figure:
    """Draw how many people gave each of the commonest words."""
    shared = sum(people > 1 for people in words.people.values())
    shown = list(words.people)[: min(max(shared, 20), MOST_WORDS)]
    rows = -(-len(shown) // 2)
    figure, panels = panel_figure([2], [0.8 + 0.13 * rows])
    for panel, first in zip(panels, range(0, len(shown), rows), strict=False):
        column = shown[first : first + rows]
        people = [words.people[word] for word in column]
        axes = panel.subplots()
        axes.barh(range(len(column)), people, color=[ACCENT if n > 1 else GRAY for n in people])
        labels = [shortened(word) for word in column]
        axes.set_yticks(range(len(column)), labels, size=SMALLEST_TEXT, parse_math=False)
        axes.set(xlim=(0, 1.03 * words.people[shown[0]]), ylim=(rows - 0.4, -0.6))
        axes.set_xlabel(f"People, of {words.participants}")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def convergence(chains: Chains, steps: tuple[DivergenceTests, DivergenceTests]) -> Figure:
    """Draw the paper's two step tests, and how far each iteration has come."""
    found = chains.convergence
    figure, panels = panel_figure([3], [2.1])
    to_seeds, to_previous, progress = (panel.subplots() for panel in panels)
    titles = ("JSD to the seeds", "JSD to the iteration before")
    for axes, tests, title in zip((to_seeds, to_previous), steps, titles, strict=True):
        iterations = np.arange(1, len(tests.jsd) + 1)
        _line(axes, iterations, tests.jsd, tests.errors)
        if found.verdict != "untested":
            changed = np.flatnonzero(tests.p < LEVEL) + 1
            axes.plot(iterations[changed], tests.jsd[changed], "o", color=WARM, markersize=3.5)
        axes.set(title=title, ylabel="Bits", ylim=(0, None))

    progress.axhline(1, color=GRAY, linewidth=0.6)
    _line(progress, np.arange(len(found.progress)), found.progress, found.errors)
    progress.set_title("Share of the whole change")
    progress.yaxis.set_major_formatter(PercentFormatter(1))
    if found.converged_at:
        for axes in (to_seeds, to_previous, progress):
            axes.axvline(found.converged_at, color=INK, linestyle="--", linewidth=0.7)
    return figure


def modes(chains: Chains, drawer: Drawer, landmarks: Landmarks, mesh: Mesh | None) -> Figure:
    """Draw the modes on the late responses, and each one's look and roll if it has them."""
    count = len(landmarks.modes)
    columns = 3 if chains.has_roll else 6
    rows = -(-count // columns) if chains.has_roll or mesh else 0
    figure, panels = panel_figure([2] + [columns] * rows, [PANEL_HEIGHT] + [1.35] * rows)

    late = panels[0].subplots()
    beside = panels[1].subplots()
    if landmarks.support:
        drawer.densities([late], chains.fine_lattice, [chains.pooled_kde])
        _draw_support(beside, landmarks)
    else:
        seeds = chains.comparison.memory_kde[0]
        drawer.densities([late, beside], chains.fine_lattice, [chains.pooled_kde, seeds])
        beside.set_title("Seeds")
    late.set_title("Late responses")
    drawer.number(late, np.array([mode.position for mode in landmarks.modes]))

    highest = highest_roll(landmarks.modes)
    for number, (panel, mode) in enumerate(zip(panels[2:], landmarks.modes, strict=False), start=1):
        _draw_mode(panel, number, mode, mesh, highest=highest)
    return figure


def entropy(found: EntropyAlongChains) -> Figure:
    """Draw the entropy of the raw names nearest to each iteration's responses."""
    figure = Figure((WIDTH / 2, 2.8))
    axes = figure.subplots()
    iterations = np.arange(len(found.means))
    low, high = found.means[0] - np.quantile(found.null_falls, [1 - LEVEL, LEVEL], axis=0)
    axes.fill_between(iterations, low, high, color=GRAY, alpha=0.3, lw=0, label="by chance")
    _line(axes, iterations, found.means, found.errors, label="the data")
    fallen = np.flatnonzero(found.p_by_iteration < LEVEL) + 1
    axes.plot(fallen, found.means[fallen], "o", color=WARM, markersize=3.5)
    axes.set_ylabel("Entropy of raw names, bits")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def canonical(found: CanonicalViews, drawer: Drawer, *, with_roll: bool) -> Figure:
    """Draw the density of canonical views beside that of late responses, and each choice."""
    densities = {"Canonical views": found.kde}
    if found.memory_kde is not None:
        densities["Late responses"] = found.memory_kde
    rows = len(densities)
    figure, panels = panel_figure([2] * rows, [PANEL_HEIGHT] * rows)
    *smoothed, raw = (panel.subplots() for panel in panels[: len(densities) + 1])
    drawer.densities(smoothed, found.lattice, list(densities.values()))
    for axes, title in zip(smoothed, densities, strict=True):
        axes.set_title(title)
    shown = found.data.views[:MOST_VIEWS]
    drawer.views(raw, shown, with_roll=with_roll)
    raw.set_title(f"Single canonical choices (n = {len(shown):,})")
    return figure


def rejections(attempts: Rejections, drawer: Drawer) -> Figure:
    """Draw where answers were rejected, and how many other margins would have accepted."""
    space = attempts.space
    figure, panels = panel_figure([2], [PANEL_HEIGHT])
    where, margins = (panel.subplots() for panel in panels)

    lattice = space.lattice(models.ViewModel.lattice_points)
    counts = models.histograms(attempts.points, attempts.rejected.astype(int), lattice, space=space)
    nearby = counts @ space.kernel(lattice, lattice, _REJECTION_VARIANCE)
    percent = 100 * nearby[1:].sum(axis=0) / nearby.sum(axis=0)
    limits = (0, max(percent.max(), 5))
    drawer.values(where, lattice, percent, label="Rejected, %", limits=limits)
    where.set_title("Rejected answers, by stimulus")

    angles = np.linspace(0, space.degrees(np.pi), 181)
    within = np.searchsorted(np.sort(attempts.errors_deg), angles, "right")
    margins.plot(angles, within / len(attempts.errors_deg), color=ACCENT)
    margins.axhline(1 - attempts.rejected.mean(), color=INK, linestyle="--", linewidth=0.7)
    margins.set(xlabel="Margin, degrees", xticks=angles[::45], title="Other margins")
    margins.set(ylabel="Would be accepted", ylim=(0, 1.02))
    margins.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _draw_support(axes: Axes, landmarks: Landmarks) -> None:
    support = landmarks.support
    axes.plot(list(support), list(support.values()), "o-", color=ACCENT, markersize=3)
    axes.axvline(len(landmarks.modes), color=INK, linestyle="--", linewidth=0.7)
    axes.set(xlabel="Number of modes", ylabel="Silhouette", title="How many modes?")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))


def _draw_mode(
    panel: SubFigure, number: int, mode: Mode, mesh: Mesh | None, *, highest: float
) -> None:
    if mode.roll and mesh:
        look, roll = panel.subplots(1, 2, width_ratios=[1, 1.2])
        show_picture(look, mesh, mode.view())
        draw_roll(roll, number, mode, highest=highest)
    elif mode.roll:
        draw_roll(panel.subplots(), number, mode, highest=highest)
    elif mesh:
        show_titled(panel, mesh, mode.view(), mode_title(number, mode))


def _line(axes: Axes, x: np.ndarray, y: Floats, errors: Floats, *, label: str = "") -> None:
    axes.fill_between(x, y - Z_95 * errors, y + Z_95 * errors, color=ACCENT, alpha=0.2, lw=0)
    axes.plot(x, y, ".-", color=ACCENT, markersize=3, linewidth=1, label=label)
    axes.set_xlabel("Iteration")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))
