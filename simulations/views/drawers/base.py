"""What can be drawn in any space."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from viewchain.models import Space
from viewchain.models.arrays import Floats
from viewchain.simulations.reporting import ACCENT, INK, SMALLEST_TEXT

Band = tuple[Floats, Floats]  # the low and the high ends of intervals

PANEL_HEIGHT = 2.6  # inches, for a half-width panel with the space, its title and its scale
DENSITY_LABEL = "Density / uniform"
RING: dict[str, Any] = {"marker": "o", "markerfacecolor": "none", "color": "#f0148c"}


class Drawer(ABC):
    """Draws one space in Axes. All points and lattices are those of that space.

    `values`, `dots`, `densities`, `shifts`, `words`, `views` and `paths` each set up the Axes
    themselves. `mark` and `number` add to what one of those has drawn.
    """

    space: Space

    @abstractmethod
    def values(
        self,
        axes: Axes,
        lattice: Floats,
        values: Floats,
        *,
        label: str | None,
        limits: tuple[float, float | None] | None = None,
    ) -> None:
        """Draw a value at each lattice point. With no ``label`` there is no scale either."""

    @abstractmethod
    def dots(self, axes: Axes, points: Floats, values: Floats, *, label: str) -> None:
        """Draw a value at each of some scattered points."""

    @abstractmethod
    def densities(
        self,
        panels: Sequence[Axes],
        lattice: Floats,
        densities: Sequence[Floats],
        *,
        bands: Sequence[Band | None] | None = None,
    ) -> None:
        """Draw a distribution in each panel, as a multiple of the uniform one, all on one scale.

        Each sums to 1 over the lattice, and its band is in the same units. A circle shades the
        band. A map outlines the places where the band's low end is above uniform.
        """

    @abstractmethod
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
        """Draw how far each point is moved: as arrows, or as a curve of signed degrees.

        ``offsets`` and both ends of ``band`` are as from `Space.offsets`. Only a circle shows the
        band. Call it again to add to the same Axes; ``label`` is for their legend.
        """

    @abstractmethod
    def words(self, axes: Axes, lattice: Floats, naming: Floats, words: Sequence[str]) -> None:
        """Draw where each word is used. ``naming`` has the shape (lattice, words)."""

    @abstractmethod
    def views(self, axes: Axes, views: Floats, *, with_roll: bool) -> None:
        """Draw single views, given as a table gives them."""

    @abstractmethod
    def paths(self, axes: Axes, paths: Floats, **style: Any) -> None:
        """Draw chains as lines. Shape (iterations, chains, coordinates); NaN leaves a gap."""

    @abstractmethod
    def describe(self, point: Floats) -> str:
        """Return a point's place in degrees, for a title."""

    @abstractmethod
    def examples(self) -> Floats:
        """Return three points that are well apart."""

    @abstractmethod
    def _places(self, axes: Axes, points: Floats) -> tuple[Floats, Floats, Any]:
        """Return x and y of marks at these points, and the transform that they are in."""

    def mark(self, axes: Axes, points: Floats, **style: Any) -> None:
        """Put a marker at each point: a ring, unless ``style`` says otherwise."""
        x, y, transform = self._places(axes, points)
        style = RING | {"markersize": 5} | style
        axes.plot(x, y, linestyle="", transform=transform, clip_on=False, in_layout=False, **style)

    def number(self, axes: Axes, points: Floats) -> None:
        """Mark the points 1, 2, 3 and so on."""
        self.mark(axes, points, markersize=10, markerfacecolor="white", color=INK, mew=0.5)
        xs, ys, transform = self._places(axes, points)
        style: dict[str, Any] = {"size": SMALLEST_TEXT, "ha": "center", "va": "center_baseline"}
        for number, (x, y) in enumerate(zip(xs, ys, strict=True), start=1):
            axes.text(x, y, str(number), transform=transform, **style)

    def word_colors(self, lattice: Floats, naming: Floats) -> Floats:
        """Return each word's color in `words`. Those that are commonest somewhere differ most."""
        is_commonest = np.isin(np.arange(naming.shape[1]), naming.argmax(axis=1))
        rank = np.argsort(~is_commonest, kind="stable").argsort()
        dark_before_light = (2 * rank + rank // 10) % 20
        return colormaps["tab20"](dark_before_light)[:, :3]


def density_colors(most: float) -> dict[str, Any]:
    """Return the colors of densities: by square root, to show weak peaks beside strong ones."""
    return {"norm": PowerNorm(0.5, 0, most), "cmap": "magma"}


def density_ticks(most: float) -> list[int]:
    marks = (0, 1, 2, 3, 4) if most < 5 else (0, 1, 3, 6, 10, 20, 40, 80, 160)
    return [mark for mark in marks if mark <= most]
