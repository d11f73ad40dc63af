"""Double clicks, reloads and second tabs lose nothing, and answer nothing by accident."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_learning import seen

COMMENTS = [{"name": "comments", "text": "Anything to tell us?"}]
TESTING_ONLY = {"chains": 1, "training_rounds": 0, "examples_in_view": True}
# In the page, so that the time between the two does not depend on the test's own speed.
PRESS_TWICE = """async ([first, second]) => {
  document.querySelector(first).click();
  const shown = () => document.querySelector(second.after)?.checkVisibility();
  do await new Promise(requestAnimationFrame); while (second.gone && shown());
  while (!shown()) await new Promise(requestAnimationFrame);
  document.querySelector(second.button).click();
}"""


@pytest.mark.fault("Interviewer 96")
def test_a_double_click_on_agree_does_not_skip_the_instructions(serve, visitor, trials):
    page = visitor().page
    page.goto(serve() + "/memory")
    page.wait_for_selector("#agree")
    page.evaluate(PRESS_TWICE, ["#agree", {"after": "#start", "button": "#start"}])
    expect(page.locator("#start")).to_be_enabled()
    expect(page.locator("#instructions")).to_be_visible()
    assert trials() == []


@pytest.mark.fault("Interviewer 96")
def test_a_double_tap_labels_one_picture(serve, visitor):
    page = visitor().begin(serve(learning=TESTING_ONLY) + "/learning").page
    seen(page, "Picture 1 ")
    second = {"after": "#item svg", "gone": True, "button": "#labels button"}
    page.evaluate(PRESS_TWICE, ["#labels button", second])
    page.wait_for_timeout(1000)
    expect(page.locator("#count")).to_have_text("Picture 2 of 64")


def test_an_older_tab_takes_up_a_newer_tabs_labels(serve, visitor):
    older = visitor().begin(serve(learning=TESTING_ONLY) + "/learning").page
    seen(older, "Picture 1 ")
    newer = older.context.new_page()
    newer.goto(older.url)
    newer.click("#start")
    for number in (1, 2, 3):
        seen(newer, f"Picture {number} ")
        newer.click("#labels button")
    seen(newer, "Picture 4 ")
    older.click("#labels button")
    expect(older.locator("#count")).to_have_text("Picture 4 of 64")


def at_the_questions(serve, visitor):
    url = serve(naming={"trials_per_participant": 1}, questions=COMMENTS)
    person = visitor().begin(f"{url}/naming")
    person.choose("top")
    person.page.get_by_label("Anything to tell us?").fill("First.")
    return person.page


def test_a_comment_outlasts_a_lost_connection_and_a_reload(serve, visitor, stored):
    page = at_the_questions(serve, visitor)
    page.route("**/complete", lambda route: route.abort())
    page.click("#finish")
    expect(page.locator("#offline")).to_be_visible()
    page.goto("about:blank")
    page.unroute("**/complete")
    page.go_back()
    page.click("#finish")
    expect(page.locator("#code")).to_be_visible()
    assert stored("participants")[0].closing == {"comments": "First."}


def test_comments_from_two_tabs_are_both_kept(serve, visitor, stored):
    first = at_the_questions(serve, visitor)
    second = first.context.new_page()
    second.goto(first.url)
    second.get_by_label("Anything to tell us?").fill("Second.")
    for page in (first, second):
        page.click("#finish")
        expect(page.locator("#code")).to_be_visible()
    assert stored("participants")[0].closing == {"comments": "First.\nSecond."}


@pytest.mark.fault("JATOS 208")
def test_a_word_list_needs_no_storage_and_counts_only_words(serve, visitor, trials):
    person = visitor()
    person.page.add_init_script(
        "for (const name of ['localStorage', 'sessionStorage'])"
        "  Object.defineProperty(window, name, { get() { throw new Error('blocked'); } });"
    )
    person.begin(serve(words={"min_words": 2}) + "/words").wait("respond")
    person.page.fill("#list", ".\n..\n-\n?\n...\ntop")
    expect(person.page.locator("#hint")).to_contain_text("You have 1,")
    person.page.fill("#list", "?\ntop\n上")
    person.page.click("#next")
    expect(person.page.locator("#done")).to_be_visible()
    assert trials()[0].response["words"] == ["top", "上"]


def test_a_new_participant_does_not_meet_the_last_ones_words(serve, visitor):
    person = visitor().begin(serve() + "/words")
    person.page.fill("#list", "private")
    person.page.reload()
    person.page.once("dialog", lambda dialog: dialog.accept())
    person.page.click(".again:visible")
    person.page.click("#agree")
    person.page.click("#start")
    expect(person.page.locator("#list")).to_have_value("")


def test_a_near_miss_does_not_read_as_the_margin_nor_promise_pay_for_credit(serve, visitor):
    memory = {"practice_trials": 1, "max_practice_trials": 1, "max_bonus": 0}
    url = serve(objects=["orientation"], memory=memory, recruitment={"memory": {"base_pay": 0}})
    person = visitor().begin(f"{url}/memory")
    person.wait("respond")
    near_miss = [(person.trial["stimulus"]["view"][0] + 15.3) % 180]

    def miss_narrowly(route):
        body = route.request.post_data_json
        route.continue_(post_data=body | {"response": body["response"] | {"view": near_miss}})

    person.page.route("**/answer", miss_narrowly)
    person.page.keyboard.press("ArrowLeft")
    person.page.click("#next")
    expect(person.page.locator("#prompt")).to_have_text("You were 16° away, which is too far.")
    person.page.click("#next")
    expect(person.page.locator("#done-text")).to_contain_text("counts as having taken part")
