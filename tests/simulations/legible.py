"""Whether a figure's text is large enough."""

from contextlib import contextmanager
from unittest import mock

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from viewchain.simulations.reporting import SMALLEST_TEXT, figures
from viewchain.simulations.reporting.style import STYLE
from viewchain.simulations.workers import Workers


def assert_no_small_text(figure):
    """No text is under 7 pt. Give a Figure, or a function that makes one in the reports' style."""
    with matplotlib.rc_context(STYLE):
        if not isinstance(figure, Figure):
            figure = figure()
        figure.draw_without_rendering()  # Ticks get their labels only when drawn.
    shown = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    small = {text.get_text(): text.get_size() for text in shown if text.get_size() < SMALLEST_TEXT}
    assert not small, f"text under {SMALLEST_TEXT} pt: {small}"


@contextmanager
def checking_text_sizes():
    """Check every figure that a report draws meanwhile with the workers that this yields."""
    cut_for_page = figures.cut_for_page

    def check_and_cut(figure, pixels):
        assert_no_small_text(figure)
        return cut_for_page(figure, pixels)

    with mock.patch.object(figures, "cut_for_page", check_and_cut):
        yield Workers(1)  # Other processes would not see the check.
