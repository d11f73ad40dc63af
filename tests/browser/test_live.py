"""Visits to a launched study, and its dashboard."""

import re
import zipfile
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.test_tasks import overlap
from tests.experiments.lab import PROLIFIC, prolific_ids

COMMENTS = [{"name": "comments", "text": "Anything to tell us?"}]


def link(url, task, *ids, **more):
    return f"{url}/{task}?{urlencode(prolific_ids(*ids, **more))}"


@pytest.fixture
def live(serve, run, tmp_path):
    def live(recruitment=PROLIFIC, **changes):
        url = serve(recruitment=recruitment, **changes)
        (tmp_path / "consent.md").write_text("The approved text.")
        (tmp_path / "debrief.md").write_text("We study **memory**.")
        run("launch", tmp_path, "--task", "memory", "--task", "naming", "--yes")
        return url

    return live


@pytest.mark.fault("Dallinger 407, psiTurk 51")
def test_a_whole_prolific_visit_with_a_reload_at_every_stage(live, visitor, stored):
    hand = {"name": "hand", "text": "Which hand?", "choices": ["left", "right"]}
    memory = {"practice_trials": 1, "trials_per_participant": 2}
    address = link(live(memory=memory, questions=[hand, *COMMENTS]), "memory", 1)
    person = visitor()
    page = person.page

    page.goto(address)
    expect(page.locator("#consent")).to_contain_text("The approved text.")
    page.reload()
    page.click("#agree")
    page.wait_for_selector("#start")
    page.reload()
    page.click("#start")
    person.reproduce()
    page.wait_for_selector("#message-next")
    page.reload()
    page.click("#start")
    person.reproduce(off_by_deg=9)
    person.wait("exposure")
    page.context.close()

    person = visitor()  # on another computer
    page = person.page
    page.goto(address)
    expect(page.locator("#welcome-back")).to_be_visible()
    page.click("#start")
    expect(page.locator("#count")).to_have_text("Trial 2 of 2")
    person.reproduce(off_by_deg=9)
    page.wait_for_selector("#questions:visible")
    assert "MEMORY1" not in page.content()
    page.reload()
    page.get_by_label("Which hand?").select_option("left")
    page.get_by_label("Anything to tell us?").fill("Fun 👍")
    page.click("#finish")
    for _ in range(2):
        expect(page.locator("#done")).to_contain_text("bonus of $2.80")
        expect(page.locator("#debrief strong")).to_have_text("memory")
        exit_url = "https://app.prolific.com/submissions/complete?cc=MEMORY1"
        expect(page.locator("#exit")).to_have_attribute("href", exit_url)
        expect(page.locator(".again:visible")).to_have_count(0)
        page.reload()

    (session,) = stored("participants")
    assert session.closing == {"hand": "left", "comments": "Fun 👍"}
    assert session.device["window_width"] == 1280 and not session.device["mobile"]
    assert [trial.kind for trial in stored("trials") if trial.response] == [
        "practice",
        "chain",
        "chain",
    ]


@pytest.mark.fault("Dallinger 827")
def test_two_people_at_one_computer_are_two_participants(live, visitor, stored):
    url, person = live(naming={"trials_per_participant": 2}), visitor()
    for number in (1, 2):
        person.begin(link(url, "naming", number)).choose("top")
        expect(person.page.locator("#count")).to_have_text("Trial 2 of 2")
    assert [session.answered for session in stored("participants")] == [1, 1]


@pytest.mark.fault("Dallinger 827")
def test_and_so_they_are_on_a_plain_link(live, visitor, stored):
    person = visitor().begin(live(recruitment={}, naming={"trials_per_participant": 1}) + "/naming")
    person.choose("top")
    person.page.click(".again:visible")  # A dialog is dismissed unless it is handled.
    expect(person.page.locator("#code")).to_be_visible()
    person.page.once("dialog", lambda dialog: dialog.accept())
    person.page.click(".again:visible")
    expect(person.page.locator("#agree")).to_be_visible()
    person.begin(person.page.url).wait("respond")
    assert len(stored("people")) == 2


def test_those_who_cannot_take_part_are_told_why_before_consent(live, visitor, stored):
    url = live(recruitment=PROLIFIC | {"desktop_only": True})
    visitor().begin(link(url, "naming", 1))
    for person, address, told in [
        (visitor(), f"{url}/memory", "link is incomplete"),
        (visitor(), link(url, "memory", 1, submission=9), "cannot take part"),
        (visitor(is_mobile=True, has_touch=True), link(url, "memory", 2), "desktop or laptop"),
    ]:
        person.page.goto(address)
        expect(person.page.locator("#message")).to_contain_text(told)
    assert len(stored("participants")) == 1


@pytest.mark.fault("Dallinger 7326")
def test_translation_is_refused_and_a_forced_one_changes_no_answer(serve, visitor, trials):
    person = visitor().begin(serve(naming={"trials_per_participant": 2}) + "/naming")
    person.wait("respond")
    assert person.page.evaluate("!document.querySelector('#choices label').translate")
    # As a translator does: every text is replaced by other text inside new elements.
    person.page.evaluate(
        """for (const parent of document.querySelectorAll("#trial *")) {
          for (const node of [...parent.childNodes]) {
            if (node.nodeType !== Node.TEXT_NODE || !node.data.trim()) continue;
            const font = document.createElement("font");
            node.replaceWith(Object.assign(font, {textContent: `le ${node.data}`}));
          }
        }"""
    )
    person.choose("le top")
    expect(person.page.locator("#count")).to_have_text("Trial 2 of 2")
    assert trials()[0].response["word"] == "top"


def test_a_study_in_another_language_shows_none_of_ours(serve, visitor):
    def translate(folder):
        keys = re.findall(r"(?m)^(\w+) = ", (folder / "text.toml").read_text("utf-8"))
        lines = [f'{key} = "{"el" if key == "language" else "λέξη"}"' for key in keys]
        (folder / "text.toml").write_text("\n".join(lines), "utf-8")
        (folder / "consent.md").write_text("Συναίνεση", "utf-8")

    person = visitor().begin(serve(edit=translate, title="Μελέτη") + "/memory")
    person.reproduce()
    expect(person.page.locator("#code")).to_be_visible()
    everything = person.page.evaluate("document.title + document.body.textContent")
    assert not re.search("[a-z]", re.sub("</?p>", "", everything))


def test_in_the_matching_control_the_target_stays_in_view(serve, visitor, trials):
    person = visitor().begin(serve(memory={"matching": True}) + "/memory")
    person.wait("respond")
    person.turn_to(person.trial["stimulus"]["view"])
    assert overlap(person.picture("#target"), person.picture()) > 0.95
    person.page.click("#next")
    expect(person.page.locator("#prompt")).to_have_text("You were 0° away.")
    assert trials()[0].response["exposure_ms"] == 0


def test_someone_who_withdraws_in_a_trial_is_told_that_their_answers_are_gone(
    live, visitor, run, tmp_path
):
    person = visitor().begin(link(live(), "naming", 1))
    person.choose("top")
    expect(person.page.locator("#count")).to_contain_text("Trial 2")
    run("withdraw", tmp_path, prolific_ids(1)["PROLIFIC_PID"], "--yes")
    person.choose("top")
    for _ in range(2):
        expect(person.page.locator("#message")).to_contain_text("your answers have been erased")
        person.page.reload()


def test_on_a_plain_link_the_code_of_payment_is_shown_before_any_trial(live, visitor, stored):
    page = visitor().page
    page.goto(live(recruitment={}) + "/memory")
    page.click("#agree")
    expect(page.locator("#payment-note")).to_be_visible()
    expect(page.locator("#payment-note")).to_contain_text(stored("participants")[0].code)


def test_the_dashboard(live, visitor, run, stored, tmp_path):
    url, page = live(questions=COMMENTS), visitor().page
    page.goto(f"{url}/dashboard")
    expect(page.locator("main")).to_contain_text("no password yet")
    password = run("password", tmp_path).split()[-1]
    page.reload()
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.locator("#memory")).to_contain_text("0 of 100 responses")

    page.locator("#memory").get_by_text("Pause").click()
    person, comment = visitor(), "<img src=x onerror=alert(1)> =1+1"
    person.page.clock.install()
    person.page.goto(link(url, "memory", 1))
    expect(person.page.locator("#message")).to_contain_text("paused")
    page.locator("#memory").get_by_role("button", name="Open").click()
    expect(page.locator("#memory .tag").last).to_have_text("open")
    person.page.clock.fast_forward(11_000)
    # The figures go on changing while a button has the focus, and text is selected.
    page.locator("#memory").get_by_text("Pause").focus()
    page.evaluate("getSelection().selectAllChildren(document.querySelector('#memory h2'))")
    selected = page.evaluate("String(getSelection())")
    person.page.click("#agree")
    person.page.click("#start")
    person.reproduce()
    person.page.get_by_label("Anything to tell us?").fill(comment)
    person.page.click("#finish")
    expect(page.locator("#memory")).to_contain_text("1 of 100 responses", timeout=15_000)
    expect(page.locator("#memory img")).to_be_visible()
    expect(page.locator("#memory").get_by_text("Pause")).to_be_focused()
    assert page.evaluate("String(getSelection())") == selected != ""

    page.get_by_text("Participants").click()
    expect(page.locator(".comment bdi")).to_have_text(comment)
    page.get_by_label("Find").fill(prolific_ids(1)["PROLIFIC_PID"])
    page.keyboard.press("Enter")
    page.wait_for_url("**/people?*")
    page.click("td a")
    page.get_by_label("Reason").fill("a test")
    page.get_by_role("button", name="Exclude").click()
    expect(page.locator("main")).to_contain_text("100.0% of the 1 so far")
    page.get_by_text("Cut and regrow").click()
    assert [chain.depth for chain in stored("chains") if chain.depth] == [1]
    page.get_by_label("Yes, cut 1 for good").check()
    page.get_by_text("Cut and regrow").click()
    page.get_by_text("Progress").click()
    expect(page.locator("#memory")).to_contain_text("0 of 100 responses")
    assert stored("people")[0].excluded_reason == "a test"

    with page.expect_download() as download:
        page.get_by_text("Export live data").click()
    assert b"a test" in zipfile.ZipFile(download.value.path()).read("live/participants.csv")
    page.get_by_text("Log out").click()
    page.goto(f"{url}/dashboard/people")
    expect(page.get_by_label("Password")).to_be_visible()
