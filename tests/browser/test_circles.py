"""The people here know only the pixels on the screen."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from skimage.color import rgb2lab

from tests.conftest import csv_rows

SLOW = {"exposure_ms": 2500}
WHEEL = 0.72  # of the stage's radius


def around(degrees, radius=WHEEL):
    return radius * np.cos(np.radians(degrees)), radius * np.sin(np.radians(degrees))


def hues_at(person, places):
    """The CIELAB hue angle at each place on the stage."""
    picture = Image.open(io.BytesIO(person.page.screenshot())).convert("RGB")
    _, a, b = rgb2lab(np.array([picture.getpixel(person.at(*at)) for at in places]) / 255).T
    return np.degrees(np.arctan2(b, a)) % 360


def direction_on_the_wheel(person, hue):
    directions = np.arange(0, 360, 0.5)
    return directions[apart(hues_at(person, map(around, directions)), hue, 360).argmin()]


def tilt_on_screen(person):
    rows, columns = np.nonzero(person.picture() < 100)
    x, y = np.linalg.eigh(np.cov(columns, -rows))[1][:, -1]
    return np.degrees(np.arctan2(y, x)) % 180


def apart(first, second, period):
    return np.abs((first - second + period / 2) % period - period / 2)


def submit(person):
    person.page.click("#next")
    person.page.wait_for_selector("#trial:is([data-phase=hit], [data-phase=miss])")


def test_a_hue_study_goes_from_init_through_a_browser_and_bots_to_a_report(
    serve, visitor, trials, run, tmp_path
):
    memory = SLOW | {"chains": 40, "iterations": 6, "trials_per_participant": 20}
    url = serve(objects=["hue"], memory=memory, naming={"views": 36, "names_per_view": 4})
    person = visitor()
    person.page.add_init_script(  # so that it is known to need no WebGL
        "const get = HTMLCanvasElement.prototype.getContext;"
        "HTMLCanvasElement.prototype.getContext = function (kind, options) {"
        "  return kind === '2d' ? get.call(this, kind, options) : null; }"
    )
    person.begin(f"{url}/memory").wait("exposure")
    (seen,) = hues_at(person, [(0, 0)])
    person.wait("respond")
    expect(person.page.locator("#next")).to_be_disabled()
    direction = direction_on_the_wheel(person, seen)
    person.drag(around(direction - 40), around(direction))
    assert apart(hues_at(person, [(0, 0)])[0], seen, 360) < 2
    submit(person)
    trial = trials()[0]
    assert apart(seen, trial.stimulus["view"][0], 360) < 1.5 and trial.feedback["error_deg"] < 2.5
    assert apart(direction, seen + trial.stimulus["wheel_deg"], 360) < 2.5

    namer = visitor().begin(f"{url}/naming")
    namer.wait("respond")
    assert apart(hues_at(namer, [(0, 0)])[0], namer.trial["stimulus"]["view"][0], 360) < 1.5
    namer.choose("blue")
    expect(namer.page.locator("#count")).to_contain_text("Trial 2")

    for task in ("memory", "naming"):
        run("bots", url, "--task", task, "--participants", 100)
    run("export", tmp_path, "--out", tmp_path / "data")
    assert len(csv_rows(tmp_path / "data/memory.csv")) == 40 * 7
    run("analyze", tmp_path / "data", "--out", tmp_path / "out", "--bootstrap", 100)
    assert "hue" in json.loads((tmp_path / "out/analysis.json").read_text())["objects"]
    person.page.goto((tmp_path / "out/report.html").as_uri())
    expect(person.page.locator("body")).to_contain_text("simulated", ignore_case=True)


def test_a_line_is_turned_back_by_mouse(serve, visitor, trials):
    person = visitor().begin(serve(objects=["orientation"], memory=SLOW) + "/memory")
    person.wait("exposure")
    seen = tilt_on_screen(person)
    person.wait("respond")
    person.drag(around(seen + 150), around(seen + 180))  # Either end of the line will do.
    assert apart(tilt_on_screen(person), seen, 180) < 1
    submit(person)
    (trial,) = trials()
    assert apart(seen, trial.stimulus["view"][0], 180) < 0.5 and trial.feedback["error_deg"] < 1


@pytest.mark.parametrize(("name", "period"), [("hue", 360), ("orientation", 180)])
def test_touch_and_the_keyboard_set_the_angle(serve, visitor, trials, name, period):
    url = serve(objects=[name], memory={"trials_per_participant": 2})
    phone = visitor(has_touch=True, is_mobile=True, viewport={"width": 390, "height": 700})
    phone.begin(f"{url}/memory").wait("respond")
    phone.page.touchscreen.tap(*phone.at(*around(30)))
    submit(phone)
    phone.page.click("#next")
    phone.wait("respond")
    for key in ["ArrowLeft"] * 5 + ["ArrowRight"] * 2:
        phone.page.keyboard.press(key)
    submit(phone)

    touched, typed = trials()
    assert (touched.response["input"], typed.response["input"]) == ("touch", "keyboard")
    zero = touched.stimulus.get("wheel_deg", 0)
    assert apart(touched.response["view"][0], 30 - zero, period) < 1
    assert apart(typed.response["view"][0], typed.stimulus["probe"][0] + 3, period) < 0.5


def test_in_the_matching_condition_the_color_stays_in_view(serve, visitor):
    memory = {"conditions": {"control": {"matching": True}}}
    person = visitor().begin(serve(objects=["hue"], memory=memory) + "/memory")
    person.wait("respond")
    (beside,) = hues_at(person, [(-2, 0)])
    assert apart(beside, person.trial["stimulus"]["view"][0], 360) < 1.5
