import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks import planted
from viewchain.experiments.dataset import DataSet
from viewchain.experiments.design.creation import BUILT_IN
from viewchain.models import ViewModel
from viewchain.simulations.views import (
    AnalysisOptions,
    analyze_views,
    fit_views,
    write_analysis,
    write_results,
)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A van whose chains go to its left, and an object with no mesh whose chains go to its top."""
    folder, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    (folder / "objects").mkdir()
    shutil.copy(BUILT_IN / "van.ply", folder / "objects" / "a van.ply")
    memory = {
        name: planted.chains(planted.toward_positions(planted.AXES[[face]], 0.2), rng, 100, length)
        for name, face, length in (("a van", 2, 12), ("other", 4, 8))
    }
    return DataSet(folder, memory, {"a van": planted.names(planted.AXES, rng)}, {}, {})


def open_offline(visitor, path):
    reader = visitor(offline=True)
    requests = []
    reader.page.on("request", lambda request: requests.append(request.url))
    reader.page.goto(path.as_uri())
    expect(reader.page.locator("#when")).to_have_text("Iteration 12 (n = 100)")
    assert {url.split(":")[0] for url in requests[1:]} <= {"data", "blob"}
    reader.page.locator("#globe").scroll_into_view_if_needed()
    return reader


def here(page):
    """Azimuth, elevation and density, as the page gives them."""
    return [float(each) for each in re.findall(r"-?[\d.]+", page.inner_text("#here"))]


def test_the_reader_turns_the_sphere_and_slides_through_iterations(data, visitor, tmp_path):
    data = DataSet(data.folder, data.memory, {}, {}, {})
    write_analysis(analyze_views(data, AnalysisOptions(bootstrap=100, modes=2)), tmp_path)
    reader = open_offline(visitor, tmp_path / "report.html")
    page = reader.page
    page.get_by_role("button", name="front").click()
    assert here(page)[:2] == [0, 0] and here(page)[2] < 1
    from_the_front = reader.picture("#inside") < 200

    box = page.locator("#globe").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - np.pi / 2 / 1.9 * box["width"] / 2, y)
    page.mouse.up()
    expect(page.locator("#here")).to_contain_text("Azimuth 90°, elevation 0°")
    assert here(page)[2] > 8

    page.locator("#iteration").press("Home")
    expect(page.locator("#when")).to_have_text("Seeds (n = 100)")
    assert here(page)[2] < 4
    from_the_side = reader.picture("#inside") < 200
    assert from_the_side.sum() > 1.3 * from_the_front.sum() > 2000
    page.locator("#iteration").press("ArrowRight")
    expect(page.locator("#when")).to_contain_text("Iteration 1 ")
    assert here(page)[0] == 90

    page.locator("#iteration").press("End")
    page.select_option("#object", "other")
    expect(page.locator("#when")).to_contain_text("Iteration 8 ")
    page.get_by_role("button", name="top").click()
    assert here(page)[2] > 5 and np.median(reader.picture("#veil")) > 200
    page.click("summary")
    expect(page.get_by_alt_text("Responses").first).to_be_visible()


def test_a_fit_shows_the_model_too(data, visitor, tmp_path):
    model = ViewModel((3,), (0.005,), (0.4,), lattice_points=100, fine_points=400)
    write_results(fit_views(data, model, permutations=0, bootstrap=0), tmp_path)
    page = open_offline(visitor, tmp_path / "report.html").page
    page.get_by_role("button", name="right").click()
    assert here(page)[2] < 0.2
    page.select_option("#layer", "Model")
    assert here(page)[2] > 1
