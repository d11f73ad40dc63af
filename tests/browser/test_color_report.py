import io

from PIL import Image
from playwright.sync_api import expect

from experiments.dataset.wcs import Survey, read_wcs
from simulations.color import ColorOptions, evaluate_color, write_color
from simulations.efficiency import EvaluationOptions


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
    assert page.locator("#cursor").bounding_box()["x"] > start + 500
