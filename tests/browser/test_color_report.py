import io
import json
import re
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.phone import assert_readable_on_a_phone
from tests.browser.reading import assert_explained_before_use, finding
from tests.simulations.legible import checking_text_sizes
from viewchain.experiments.dataset.wcs import Survey, read_wcs
from viewchain.simulations.color import ColorOptions, evaluate_color, write_color
from viewchain.simulations.efficiency import EvaluationOptions


def test_the_reader_slides_through_beta_and_picks_a_language(shared, visitor, tmp_path):
    survey, odd = read_wcs(shared / "wcs"), "</script><b>$x^$"
    rows = [
        f"{odd},{n + 1},{'<i>light' if lab[0] > 50 else 'dark'}"
        for n, lab in enumerate(survey.chips.lab)
    ]
    (tmp_path / "n.csv").write_text("\n".join(["language,chip,word", *rows]))
    few, rules = Survey(survey.chips, survey.languages[:3], {}), EvaluationOptions(1, 100, 5, 10)
    write_color(
        evaluate_color(few, ColorOptions(gaussians=1), rules, [tmp_path / "n.csv"]), tmp_path / "o"
    )
    page = visitor(offline=True).page
    page.goto((tmp_path / "o" / "report.html").as_uri())

    expect(page.locator("#language option:checked")).to_have_text(f"{odd} (added)")
    assert sorted(page.locator("#key span").all_inner_texts()) == ["<i>light", "dark"]
    modes = Image.open(io.BytesIO(page.locator("#systems img").first.screenshot())).convert("L")
    top, bottom = (modes.getpixel((modes.width // 2, modes.height * row // 10)) for row in (2, 8))
    assert top > 150 > 100 > bottom > 10
    page.select_option("#language", "Abidji")
    expect(page.locator("#key")).to_contain_text("LB")
    expect(page.locator("#systems figure")).to_have_count(3)

    page.locator("#beta").press("Home")
    expect(page.locator("#solution")).to_contain_text("β = 1.0000; complexity 0.00")
    start = page.locator("#cursor").bounding_box()["x"]
    page.locator("#beta").press("End")
    assert page.locator("#solution svg path").count() > 100
    width = page.locator("#diagram").bounding_box()["width"]
    assert page.locator("#cursor").bounding_box()["x"] > start + 0.55 * width


@pytest.fixture(scope="module")
def report(shared, tmp_path_factory):
    """The report on four languages, which are given out of order."""
    survey, folder = read_wcs(shared / "wcs"), tmp_path_factory.mktemp("color")
    names = ("Zapotec", "Émeri", "abidji", "Fula")
    languages = [
        replace(each, name=name) for each, name in zip(survey.languages[:4], names, strict=True)
    ]
    found = evaluate_color(
        Survey(survey.chips, languages, {}),
        ColorOptions(gaussians=1),
        EvaluationOptions(folds=1, betas=200, restarts=5, major_items=10),
    )
    with checking_text_sizes() as workers:
        write_color(found, folder, workers=workers)
    return folder / "report.html"


@pytest.fixture
def page(report, visitor):
    page = visitor(offline=True).page
    page.goto(report.as_uri())
    return page


def test_after_back_the_maps_are_those_that_the_controls_name(page, tmp_path):
    def shown():
        return page.inner_html("#key"), page.inner_html("#systems"), page.inner_html("#solution")

    def assert_in_step():
        before = shown()
        page.dispatch_event("#language", "change")
        page.dispatch_event("#beta", "input")
        assert shown() == before

    page.select_option("#language", "Fula")
    page.locator("#beta").press("Home")
    (tmp_path / "other.html").write_text("<p>Another page")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    page.wait_for_timeout(200)  # Controls are restored after the page has loaded.
    assert_in_step()

    # A page that comes back from the browser's cache, with controls that were set in silence.
    page.evaluate("""() => {
        document.getElementById("language").value = "Émeri";
        document.getElementById("beta").value = 3;
        dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
    }""")
    assert_in_step()


def test_languages_are_in_alphabetical_order(page):
    expected = ["abidji", "Émeri", "Fula", "Zapotec"]
    assert page.locator("#language option").all_text_contents() == expected
    table = page.locator("details", has_text="Every language's scores")
    assert table.locator("td:first-child").all_text_contents() == expected


def test_every_step_of_the_slider_changes_the_system(page):
    slider, seen = page.locator("#beta"), []
    slider.press("Home")
    for _ in range(int(slider.get_attribute("max")) + 1):
        seen.append(re.search(r"complexity (\S+)", page.inner_text("#solution figcaption"))[1])
        page.keyboard.press("ArrowRight")
    assert len(set(seen)) == len(seen) > 40


def test_panels_have_titles_and_symbols_and_codes_are_explained(page):
    titles = page.locator("#systems figure").first.locator("div").all_inner_texts()
    assert [title.split()[0] for title in titles] == ["Mode", "Contours", "Probabilities"]
    assert_explained_before_use(page, ["IB", "β", "ε", "NID", "gNID", "IB-C", "RKK+"])
    expect(page.get_by_text("the survey's abbreviations")).to_be_visible()


def test_it_opens_with_its_finding_and_fits_a_phone(page, report):
    loss = json.loads(report.with_name("summary.json").read_text())["li"]["ib"]["epsilon"]
    said = finding(page)
    assert f"fall {loss:.2f} bits short" in said and "95% interval" in said
    assert "in 4 of 4 cases" in said
    assert_readable_on_a_phone(page, may_scroll=0)
