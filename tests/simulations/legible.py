"""Whether a figure's text is large enough."""

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from simulations.reporting import SMALLEST_TEXT
from simulations.reporting.style import STYLE


def assert_no_small_text(figure):
    """No text is under 7 pt. Give a Figure, or a function that makes one in the reports' style."""
    with matplotlib.rc_context(STYLE):
        if not isinstance(figure, Figure):
            figure = figure()
        figure.draw_without_rendering()  # Ticks get their labels only when drawn.
    shown = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    small = {text.get_text(): text.get_size() for text in shown if text.get_size() < SMALLEST_TEXT}
    assert not small, f"text under {SMALLEST_TEXT} pt: {small}"
