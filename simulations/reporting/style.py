"""The sizes and colors of every figure."""

from typing import Any
from unicodedata import east_asian_width

WIDTH = 7.2  # inches: a journal page's two columns
SMALLEST_TEXT = 7  # points: 9 pixels on a phone, in a panel of half of WIDTH
INK, ACCENT, GRAY = "#1c2430", "#24519b", "#9aa3b1"
WARM = "#c8501e"
DPI_IN_FILE = 300
DPI_IN_PAGE = 200

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": DPI_IN_FILE,
    "figure.dpi": DPI_IN_FILE,
}


def shortened(word: str, *, width: int = 24) -> str:
    """Cut the middle out of a long word. A Chinese character counts as two letters.

    >>> shortened("three quarters from the left", width=15)
    'three q…he left'
    """
    letters = sum(2 if east_asian_width(letter) in "WF" else 1 for letter in word)
    if letters <= width:
        return word
    kept = (width - 1) * len(word) // letters // 2
    return f"{word[:kept]}…{word[-kept:]}"
