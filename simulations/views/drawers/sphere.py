"""Drawing 3D views on a map of their positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from viewchain.models import Space
from viewchain.models.arrays import Floats
from viewchain.models.projection import project
from viewchain.models.rotations import azimuth_elevation, views_at
from viewchain.simulations.reporting import ACCENT
from viewchain.simulations.views import maps
from viewchain.simulations.views.drawers.base import (
    DENSITY_LABEL,
    Band,
    Drawer,
    density_colors,
    density_ticks,
)
from viewchain.simulations.views.labels import name_regions

_FACES_MARKED = "faces marked"


@dataclass(frozen=True)
class SphereDrawer(Drawer):
    """For the sphere, and for SO(3), whose values are averaged over roll."""

    space: Space

    def values(
        self,
        axes: Axes,
        lattice: Floats,
        values: Floats,
        *,
        label: str | None,
        limits: tuple[float, float | None] | None = None,
    ) -> None:
        low, high = limits or (None, None)
        image = maps.pixels(lattice, values, space=self.space)
        drawn = maps.draw_map(axes, image, cmap="viridis", vmin=low, vmax=high)
        _frame(axes, on_dark=True)
        if label:
            _add_scale(axes, drawn, label=label)

    def dots(self, axes: Axes, points: Floats, values: Floats, *, label: str) -> None:
        x, y, _ = self._places(axes, points)
        drawn = axes.scatter(x, y, s=7, c=values, linewidths=0)
        _frame(axes, on_dark=False)
        _add_scale(axes, drawn, label=label)

    def densities(
        self,
        panels: Sequence[Axes],
        lattice: Floats,
        densities: Sequence[Floats],
        *,
        bands: Sequence[Band | None] | None = None,
    ) -> None:
        images = [maps.pixels(lattice, each * len(lattice), space=self.space) for each in densities]
        most = max(image.max() for image in images)
        for axes, image, band in zip(panels, images, bands or [None] * len(panels), strict=True):
            drawn = maps.draw_map(axes, image, **density_colors(most))
            if band is not None:
                self._outline_above_uniform(axes, lattice, band[0])
            _frame(axes, on_dark=True)
            _add_scale(axes, drawn, label=DENSITY_LABEL, ticks=density_ticks(most))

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
        # A small part of the move is projected and stretched, so no arrow crosses the whole map.
        part = 1e-4
        x, y, _ = self._places(axes, points)
        near_x, near_y, _ = self._places(axes, self.space.move(points, part * offsets))
        across = (near_x - x) / part
        up = (near_y - y) / part
        across[np.abs(near_x - x) > 0.01] = np.nan  # It starts on the map's edge.
        to_scale: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1}
        axes.quiver(x, y, across, up, color=color, label=label, width=0.004, **to_scale)
        _frame(axes, on_dark=False)

    def words(self, axes: Axes, lattice: Floats, naming: Floats, words: Sequence[str]) -> None:
        commonest = maps.pixels(lattice, naming, space=self.space).argmax(axis=2)
        maps.draw_map(axes, self.word_colors(lattice, naming)[commonest], alpha=0.75)
        _frame(axes, on_dark=None)
        # On SO(3) the map averages over roll, so its words can differ from those of single views.
        positions = np.unique(maps.positions_of(lattice, space=self.space).round(6), axis=0)
        seen = maps.carry(lattice, positions, space=self.space) @ naming
        name_regions(axes, words, seen, np.column_stack(project(positions)))

    def views(self, axes: Axes, views: Floats, *, with_roll: bool) -> None:
        maps.draw_views(axes, views, with_roll=with_roll)
        _frame(axes, on_dark=False)

    def paths(self, axes: Axes, paths: Floats, **style: Any) -> None:
        points = paths.reshape(-1, self.space.coordinates)
        positions = maps.positions_of(points, space=self.space).reshape(*paths.shape[:2], 3)
        axes.plot(*maps.trail(positions), **style)
        _frame(axes, on_dark=False)

    def describe(self, point: Floats) -> str:
        azimuth, elevation = azimuth_elevation(maps.positions_of(point, space=self.space))
        return f"{round(float(azimuth))}°, {round(float(elevation))}°"

    def examples(self) -> Floats:
        return self.space.locate(views_at([90, 0, 145], [0, 10, 50]))

    def _places(self, axes: Axes, points: Floats) -> tuple[Floats, Floats, Any]:
        x, y = project(maps.positions_of(points, space=self.space))
        return x, y, axes.transData

    def _outline_above_uniform(self, axes: Axes, lattice: Floats, density: Floats) -> None:
        image = maps.pixels(lattice, density * len(lattice), space=self.space)
        if not image.min() < 1 < image.max():
            return
        height, width = image.shape
        x, y = np.meshgrid(np.linspace(-2, 2, width), np.linspace(1, -1, height))
        on_the_map = np.ma.masked_where(np.hypot(x / 2, y) > 1, image)
        axes.contour(x, y, on_the_map, levels=[1], colors="white", linewidths=0.7)


def _frame(axes: Axes, *, on_dark: bool | None) -> None:
    """Show the whole map, and name its faces once. With None they are not named."""
    axes.set(xlim=(-2.02, 2.02), ylim=(-1.3, 1.3), aspect=1)
    axes.set_axis_off()
    if on_dark is not None and axes.get_gid() != _FACES_MARKED:
        axes.set_gid(_FACES_MARKED)
        maps.outline(axes)
        maps.mark_faces(axes, on_dark=on_dark)


def _add_scale(axes: Axes, drawn: ScalarMappable, **options: Any) -> None:
    axes.figure.colorbar(
        drawn, ax=axes, location="bottom", shrink=0.6, aspect=30, pad=0.01, **options
    )
