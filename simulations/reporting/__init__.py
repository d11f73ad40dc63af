"""What all reports share: the look of figures, their files, and the page around them."""

from viewchain.simulations.reporting.figures import Drawing, save_figures
from viewchain.simulations.reporting.page import data_url, write_page
from viewchain.simulations.reporting.panels import Picture, panel_figure
from viewchain.simulations.reporting.style import (
    ACCENT,
    GRAY,
    INK,
    SMALLEST_TEXT,
    WARM,
    WIDTH,
    shortened,
)

__all__ = [
    "ACCENT",
    "GRAY",
    "INK",
    "SMALLEST_TEXT",
    "WARM",
    "WIDTH",
    "Drawing",
    "Picture",
    "data_url",
    "panel_figure",
    "save_figures",
    "shortened",
    "write_page",
]
