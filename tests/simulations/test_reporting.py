import shutil
import subprocess
import warnings

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from PIL import Image

from tests.conftest import lacking
from tests.simulations.legible import assert_no_small_text
from viewchain.simulations.reporting import WIDTH, Drawing, panel_figure, save_figures
from viewchain.simulations.workers import Workers


def save(draw, folder, provenance=()):
    return save_figures({0: Drawing("figure", draw, provenance)}, folder, Workers(1))[0]


def four_of_five_panels():
    figure, panels = panel_figure([2, 3], [2.5, 1.5])
    for number, panel in enumerate(panels[:4]):
        panel.subplots().set(title=f"Panel {number}", ylabel="Tall\nlabel" * number)
    return figure


def titled(title):
    def draw():
        figure = Figure((WIDTH / 2, 1))
        figure.subplots().set_title(title, weight="bold")
        return figure

    return draw


def test_panels_are_equally_wide_whatever_they_hold():
    figure = four_of_five_panels()
    figure.draw_without_rendering()
    inches = [panel.bbox.size / figure.dpi for row in figure.subfigs for panel in row.subfigs]
    np.testing.assert_allclose(inches, [(3.6, 2.5)] * 2 + [(2.4, 1.5)] * 3, atol=0.01)


def test_the_page_gets_panels_and_a_whole_stamp_and_the_file_a_whole_figure(tmp_path):
    picture = save(four_of_five_panels, tmp_path, ["simulated"])
    assert [[piece.inches for piece in row] for row in picture.rows] == [[3.6, 3.6], [2.4, 2.4]]
    assert picture.above is None
    assert 0.6 < picture.below.inches < 0.9
    assert Image.open(tmp_path / "figure.png").size == (2160, 1200)
    assert save(four_of_five_panels, tmp_path, ["human"]).below is None


def test_a_figure_may_end_partway_into_a_pixel(tmp_path):
    def draw():
        figure, (panel, _) = panel_figure([2], [1.003])
        panel.subplots()
        return figure

    picture = save(draw, tmp_path)
    assert len(picture.rows[0]) == 1 and picture.above is picture.below is None


def test_small_text_is_noticed():
    figure = four_of_five_panels()
    assert_no_small_text(figure)
    figure.axes[-1].tick_params(labelsize=6.5)
    with pytest.raises(AssertionError, match="under 7 pt"):
        assert_no_small_text(figure)


def test_chinese_is_drawn_in_a_font_that_matplotlibs_cache_lacks(tmp_path, monkeypatch, caplog):
    listing = ["fc-list", ":lang=zh"]
    if not shutil.which("fc-list") or not subprocess.check_output(listing):
        lacking("a Chinese font (Debian: fonts-noto-cjk)")
    stale = [each for each in font_manager.fontManager.ttflist if "DejaVu" in each.name]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", stale)
    pictures = []
    for word in ("正面", "背后"):
        with warnings.catch_warnings(action="error"):
            pictures.append(save(titled(word), tmp_path))
    assert not caplog.messages
    assert pictures[0] != pictures[1]  # Boxes would look alike.
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/Type3" not in pdf and b"CJK" not in pdf


def test_a_script_with_no_font_gives_one_message_and_no_warnings(tmp_path, monkeypatch, caplog):
    (tmp_path / "damaged.ttf").write_text("not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "damaged.ttf")])
    drawings = {word: Drawing(word, titled(word), ()) for word in ("正面", "背后")}
    with warnings.catch_warnings(action="error"):
        save_figures(drawings, tmp_path, Workers(1))
    (message,) = caplog.messages
    assert "正" in message and "背" in message and "fonts-noto-cjk" in message


def test_other_warnings_of_a_drawing_are_passed_on(tmp_path):
    def draw():
        warnings.warn("something else", stacklevel=1)
        return Figure()

    with pytest.warns(UserWarning, match="something else"):
        save(draw, tmp_path)
