"""What every report's page does with figures and tables, on a laptop and on a phone."""

import pytest
from jinja2 import DictLoader
from matplotlib.figure import Figure

from tests.browser.phone import assert_readable_on_a_phone
from viewchain.simulations.reporting import WIDTH, Drawing, panel_figure, save_figures, write_page
from viewchain.simulations.reporting import page as pages
from viewchain.simulations.workers import Workers

WIDE_TABLE = """<details><summary>More</summary><table id="wide">
  <tr><th rowspan="2">Object</th><th colspan="2">Responses</th><th colspan="6">Tests</th></tr>
  <tr><th>Kept</th><th>&lt;b&gt;Lost</th>{% for n in range(6) %}<th>p{{ n }}</th>{% endfor %}</tr>
  <tr><td rowspan="2">shoe</td><td>648</td><td>1,234</td>{{ ("<td>1.25e-05</td>" * 6) | safe }}</tr>
  <tr><td>649</td><td>2</td>{{ ("<td>0.5</td>" * 6) | safe }}</tr>
</table></details>
<table id="narrow"><tr><th>Object</th><th>Chains</th></tr><tr><td>shoe</td><td>3</td></tr></table>
"""


@pytest.fixture
def show(visitor, tmp_path, monkeypatch):
    """Opens a report with the given body, which may call `figure` on the given drawings."""

    def show(body, **draws):
        ours = pages.PackageLoader("viewchain.simulations")
        sources = {name: ours.get_source(None, name)[0] for name in ("report.html", "parts.html")}
        sources["test.html"] = (
            '{% extends "report.html" %}{% from "parts.html" import figure %}'
            "{% block body %}" + body + "{% endblock %}"
        )
        monkeypatch.setattr(pages, "PackageLoader", lambda package: DictLoader(sources))
        drawings = {stem: Drawing(stem, draw, ["simulated"]) for stem, draw in draws.items()}
        write_page(
            "test.html",
            tmp_path / "report.html",
            pictures=save_figures(drawings, tmp_path, Workers(1)),
            provenance=["simulated"],
            viewchain="1",
            parameters={"grid": [0.00001 * n for n in range(1, 3)]},
            input_sha256={"a/long/path/" * 5: "f" * 64},
        )
        page = visitor(offline=True).page
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return show


def boxes(page, title):
    return [image.bounding_box() for image in page.get_by_alt_text(title).all()]


def plain(inches):
    def draw():
        figure = Figure((inches, 2))
        figure.subplots()
        return figure

    return draw


def test_panels_stand_side_by_side_on_a_laptop_and_wrap_on_a_phone(show):
    def panelled():
        figure, panels = panel_figure([2, 3], [2, 2])
        for panel in panels[:4]:
            panel.subplots().plot([0, 1], label="line")
        figure.legend(loc="outside upper center")
        return figure

    page = show(
        "{% for name, each in pictures.items() %}"
        "{% call figure(each, name) %}{% endcall %}{% endfor %}",
        panelled=panelled,
        half=plain(WIDTH / 2),
        whole=plain(WIDTH),
    )
    assert [round(box["width"]) for box in boxes(page, "panelled")] == [480, 480, 320, 320]
    assert len({box["y"] for box in boxes(page, "panelled")}) == 2
    assert [box["width"] for box in boxes(page, "half") + boxes(page, "whole")] == [480, 960]
    assert page.locator(".above").count() == page.locator(".below").count() == 1
    assert page.locator(".scrolls").count() == 0

    assert_readable_on_a_phone(page)
    assert [box["width"] for box in boxes(page, "panelled") + boxes(page, "half")] == [350] * 5
    assert page.locator(".scrolls img").get_attribute("alt") == "whole"

    page.add_style_tag(content=".panel img { min-width: 0 }")
    with pytest.raises(AssertionError, match=r"7 pt is 4\.7 px"):
        assert_readable_on_a_phone(page)


def test_a_table_that_does_not_fit_becomes_labelled_blocks(show):
    page = show(WIDE_TABLE)
    assert page.locator(".stacked").count() == 0

    assert_readable_on_a_phone(page)
    assert page.locator(".stacked").get_attribute("id") == "wide"
    label = "(cell) => getComputedStyle(cell, '::before').content"
    labels = [page.get_by_text(n, exact=True).evaluate(label) for n in ("648", "1,234", "649")]
    assert labels == ['"Responses: Kept"', '"Responses: <b>Lost"', '"Responses: Kept"']

    page.evaluate("document.getElementById('wide').classList.remove('stacked')")
    with pytest.raises(AssertionError, match="cell is cut"):
        assert_readable_on_a_phone(page)

    page.set_viewport_size({"width": 1280, "height": 720})
    page.get_by_role("columnheader", name="Kept").wait_for()
