"""Figures made of panels, which a page can put side by side or one under another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure, SubFigure
from PIL import Image, ImageOps

from viewchain.simulations.reporting.page import data_url
from viewchain.simulations.reporting.style import DPI_IN_FILE, DPI_IN_PAGE, WIDTH


class _PanelFigure(Figure):
    """A figure whose subfigures are rows, and theirs panels."""


def panel_figure(rows: Sequence[int], heights: Sequence[float]) -> tuple[Figure, list[SubFigure]]:
    """Make a figure, `WIDTH` inches wide, whose panels wrap on a narrow page.

    A panel should make sense alone, with its own title, axis labels and legend. One that is left
    empty is not shown in the page. One that is alone in its row is too wide for a phone, and
    scrolls there. A title or an "outside" legend of the whole figure is shown above or below.

    Parameters
    ----------
    rows
        The number of panels in each row. Those of one row are equally wide.
    heights
        The height of each row, in inches.

    Returns
    -------
    figure : Figure
    panels : list of SubFigure
        In reading order.

    Examples
    --------
    >>> figure, panels = panel_figure([2, 3], [2.8, 2.0])
    >>> len(panels)
    5
    >>> axes = panels[0].subplots()
    """
    figure = _PanelFigure((WIDTH, sum(heights)), layout="constrained")
    bands = figure.subfigures(len(rows), 1, squeeze=False, height_ratios=heights, hspace=0)
    panels: list[SubFigure] = []
    for band, count in zip(bands[:, 0], rows, strict=True):
        panels.extend(band.subfigures(1, count, squeeze=False, wspace=0)[0])
    return figure, panels


@dataclass(frozen=True)
class Piece:
    """One image in a page."""

    address: str
    inches: float  # its width in the figure

    @property
    def share(self) -> float:
        """How much of the page's width it takes, where there is room for a whole figure."""
        return min(self.inches / WIDTH, 1)


@dataclass(frozen=True)
class Picture:
    """A figure as a page shows it, through the macro `figure` of parts.html."""

    rows: list[list[Piece]]
    above: Piece | None = None  # what is drawn over all panels, such as a shared legend
    below: Piece | None = None  # and under them, such as the stamp of simulated data


def cut_for_page(figure: Figure, pixels: Image.Image) -> Picture:
    """Cut the pixels of a drawn figure into its panels. A plain figure stays in one piece."""
    if not isinstance(figure, _PanelFigure):
        return Picture([[_piece(pixels)]])

    def from_top(height: float) -> int:
        # Matplotlib measures up from the bottom, in a figure that may end partway into a pixel.
        return round(pixels.height * (1 - height / figure.bbox.height))

    tops = [from_top(band.bbox.y1) for band in figure.subfigs]
    bottom = from_top(figure.subfigs[-1].bbox.y0)
    rows = []
    for band, (upper, lower) in zip(figure.subfigs, pairwise([*tops, bottom]), strict=True):
        edges = np.linspace(0, pixels.width, len(band.subfigs) + 1).round()
        panels = [pixels.crop((left, upper, right, lower)) for left, right in pairwise(edges)]
        rows.append([_piece(panel) for panel in panels if _inked_box(panel)])
    return Picture(
        [row for row in rows if row],
        above=_margin(pixels.crop((0, 0, pixels.width, tops[0]))),
        below=_margin(pixels.crop((0, bottom, pixels.width, pixels.height))),
    )


def _inked_box(pixels: Image.Image) -> tuple[int, int, int, int] | None:
    return ImageOps.invert(pixels).getbbox()


def _margin(strip: Image.Image) -> Piece | None:
    """Return what is drawn in a strip, without the white on either side."""
    box = _inked_box(strip)
    if box is None:
        return None
    left, _, right, _ = box
    return _piece(strip.crop((left, 0, right, strip.height)))


def _piece(pixels: Image.Image) -> Piece:
    width, height = (max(side * DPI_IN_PAGE // DPI_IN_FILE, 1) for side in pixels.size)
    smaller = pixels.resize((width, height), Image.Resampling.HAMMING)
    return Piece(data_url(smaller, "webp", quality=85, method=1), pixels.width / DPI_IN_FILE)
