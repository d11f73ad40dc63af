"""Users' words in a figure: always plain text, of bounded length, and never overprinted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text

from viewchain.models.arrays import Floats
from viewchain.simulations.reporting import INK, SMALLEST_TEXT, shortened

_MOST_SPOTS = 60  # that are tried for a word before it is moved aside
_GRID = np.mgrid[0:1:41j, 0:1:41j].reshape(2, -1).T  # over the axes, for a word that is moved aside
_GAP_POINTS = 1


def label(axes: Axes, x: float, y: float, text: str, *, light: bool = False) -> Text:
    """Write text that can be read on any ground, and is never taken for mathematics."""
    ink, halo = ("white", "#00000099") if light else ("black", "white")
    return axes.text(
        x,
        y,
        text,
        ha="center",
        va="center",
        size=SMALLEST_TEXT,
        color=ink,
        parse_math=False,
        path_effects=[patheffects.withStroke(linewidth=1.4, foreground=halo)],
        in_layout=False,
    )


def place_words(axes: Axes, words: Sequence[str], spots: Sequence[Floats]) -> None:
    """Write each word at the first of its spots that has room for it.

    Parameters
    ----------
    axes
    words
        The most important first. One that fits at none of its spots is moved aside, with a line
        to the first. One that fits nowhere is left out.
    spots
        For each word, places in data coordinates, the best first. Shape (places, 2).
    """
    axes.add_artist(_WordPlacer(axes, words, spots))


def name_regions(axes: Axes, words: Sequence[str], naming: Floats, places: Floats) -> None:
    """Write each word where it is the commonest. ``naming`` has a row for each of ``places``."""
    commonest = naming.argmax(axis=1)
    winners, sizes = np.unique(commonest, return_counts=True)
    winners = winners[np.argsort(-sizes, kind="stable")]
    spots = []
    for word in winners:
        members = np.flatnonzero(commonest == word)
        most_typical_first = members[np.argsort(-naming[members, word])]
        spots.append(places[most_typical_first])
    place_words(axes, [words[word] for word in winners], spots)


class _WordPlacer(Artist):
    """Moves words apart as they are drawn, since only then is the size of the axes known."""

    zorder = 2.8  # after the data, and before the words and their lines

    def __init__(self, axes: Axes, words: Sequence[str], spots: Sequence[Floats]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._axes = axes
        self._spots = [each[:_MOST_SPOTS] for each in spots]
        self._texts = []
        self._pointers = []
        style: dict[str, Any] = {"color": INK, "linewidth": 0.4, "markersize": 2, "zorder": 2.9}
        for word, each in zip(words, spots, strict=True):
            x, y = each[0]
            self._texts.append(label(axes, x, y, shortened(word)))
            self._pointers.extend(axes.plot([], [], ".-", markevery=[0], in_layout=False, **style))

    def draw(self, renderer: RendererBase) -> None:
        to_pixels = self._axes.transData
        lower_left, upper_right = self._axes.bbox.get_points()
        grid = self._axes.transAxes.transform(_GRID)
        gap = renderer.points_to_pixels(_GAP_POINTS)
        centres = np.empty((0, 2))  # of the words that are placed
        reaches = np.empty((0, 2))  # half of their width and height

        for text, pointer, spots in zip(self._texts, self._pointers, self._spots, strict=True):
            text.set_visible(True)  # Hidden text has no size.
            reach = np.array(text.get_window_extent(renderer).size) / 2 + gap
            own = to_pixels.transform(spots)
            aside = grid[np.linalg.norm(grid - own[0], axis=1).argsort()]
            tried = np.vstack([own, aside]).clip(lower_left + reach, upper_right - reach)
            overlaps = (np.abs(tried[:, None] - centres) < reach + reaches).all(axis=2)
            free = np.flatnonzero(~overlaps.any(axis=1))
            text.set_visible(len(free) > 0)
            pointer.set_visible(len(free) > 0 and bool(free[0] >= len(own)))
            if len(free):
                x, y = to_pixels.inverted().transform(tried[free[0]])
                text.set_position((x, y))
                pointer.set_data([spots[0, 0], x], [spots[0, 1], y])
                centres = np.vstack([centres, tried[free[0]]])
                reaches = np.vstack([reaches, reach])
