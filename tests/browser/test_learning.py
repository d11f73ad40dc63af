"""The people here know only what is on the screen."""

import math
import re
import time

from playwright.sync_api import expect

from viewchain.experiments.dataset.learning import read_learning
from viewchain.experiments.dataset.wcs import read_chips


def seen(page, count):
    """The item in view at a step, as a radius and an angle."""
    page.wait_for_function(
        "count => document.querySelector('#count').textContent.startsWith(count)"
        " && document.querySelector('#trial').dataset.phase !== 'blank'",
        arg=count,
    )
    x, y = map(
        float, re.match(r"M0 0L(\S+) (\S+?)A", page.get_attribute("#item path", "d")).groups()
    )
    angle = (math.degrees(math.atan2(y, x)) - 147 + 5) % 360
    return round(math.hypot(x, y) * 9.6) - 1, int(angle // (180 / 7))


def take_part(person, url, name, reload_at=None):
    """Returns what was taught. `name` gives a radius and an angle one of the sorted words."""
    page, taught = person.page, {}
    person.begin(url)
    for number in range(1, 7):
        item = seen(page, f"Example {number} ")
        taught[item] = re.search("“(.*)”", page.inner_text("#prompt"))[1]
        words = sorted(page.locator("#labels button").all_inner_texts())
        page.keyboard.press(next(word for word in words if word != taught[item])[0])
        page.get_by_role("button", name=taught[item]).click()
    for number in range(1, 65):
        if number == reload_at:
            seen(page, f"Picture {number} ")
            page.reload()
            expect(page.locator("#welcome-back")).to_be_visible()
            page.click("#start")
        page.keyboard.press(words[name(*seen(page, f"Picture {number} "))][0].lower())
    expect(page.locator("#done")).to_be_visible()
    return taught, words


def test_a_system_passes_through_two_generations(serve, visitor, trials, run, tmp_path):
    design = {"chains": 1, "generations": 2, "terms": 2, "examples_per_term": 3}
    url = serve(learning=design | {"training_rounds": 1}) + "/learning"
    _, words = take_part(visitor(), url, lambda radius, angle: angle >= 3, reload_at=20)
    taught, _ = take_part(visitor(), url, lambda radius, angle: radius >= 5)
    assert len(taught) == 6 and all(
        word == words[angle >= 3] for (_, angle), word in taught.items()
    )
    assert [trial.status for trial in trials()] == ["accepted", "accepted"]

    run("learn", "analyze", tmp_path, "--out", tmp_path / "out", "--no-report")
    (chain,) = read_learning(tmp_path / "out/data/learning.csv").chains
    first, second = ([chain.words[w] for w in chain.generations[n].system] for n in (1, 2))
    assert first == [words[item // 8 >= 3] for item in range(64)]
    assert second == [words[item % 8 >= 5] for item in range(64)]
    assert set(chain.generations[2].trained) == {8 * angle + radius for radius, angle in taught}


def test_colors_are_the_surveys_and_examples_can_stay_in_view(serve, visitor, shared):
    design = {"domain": "color", "wcs": str(shared / "wcs"), "examples_in_view": True}
    person = visitor().begin(serve(learning=design | {"training_rounds": 0}) + "/learning")
    person.wait("respond")
    page, colors = person.page, read_chips(shared / "wcs").hex
    expect(page.locator("#count")).to_have_text("Picture 1 of 330")
    assert page.get_attribute("#item path", "fill") == colors[person.trial["stimulus"]["order"][0]]
    shown = page.eval_on_selector_all(
        "#examples path", "all => all.map(p => p.getAttribute('fill'))"
    )
    assert sorted(shown) == sorted(colors[item] for item, _ in person.trial["stimulus"]["examples"])


def test_someone_who_closes_the_page_partway_has_their_time_counted(serve, visitor, stored):
    person = visitor().begin(serve(learning={"chains": 1}) + "/learning")
    for number in (1, 2, 3):
        seen(person.page, f"Example {number} ")
        word = re.search("“(.*)”", person.page.inner_text("#prompt"))[1]
        person.page.get_by_role("button", name=word).click()
    person.page.goto("about:blank")
    deadline = time.monotonic() + 10
    while not stored("participants")[0].worked_s and time.monotonic() < deadline:
        time.sleep(0.1)
    assert 0.4 < stored("participants")[0].worked_s < 60
