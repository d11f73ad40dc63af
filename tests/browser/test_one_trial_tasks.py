from playwright.sync_api import expect

from viewchain.models import angle_between, views_at


def test_a_canonical_view_is_where_the_person_turned_it(serve, visitor, trials):
    person = visitor().begin(serve() + "/canonical")
    person.wait("respond")
    expect(person.page.locator("#next")).to_be_disabled()
    person.turn_to(views_at(40, 20))
    person.page.click("#next")
    expect(person.page.locator("#done")).to_be_visible()
    (trial,) = trials()
    assert (
        trial.status == "accepted" and angle_between(trial.response["view"], views_at(40, 20)) < 0.5
    )


def test_a_word_list_needs_no_webgl_and_outlasts_a_hidden_tab(serve, visitor, trials):
    person = visitor()
    page = person.page
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    person.begin(serve(words={"min_words": 3}) + "/words").wait("respond")
    page.keyboard.type("top\nTOP\n <b>side</b> view \n")
    expect(page.locator("#hint")).to_contain_text("You have 2")
    expect(page.locator("#next")).to_be_disabled()
    page.evaluate(
        """Object.defineProperty(document, "hidden", { value: true });
        document.dispatchEvent(new Event("visibilitychange"))"""
    )
    page.reload()
    page.click("#start")
    page.locator("#list").press("Control+End")
    page.keyboard.insert_text("schräg, 1,5 turns," + "x" * 61)
    expect(page.locator("#hint")).to_contain_text("up to 60 letters")
    page.keyboard.press("Backspace")
    page.click("#next")
    expect(page.locator("#done")).to_be_visible()
    (trial,) = trials()
    assert trial.status == "accepted"
    assert trial.response["words"] == [
        "top",
        "TOP",
        "<b>side</b> view",
        "schräg",
        "1,5 turns",
        "x" * 60,
    ]
