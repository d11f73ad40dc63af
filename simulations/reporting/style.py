"""The sizes and colors of every figure."""

from typing import Any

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


def shorten(name: str, most: int) -> str:
    """Return at most so many characters of a name, keeping both of its ends.

    >>> shorten("openai:some-model-of-2024", 15)
    'openai:…of-2024'
    """
    if len(name) <= most:
        return name
    kept = (most - 1) // 2
    return f"{name[:kept]}…{name[-kept:]}"
