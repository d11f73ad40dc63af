"""The task in examples/, which `make test` installs as a lab would."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.conftest import csv_rows, lacking
from viewchain.experiments.tasks.registry import installed_tasks

EXAMPLE = Path(__file__).parents[2] / "examples" / "dot-task"


@pytest.fixture
def installed():
    if "dot" not in installed_tasks():
        lacking("the example task: pip install ./examples/dot-task")


def test_it_is_short():
    code = [*EXAMPLE.glob("dot_task/**/*.py"), *EXAMPLE.glob("dot_task/**/*.js")]
    assert 0 < sum(len(path.read_text("utf-8").splitlines()) for path in code) < 150


def middle_of(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_browser_takes_it_and_bots_fill_and_export_it(installed, serve, visitor, run, tmp_path):
    conditions = {"round": {}, "square": {"shape": "square"}}
    dot = {"chains": 6, "iterations": 3, "trials_per_participant": 2, "conditions": conditions}
    url = serve(objects=[], tasks=["dot"], dot=dot | {"exposure_ms": 2000, "blank_ms": 100})
    assert "[recruitment.dot]\nbase_pay = 0.80" in (tmp_path / "study.toml").read_text("utf-8")

    person = visitor().begin(f"{url}/dot")
    page = person.page
    for slip, told in [(0, "That was close."), (120, "That was too far.")]:
        person.wait("exposure")
        (x, y), (middle, _) = middle_of(page, "#dot"), middle_of(page, "#shape")
        person.wait("respond")
        page.mouse.click(x + (slip if x < middle else -slip), y)
        page.click("#next")
        expect(page.locator("#prompt")).to_have_text(told)
        page.click("#next")
    expect(page.locator("#code")).to_be_visible()
    run("export", tmp_path, "--out", tmp_path / "people")
    close, far = csv_rows(tmp_path / "people/trials.csv")
    assert float(close["error"]) < 0.02 and far["status"] == "rejected"

    assert "The task is full" in run("bots", url, "--task", "dot", "--participants", 100)
    run("export", tmp_path, "--out", tmp_path / "bots", "--cohort", "simulated")
    nodes = csv_rows(tmp_path / "bots/dot.csv")
    assert len(nodes) == 2 * 6 * 4 and {row["condition"] for row in nodes} == set(conditions)
    assert "`stimulus_x`" in (tmp_path / "bots/codebook.md").read_text("utf-8")

    password = run("password", tmp_path).split()[-1]
    page.goto(f"{url}/dashboard")
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.locator("#dot img").last).to_have_js_property("naturalWidth", 400)
