import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from tests.browser.conftest import FLAGS, chromium
from viewchain.models import angle_between


def overlap(first, second):
    """The intersection over union of two pictures' silhouettes."""
    return ((first < 240) & (second < 240)).sum() / ((first < 240) | (second < 240)).sum()


def test_one_persons_response_is_the_next_persons_stimulus(serve, visitor, trials):
    url = serve(memory={"chains": 1, "exposure_ms": 1500}) + "/memory"
    first = visitor().begin(url)
    first.wait("respond")
    seed = Rotation.from_quat(first.trial["stimulus"]["view"])
    aim = (Rotation.from_euler("z", 30, degrees=True) * seed).as_quat()
    first.turn_to(aim)
    response = first.picture()
    first.page.click("#next")
    expect(first.page.locator("#prompt")).to_have_text("You were 30° away.")
    first.page.click("#next")
    expect(first.page.locator("#done")).to_contain_text("You earned a bonus of $1.1")

    second = visitor().begin(url)
    second.wait("exposure")
    assert overlap(second.picture(), response) > 0.999
    one, two = trials()
    assert angle_between(one.response["view"], aim) < 0.5 and one.response["input"] == "mouse"
    assert (two.iteration, two.stimulus["view"]) == (2, one.response["view"])


@pytest.mark.fault("jsPsych 238")
def test_a_whole_memory_visit_with_practice_and_real_durations(serve, visitor, trials):
    url = serve(memory={"practice_trials": 1, "trials_per_participant": 2})
    person = visitor().begin(f"{url}/memory")
    expect(person.page.locator("#count")).to_have_text("Practice 1 of 1")
    person.reproduce()
    person.page.click("#message-next")
    person.reproduce(off_by_deg=90)
    assert "too far" in person.feedback
    expect(person.page.locator("#count")).to_have_text("Trial 2 of 2")
    person.reproduce(off_by_deg=9)
    expect(person.page.locator("#done")).to_contain_text("bonus of $1.40")
    code = person.page.inner_text("#code")
    person.page.reload()
    expect(person.page.locator("#code")).to_have_text(code)

    assert [trial.status for trial in trials()] == ["accepted", "rejected", "accepted"]
    for trial in trials():
        assert 385 < trial.response["exposure_ms"] < 900 and 185 < trial.response["blank_ms"] < 700
        assert 2 <= trial.response["exposure_frames"] <= 26


@pytest.mark.fault("jspsych-psychophysics 57")
def test_next_needs_a_movement_and_the_object_keeps_its_place(serve, visitor):
    person = visitor().begin(serve(memory={"exposure_ms": 800, "blank_ms": 1200}) + "/memory")
    boxes = []
    for phase in ("exposure", "blank", "respond"):
        person.wait(phase)
        boxes.append(person.page.locator("#canvas").bounding_box())
        assert phase != "blank" or person.picture().min() == 255
    assert boxes[0] == boxes[1] == boxes[2]
    person.page.click("#stage")
    person.page.keyboard.press("Enter")
    expect(person.page.locator("#next")).to_be_disabled()
    person.drag((0, 0), (0.05, 0))
    expect(person.page.locator("#next")).to_be_enabled()


def turn_made(trial):
    turn = (
        Rotation.from_quat(trial.response["view"])
        * Rotation.from_quat(trial.stimulus["probe"]).inv()
    )
    return turn.as_rotvec(degrees=True)


def test_the_keyboard_turns_on_all_three_axes(serve, visitor, trials):
    person = visitor().begin(serve(memory={"trials_per_participant": 4}) + "/memory")
    for key, held_ms in [("ArrowDown", 0), ("ArrowRight", 0), ("q", 0), ("e", 700)]:
        person.wait("respond")
        person.page.keyboard.press(key, delay=held_ms)
        for _ in ("answer", "feedback"):
            expect(person.page.locator("#next")).to_be_enabled()
            person.page.keyboard.press("Enter")
    turns = np.array([turn_made(trial) for trial in trials()])
    assert turns[:3] == pytest.approx(2 * np.eye(3), abs=0.5)
    assert turns[3, 2] < -8 and {trial.response["input"] for trial in trials()} == {"keyboard"}


def test_one_finger_turns_and_two_fingers_spin(serve, visitor, trials):
    person = visitor(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    person.begin(serve(memory={"trials_per_participant": 2}) + "/memory")
    devtools = person.page.context.new_cdp_session(person.page)
    twist = [0.4 * np.array([np.cos(a), np.sin(a)]) for a in np.radians([0, 20, 40, 60])]
    for gesture in ([[(0, 0)], [(0.25, 0)], [(0.5, 0)]], [[place, -place] for place in twist]):
        person.wait("respond")
        for step, fingers in enumerate([*gesture, []]):
            kind = "touchEnd" if not fingers else "touchMove" if step else "touchStart"
            points = [dict(zip("xy", person.at(*finger), strict=True)) for finger in fingers]
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        person.page.tap("#next")
        person.page.wait_for_selector("#next:text('Continue')")
        person.page.tap("#next")
    turns = np.array([turn_made(trial) for trial in trials()])
    assert turns == pytest.approx(np.array([[0, np.degrees(0.95), 0], [0, 0, 60]]), abs=1.5)
    assert {trial.response["input"] for trial in trials()} == {"touch"}


@pytest.mark.parametrize("reason", ["hidden", "reload", "display"])
def test_an_interrupted_trial_is_never_shown_again_or_passed_on(serve, visitor, trials, reason):
    person = visitor().begin(serve(memory={"chains": 1, "exposure_ms": 1000}) + "/memory")
    person.wait("exposure")
    if reason == "hidden":
        person.hide_the_tab()
    elif reason == "display":
        person.page.evaluate(
            'canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext()'
        )
    if reason == "reload":
        person.page.reload()
    else:
        person.page.click("#message-next")
    if reason != "hidden":
        person.page.click("#start")
    person.reproduce()
    expect(person.page.locator("#code")).to_be_visible()
    first, second = trials()
    assert (first.status, first.response, second.kind) == ("interrupted", None, "filler")
    # A page that reloads is also hidden and closed, and any of these may be heard of first.
    assert first.failed_reason in (
        {"reload", "closed", "hidden"} if reason == "reload" else {reason}
    )


def test_closing_the_page_frees_the_chain_at_once(serve, visitor, trials):
    person = visitor().begin(serve() + "/memory")
    person.wait("respond")
    person.page.goto("about:blank")
    for _ in range(50):
        if trials()[0].status != "live":
            break
        person.page.wait_for_timeout(100)
    assert (trials()[0].status, trials()[0].failed_reason) == ("interrupted", "closed")


@pytest.mark.parametrize("reloads", [False, True])
@pytest.mark.fault("jsPsych 2050")
def test_an_answer_outlasts_a_lost_connection(serve, visitor, trials, reloads):
    person = visitor().begin(serve(naming={"trials_per_participant": 1}) + "/naming")
    person.page.route("**/answer", lambda route: route.abort())
    person.choose("top")
    expect(person.page.locator("#offline")).to_be_visible()
    expect(person.page.locator("#code")).to_be_hidden()
    if reloads:
        person.page.reload()
    person.page.unroute("**/answer")
    expect(person.page.locator("#code")).to_be_visible(timeout=15_000)
    assert [(trial.status, trial.response["word"]) for trial in trials()] == [("accepted", "top")]


@pytest.mark.fault("JATOS 233")
def test_a_second_tab_takes_over_and_one_response_is_stored(serve, visitor, trials):
    url = serve(naming={"trials_per_participant": 3}) + "/naming"
    person = visitor().begin(url)
    person.wait("respond")
    other_tab = person.page.context.new_page()
    other_tab.goto(url)
    other_tab.wait_for_selector("#start")
    person.choose("top")
    expect(person.page.locator("#message")).to_contain_text("another tab")
    assert [trial.status for trial in trials()] == ["late"]


def test_a_whole_naming_visit(serve, visitor, trials):
    words = ["front", "<b>back</b>", "über", "upside down"]
    url = serve(naming={"trials_per_participant": 3, "practice_trials": 1, "words": words})
    person, requested = visitor(), []
    person.page.on("request", lambda request: requested.append(request.url))
    person.begin(f"{url}/naming").choose("front")
    order = person.page.locator("#choices label").all_inner_texts()
    person.page.click("#message-next")
    for number, word in enumerate(words[1:], 1):
        expect(person.page.locator("#count")).to_have_text(f"Trial {number} of 3")
        person.wait("respond")
        expect(person.page.locator("#next")).to_be_disabled()
        assert person.page.locator("#choices label").all_inner_texts() == order
        person.choose(word)
    expect(person.page.locator("#code")).to_be_visible()
    assert [trial.response["word"] for trial in trials()] == words
    assert all(address.startswith(url) for address in requested)


@pytest.mark.parametrize(("width", "height"), [(667, 320), (375, 600), (1280, 600)])
def test_both_tasks_fit_small_screens(serve, visitor, width, height):
    url, person = serve(), visitor(viewport={"width": width, "height": height})
    for task in ("memory", "naming"):
        person.begin(f"{url}/{task}").wait("respond")
        for part in person.page.locator("#stage, #next, #choices label").all():
            expect(part).to_be_in_viewport(ratio=0.99)


def test_declining_consent_records_nothing(serve, visitor, stored):
    page = visitor().page
    page.goto(serve() + "/memory")
    page.click("#decline")
    expect(page.locator("#message")).to_contain_text("Nothing was recorded")
    assert stored("participants") == stored("people") == []


@pytest.mark.fault("Dallinger 429")
def test_a_late_arrival_is_told_before_consent(serve, visitor):
    url = serve(naming={"views": 1, "names_per_view": 1, "trials_per_participant": 1}) + "/naming"
    first, late = visitor().begin(url), visitor().page
    first.choose("top")
    expect(first.page.locator("#code")).to_be_visible()
    late.goto(url)
    expect(late.locator("#message")).to_contain_text("all the participants it needs")


def test_a_browser_without_webgl_is_told_before_consent(serve, browser):
    flags = [*FLAGS, "--disable-3d-apis"]
    plain = browser.browser_type.launch(executable_path=chromium(), args=flags)
    page = plain.new_page()
    page.goto(serve() + "/memory")
    expect(page.locator("#message")).to_contain_text("WebGL")
    expect(page.locator("#consent")).to_be_hidden()
    plain.close()


@pytest.mark.fault("jsPsych 238")
def test_an_exposure_that_a_frozen_page_stretched_is_not_passed_on(serve, visitor, trials, stored):
    person = visitor().begin(serve(memory={"exposure_ms": 1500}) + "/memory")
    person.wait("exposure")
    person.page.evaluate("for (const end = Date.now() + 3000; Date.now() < end; );")
    person.reproduce()
    (trial,) = trials()
    assert (trial.status, trial.failed_reason) == ("invalid", "stretched") and trial.bonus > 0
    assert trial.response["exposure_ms"] >= 3000
    assert not any(chain.depth for chain in stored("chains"))


def test_hiding_the_tab_again_and_again_brings_a_warning_and_then_the_end(serve, visitor):
    person = visitor().begin(serve(memory={"max_interruptions": 2}) + "/memory")
    person.wait("respond")
    person.hide_the_tab()
    expect(person.page.locator("#message")).to_contain_text("after 1 more of these")
    person.page.click("#message-next")
    person.wait("respond")
    person.hide_the_tab()
    expect(person.page.locator("#done")).to_contain_text("too many trials were interrupted")
    expect(person.page.locator(".again:visible")).to_have_count(0)
    expect(person.page.locator("#code")).to_be_hidden()


def test_the_rules_are_stated_and_a_warning_comes_before_the_end(serve, visitor):
    rules = {"practice_trials": 1, "max_practice_trials": 2, "max_misses_in_a_row": 2}
    url = serve(memory=rules | {"margin_deg": 40, "trials_per_participant": 5})
    person = visitor(viewport={"width": 375, "height": 600})
    page = person.page
    page.goto(f"{url}/memory")
    page.click("#agree")
    for rule in ("than 40° away", "until 1 of", "than 2 tries", "2 answers in a row", "this tab"):
        expect(page.locator("#instructions-text ul")).to_contain_text(rule)
    page.click("#start")

    person.reproduce(off_by_deg=90)
    expect(page.locator("#message-warning")).to_contain_text("passed soon")
    page.click("#message-next")
    expect(page.locator("#count")).to_have_text("Practice: 0 of 1 close enough")
    expect(page.locator("#bonus")).to_be_in_viewport(ratio=1)
    person.reproduce()
    page.click("#message-next")
    person.reproduce(off_by_deg=90)
    expect(page.locator("#message-warning")).to_contain_text("too far. Tries left: 1")
    page.click("#message-next")
    person.reproduce(off_by_deg=90)
    expect(page.locator("#done")).to_contain_text("your session ends here")
