"""Drawing a circle as curves against its angle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from viewchain.experiments.dataset.angle_colors import AngleColors
from viewchain.models import Circle
from viewchain.models.arrays import Floats
from viewchain.simulations.reporting import ACCENT, GRAY
from viewchain.simulations.views.drawers.base import DENSITY_LABEL, Band, Drawer
from viewchain.simulations.views.labels import place_words

_FRAMED = "angle axis"
_STRIP_POINTS = 6  # the height of the color strip
_STRIP_PIECES = 180
_MOST_WORDS = 20
_BINS = 72


@dataclass(frozen=True)
class CircleDrawer(Drawer):
    space: Circle
    colors: AngleColors | None = None

    def values(
        self,
        axes: Axes,
        lattice: Floats,
        values: Floats,
        *,
        label: str | None,
        limits: tuple[float, float | None] | None = None,
    ) -> None:
        self._curve(axes, lattice, values, color=ACCENT)
        if limits:
            low, high = limits
            high = values.max() if high is None else high
            axes.set_ylim(low, high + 0.12 * (high - low))  # with room for marks
        if label:
            axes.set_ylabel(label)
        else:
            axes.set_yticks([])

    def dots(self, axes: Axes, points: Floats, values: Floats, *, label: str) -> None:
        axes.plot(self.space.angles(points), values, ".", color=ACCENT, markersize=2.5)
        axes.set_ylabel(label)
        self.frame(axes)

    def densities(
        self,
        panels: Sequence[Axes],
        lattice: Floats,
        densities: Sequence[Floats],
        *,
        bands: Sequence[Band | None] | None = None,
    ) -> None:
        bands = bands or [None] * len(panels)
        size = len(lattice)
        highs = [band[1] for band in bands if band is not None]
        most = size * max(each.max() for each in [*densities, *highs])
        for axes, density, band in zip(panels, densities, bands, strict=True):
            axes.axhline(1, color=GRAY, linewidth=0.6, linestyle=":")
            self.values(axes, lattice, density * size, label=DENSITY_LABEL, limits=(0, most))
            if band is not None:
                self._shade(axes, lattice, band[0] * size, band[1] * size, color=ACCENT)

    def shifts(
        self,
        axes: Axes,
        points: Floats,
        offsets: Floats,
        *,
        color: str = ACCENT,
        label: str | None = None,
        band: Band | None = None,
    ) -> None:
        toward_larger_angles = self.space.forward(points)

        def signed_degrees(vectors: Floats) -> Floats:
            return self.space.degrees(np.vecdot(vectors, toward_larger_angles))

        axes.axhline(0, color=GRAY, linewidth=0.6, linestyle=":")
        self._curve(axes, points, signed_degrees(offsets), color=color, label=label)
        if band is not None:
            low, high = band
            self._shade(axes, points, signed_degrees(low), signed_degrees(high), color=color)
        axes.set_ylabel("Shift toward larger angles, degrees")

    def words(self, axes: Axes, lattice: Floats, naming: Floats, words: Sequence[str]) -> None:
        colors = self.word_colors(lattice, naming)
        shown = np.argsort(-naming.max(axis=0))[:_MOST_WORDS]
        top = naming.max()
        spots = []
        for word in shown:
            self._curve(axes, lattice, naming[:, word], color=colors[word])
            peak = naming[:, word].argmax()
            above_peak = naming[peak, word] + 0.05 * top
            spots.append(np.array([[self.space.angles(lattice[peak]), above_peak]]))
        axes.set(ylim=(0, 1.16 * top), ylabel="Share of names")
        place_words(axes, [words[word] for word in shown], spots)

    def word_colors(self, lattice: Floats, naming: Floats) -> Floats:
        if self.colors is None:
            return super().word_colors(lattice, naming)
        return self.colors.at(lattice[naming.argmax(axis=0)])

    def views(self, axes: Axes, views: Floats, *, with_roll: bool) -> None:
        period = self.space.period
        counts, edges = np.histogram(views[:, 0] % period, _BINS, (0, period))
        axes.stairs(counts, edges, fill=True, color=ACCENT)
        axes.set_ylabel("Count")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        self.frame(axes)

    def paths(self, axes: Axes, paths: Floats, **style: Any) -> None:
        period = self.space.period
        angles = self.space.angles(paths)
        starts = angles[:-1].ravel()
        steps = (np.diff(angles, axis=0).ravel() + period / 2) % period - period / 2
        times = np.repeat(np.arange(len(paths) - 1), paths.shape[1])
        gaps = np.full(len(starts), np.nan)
        x = np.column_stack([starts, starts + steps, gaps])
        y = np.column_stack([times, times + 1, gaps])
        # A step that leaves by one edge comes back in by the other.
        leaves = (x[:, 1] < 0) | (x[:, 1] > period)
        returning = x[leaves] - period * np.sign(steps[leaves, None])
        axes.plot(np.vstack([x, returning]).ravel(), np.vstack([y, y[leaves]]).ravel(), **style)
        self.frame_iterations(axes, first=0, last=len(paths) - 1)

    def describe(self, point: Floats) -> str:
        return f"{float(self.space.angles(point)):.4g}°"

    def examples(self) -> Floats:
        return self.space.lattice(12)[[2, 6, 10]]

    def frame(self, axes: Axes) -> None:
        """Make x the angle, from 0 to the period, with any colors along it."""
        if axes.get_gid() == _FRAMED:
            return
        axes.set_gid(_FRAMED)
        period = self.space.period
        axes.set(xlim=(0, period), xticks=np.linspace(0, period, 5), xlabel="Angle, degrees")
        if self.colors is not None:
            self._color_strip(axes, self.colors)

    def frame_iterations(self, axes: Axes, *, first: float, last: float) -> None:
        """Make x the angle, and y the iteration, which runs down the page."""
        self.frame(axes)
        axes.set(ylim=(last, first), ylabel="Iteration")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))

    def _places(self, axes: Axes, points: Floats) -> tuple[Floats, Floats, Any]:
        angles = self.space.angles(points)
        # Marks go at the top, or at the last iteration where time runs down the page.
        height = 0.02 if axes.yaxis_inverted() else 0.96
        return angles, np.full(len(angles), height), axes.get_xaxis_transform()

    def _closed(self, points: Floats) -> tuple[Floats, np.ndarray]:
        """Return rising angles that reach past both ends of the axis, and the point of each."""
        angles = self.space.angles(points)
        order = angles.argsort()
        order = np.concatenate([order[-1:], order, order[:1]])
        closed = angles[order]
        closed[0] -= self.space.period
        closed[-1] += self.space.period
        return closed, order

    def _curve(self, axes: Axes, points: Floats, values: Floats, **style: Any) -> None:
        angles, order = self._closed(points)
        axes.plot(angles, values[order], linewidth=1.3, **style)
        self.frame(axes)

    def _shade(self, axes: Axes, points: Floats, low: Floats, high: Floats, *, color: str) -> None:
        angles, order = self._closed(points)
        axes.fill_between(angles, low[order], high[order], color=color, alpha=0.2, linewidth=0)

    def _color_strip(self, axes: Axes, colors: AngleColors) -> None:
        period = self.space.period
        starts = np.arange(_STRIP_PIECES) * period / _STRIP_PIECES
        middles = self.space.locate(starts[:, None] + period / _STRIP_PIECES / 2)
        # Each piece reaches under the next, so that no white shows between them.
        ends = np.minimum(starts + 2 * period / _STRIP_PIECES, period)
        pieces = [[(start, 0), (end, 0)] for start, end in zip(starts, ends, strict=True)]
        whole_figure = axes.get_figure(root=True)
        below_the_axis = offset_copy(
            axes.get_xaxis_transform(), whole_figure, y=-_STRIP_POINTS / 2, units="points"
        )
        strip = LineCollection(
            pieces,
            colors=colors.at(middles),
            linewidths=_STRIP_POINTS,
            capstyle="butt",
            transform=below_the_axis,
            clip_on=False,
            in_layout=False,
            zorder=2.7,
        )
        axes.add_collection(strip, autolim=False)
        axes.tick_params(axis="x", length=_STRIP_POINTS + 2.5)
