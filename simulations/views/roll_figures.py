"""The panel that shows roll within one mode."""

from matplotlib.axes import Axes

from models.arrays import Floats
from models.modes import ROLLS_DEG, roll_axis
from simulations.reporting import ACCENT, GRAY
from simulations.views.landmarks import Mode

# The axis runs from −90° to 270°, so that neither upright nor upside down is cut in half.
_ROLLS = (ROLLS_DEG + 90) % 360 - 90
_ORDER = _ROLLS.argsort()


def plot_roll(axes: Axes, density: Floats, peaks_deg: list[int], color: str) -> None:
    peaks = [(peak + 90) % 360 for peak in peaks_deg]
    axes.plot(_ROLLS[_ORDER], density[_ORDER], "-o", color=color, markevery=peaks, markersize=3)


def draw_roll(axes: Axes, number: int, mode: Mode) -> None:
    assert mode.roll
    density, errors = mode.roll.density[_ORDER], mode.roll.errors[_ORDER]
    axes.axhline(1, color=GRAY, linewidth=0.6, linestyle=":")
    axes.fill_between(
        _ROLLS[_ORDER], density - errors, density + errors, color=ACCENT, alpha=0.25, lw=0
    )
    plot_roll(axes, mode.roll.density, mode.roll.peaks_deg, ACCENT)
    axes.set(xlim=(-90, 270), xticks=[0, 180], xticklabels=["0°", "180°"])
    axes.set_xticks([-90, 90, 270], minor=True)
    axes.update_datalim([(0, 0), (0, 2)])
    axes.autoscale_view(scalex=False)
    axes.set_xlabel(f"Roll of the {roll_axis(mode.position)}", size=7, labelpad=1)
    axes.set_title(f"{number}{f': {mode.face}' if mode.face else ''} ({mode.weight:.0%})", size=8)
