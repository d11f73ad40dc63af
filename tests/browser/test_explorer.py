"""The explorer with several objects, whose layers differ."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.simulations.small_data import of_3d_views
from viewchain.models import ViewModel
from viewchain.simulations.reporting import write_page
from viewchain.simulations.views.evidence import gather_chains
from viewchain.simulations.views.explorer import explorer_object, explorer_values

OPACITY = """() => {
  const veil = document.getElementById("veil");
  const beside = veil.width / 2 + 20;
  return veil.getContext("2d").getImageData(beside, beside, 1, 1).data[3];
}"""


@pytest.fixture
def page(visitor, tmp_path):
    """Each layer is the same everywhere, at so many times the uniform density."""
    model = ViewModel(lattice_points=100, fine_points=400)
    chains = gather_chains(of_3d_views(with_roll=True), "object", model)
    levels = {
        "first": {"Data": 8, "Weak": 2},
        "second": {"Other": 4, "Data": 6},
        "third": {"Only": 1},
    }
    uniform = np.full_like(chains.comparison.memory_kde, 1 / 400)
    objects = [
        explorer_object(name, chains, None, {key: times * uniform for key, times in layers.items()})
        for name, layers in levels.items()
    ]
    path = tmp_path / "report.html"
    write_page("explorer.html", path, **explorer_values(objects))
    path.write_text('<meta charset="utf-8">' + path.read_text("utf-8"), "utf-8")
    page = visitor(offline=True).page
    page.goto(path.as_uri())
    expect(page.locator("#here")).to_contain_text("8.0 times")
    return page


def test_all_layers_share_one_scale(page):
    strong = page.evaluate(OPACITY)
    page.select_option("#layer", "Weak")
    expect(page.locator("#here")).to_contain_text("2.0 times")
    assert page.evaluate(OPACITY) == pytest.approx(strong / 4, abs=2)
    expect(page.locator("#most")).to_contain_text("to 8.0 times")


def test_each_object_offers_its_own_layers(page):
    page.select_option("#object", "second")
    expect(page.locator("#layer option")).to_have_text(["Other", "Data"])
    expect(page.locator("#here")).to_contain_text("6.0 times")  # The chosen layer stays.
    page.select_option("#object", "third")
    expect(page.locator("#layer option")).to_have_text(["Only"])
    expect(page.locator("#here")).to_contain_text("1.0 times")


def test_after_back_the_explorer_shows_what_its_menus_say(page, tmp_path):
    page.select_option("#object", "third")
    expect(page.locator("#here")).to_contain_text("1.0 times")
    (tmp_path / "elsewhere.html").write_text("<p>Elsewhere</p>")
    page.goto((tmp_path / "elsewhere.html").as_uri())
    page.go_back()
    expect(page.locator("#here")).to_contain_text("times uniform")
    density = {"first": "8.0", "third": "1.0"}[page.input_value("#object")]
    expect(page.locator("#here")).to_contain_text(f"{density} times")
    assert page.evaluate(OPACITY) > 0
