"""What is drawn of a naming system: its mode map, its contours and row F."""

from dataclasses import dataclass

import contourpy
import numpy as np

from viewchain.experiments.stimuli.chips import ROWS, Chips, srgb
from viewchain.models.arrays import Floats, normalize

LEVELS = (0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9)
_FAINTEST = 0.05  # A word that is never likelier along row F has no line there.
_LIGHTEST_LINE = 75  # L*; lighter lines would vanish on white


@dataclass(frozen=True)
class Line:
    points: Floats  # (n, 2)
    color: Floats
    dashed: bool = False


@dataclass(frozen=True)
class Portrait:
    """A chip's place is its column and row. Each word has its centroid's color."""

    colors: Floats  # (words, 3)
    mode_map: Floats  # (10, 41, 4)
    contours: list[Line]
    row_f: list[Line]  # of column and probability


def centroids(chips: Chips, source: Floats, encoder: Floats) -> Floats:
    """In CIELAB. Shape (words, 3)."""
    return normalize((source[:, None] * encoder).T + 1e-300) @ chips.lab


def line_colors(lab: Floats) -> Floats:
    return srgb(np.minimum(lab, [_LIGHTEST_LINE, np.inf, np.inf]))


def portrait(chips: Chips, source: Floats, encoder: Floats) -> Portrait:
    lab = centroids(chips, source, encoder)
    colors, inks, grids = srgb(lab), line_colors(lab), chips.palette(encoder)
    # White and black are a single chip each, which stands for its whole row.
    grids[[0, -1]] = grids[[0, -1], :1]
    contours = []
    for word in np.flatnonzero(encoder.max(axis=0) > LEVELS[0]):
        tracer = contourpy.contour_generator(
            np.arange(1, grids.shape[1]),
            np.arange(len(ROWS)),
            grids[:, 1:, word],
            line_type="Separate",
        )
        for level in LEVELS:
            contours += [
                Line(np.asarray(line), inks[word], level < 0.5) for line in tracer.lines(level)
            ]
    row = grids[ROWS.index("F"), 1:]
    row_f = [
        Line(np.column_stack([np.arange(1, len(row) + 1), row[:, word]]), inks[word])
        for word in np.flatnonzero(row.max(axis=0) > _FAINTEST)
    ]
    return Portrait(colors, palette_picture(chips, colors[encoder.argmax(axis=1)]), contours, row_f)


def palette_picture(chips: Chips, colors: Floats) -> Floats:
    """RGBA, clear where there is no chip."""
    return chips.palette(np.column_stack([colors, np.ones(len(colors))]), outside=0)
