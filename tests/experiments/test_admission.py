import pytest

from tests.experiments.lab import PROLIFIC, prolific_ids
from viewchain.experiments.refusals import Refused
from viewchain.experiments.session.admission import Device

BROWSER = "0" * 32


def refusal(lab, *arguments, **options):
    before = lab.rows("participants"), lab.rows("people")
    with pytest.raises(Refused) as refused:
        lab.join(*arguments, **options)
    assert (lab.rows("participants"), lab.rows("people")) == before
    return refused.value.reason


@pytest.fixture
def live(make_lab):
    lab = make_lab(objects=["shoe", "van"], memory={"chains": 20}, recruitment=PROLIFIC)
    lab.launch()
    return lab


@pytest.mark.parametrize(
    "change",
    [
        {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"},
        {"PROLIFIC_PID": "a" * 24 + ",99.00"},
        {"SESSION_ID": "abcdef\n123456,99"},
        {"STUDY_ID": ""},
        {"object": "sofa"},
    ],
)
def test_a_malformed_link_is_refused(live, change):
    assert refusal(live, **prolific_ids(1) | change) == "bad_link"


def test_a_live_task_needs_the_recruiters_ids_and_takes_no_bots(live):
    assert refusal(live) == "bad_link"
    assert refusal(live, bot=True, **prolific_ids(1)) == "no_bots"


def test_a_person_resumes_in_another_browser_and_the_first_loses_nothing(live):
    first = live.join(**prolific_ids(1))
    unsent = first.answer(first.trial())["next"]["trial"]
    second = live.join(**prolific_ids(1))
    assert second.reload()["answered"] == 1
    first.answer(unsent)
    assert second.reload()["outcome"] == "completed" and len(live.rows("participants")) == 1


def test_knowing_someones_id_does_not_open_their_session(live):
    owner = live.join(object="shoe", **prolific_ids(1))
    owner.answer(owner.trial())
    assert refusal(live, object="shoe", **prolific_ids(1, submission=99)) == "taken"
    assert owner.assign()["answered"] == 1


def test_a_person_takes_a_task_once_on_each_object(live):
    objects = [live.join(**prolific_ids(1, submission=n)).work().batch.object for n in (1, 2)]
    assert sorted(objects) == ["shoe", "van"] and len(live.rows("people")) == 1
    assert refusal(live, **prolific_ids(1, submission=3)) == "taken"


def test_one_submission_is_one_session(live):
    live.join(object="shoe", **prolific_ids(1)).work()
    assert refusal(live, object="van", **prolific_ids(1)) == "taken"


def test_words_never_come_before_or_during_memory_even_in_a_pilot(make_lab):
    lab = make_lab(recruitment=PROLIFIC)
    lab.join("naming", **prolific_ids(1))
    lab.launch()
    assert refusal(lab, "memory", **prolific_ids(1, submission=11)) == "ineligible"
    rememberer = lab.join("memory", **prolific_ids(2))
    assert refusal(lab, "naming", **prolific_ids(2, submission=22)) == "ineligible"
    rememberer.work()
    assert lab.join("naming", **prolific_ids(2, submission=22)).trial()


def test_on_a_plain_link_the_browser_stands_for_the_person(lab):
    lab.join("naming", browser=BROWSER)
    lab.join("memory", browser=BROWSER)  # A researcher may try both in a pilot.
    lab.launch()
    session = lab.join("naming", browser=BROWSER).session.row.id
    assert lab.join("naming", browser=BROWSER, object="shoe").session.row.id == session
    assert refusal(lab, "memory", browser=BROWSER) == "ineligible"


def test_people_are_admitted_against_the_work_not_yet_promised(make_lab):
    lab = make_lab(memory={"chains": 20, "iterations": 2, "trials_per_participant": 10})
    crowd = [lab.join() for _ in range(4)]
    assert refusal(lab) == "busy"
    lab.router.interrupt(crowd[0].token, crowd[0].trial()["number"], "closed")
    lab.join()
    assert refusal(lab) == "busy"
    lab.now += 301
    assert lab.join().trial()


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_a_shut_door_stops_only_newcomers(lab, run, state):
    inside = lab.join()
    run("door", lab.folder, state, "--task", "memory")
    assert refusal(lab) == state
    assert inside.work().reload()["outcome"] == "completed" and lab.join("naming")
    run("door", lab.folder, "open")
    assert lab.join()


def test_desktop_only(make_lab):
    lab = make_lab(recruitment={"desktop_only": True})
    sizes = dict.fromkeys(["screen_width", "screen_height", "window_width", "window_height"], 900)
    device = Device(**sizes, pixel_ratio=2, mobile=False, user_agent="A browser")
    assert refusal(lab, device=device.model_copy(update={"mobile": True})) == "desktop_only"
    assert lab.join(device=device).session.row.device["screen_width"] == 900


SONA_URL = (
    "https://x.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code="
)
CONNECT = {"participantId": "A" * 32, "assignmentId": "0a-1b-2c", "projectId": "3d-4e-5f"}


@pytest.mark.parametrize(
    ("recruiter", "terms", "link", "code", "url"),
    [
        (
            *("prolific", {"completion_code": "C1AB"}, prolific_ids(1)),
            *("C1AB", "https://app.prolific.com/submissions/complete?cc=C1AB"),
        ),
        ("connect", {"completion_code": "C2AB"}, CONNECT, "C2AB", None),
        ("connect", {"completion_url": "https://x.test/e"}, CONNECT, None, "https://x.test/e"),
        (
            "sona",
            {"completion_url": SONA_URL + "XXXX"},
            {"survey_code": "42"},
            None,
            SONA_URL + "42",
        ),
    ],
)
def test_each_recruiter_gets_its_people_back(make_lab, recruiter, terms, link, code, url):
    lab = make_lab(recruitment={"recruiter": recruiter, "memory": terms}, questions=[])
    trying_it_out = lab.join().work().complete()
    assert trying_it_out["url"] is None and trying_it_out["code"].startswith("V")
    lab.launch("memory")
    person = lab.join(**link)
    with pytest.raises(Refused, match="not finished"):
        person.complete()
    assert person.work().complete() == {"debrief": "", "code": code, "url": url}
