"""The panel that shows roll within one mode."""

from collections.abc import Iterable

from matplotlib.axes import Axes

from viewchain.models.arrays import Floats
from viewchain.models.modes import ROLLS_DEG, roll_axis
from viewchain.simulations.reporting import ACCENT, GRAY, SMALLEST_TEXT
from viewchain.simulations.views.drawers.base import DENSITY_LABEL
from viewchain.simulations.views.landmarks import Mode

# The axis runs from −90° to 270°, so that neither upright nor upside down is cut in half.
_ROLLS = (ROLLS_DEG + 90) % 360 - 90
_ORDER = _ROLLS.argsort()


def plot_roll(axes: Axes, density: Floats, peaks_deg: list[int], color: str) -> None:
    peaks = [(peak + 90) % 360 for peak in peaks_deg]
    axes.plot(_ROLLS[_ORDER], density[_ORDER], "-o", color=color, markevery=peaks, markersize=3)


def mode_title(number: int, mode: Mode) -> str:
    face = f": {mode.face}" if mode.face else ""
    return f"{number}{face} ({mode.weight:.0%})"


def highest_roll(modes: Iterable[Mode]) -> float:
    """Return the top of a scale that holds the roll of all these modes."""
    tops = [(mode.roll.density + mode.roll.errors).max() for mode in modes if mode.roll]
    return max([2, *tops])


def draw_roll(axes: Axes, number: int, mode: Mode, *, highest: float) -> None:
    assert mode.roll
    density, errors = mode.roll.density[_ORDER], mode.roll.errors[_ORDER]
    axes.axhline(1, color=GRAY, linewidth=0.6, linestyle=":")
    axes.fill_between(
        _ROLLS[_ORDER], density - errors, density + errors, color=ACCENT, alpha=0.25, lw=0
    )
    plot_roll(axes, mode.roll.density, mode.roll.peaks_deg, ACCENT)
    axes.set(xlim=(-90, 270), xticks=[0, 180], xticklabels=["0°", "180°"])
    axes.set_ylim(0, 1.08 * highest)
    axes.locator_params(axis="y", nbins=3)
    axes.set_xlabel(f"Roll of the {roll_axis(mode.position)}", size=SMALLEST_TEXT, labelpad=1)
    axes.set_ylabel(DENSITY_LABEL, size=SMALLEST_TEXT)
    axes.set_title(mode_title(number, mode), size=8)
