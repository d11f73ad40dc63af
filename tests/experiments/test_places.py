"""Who holds a place under the cap, and when someone has left for good."""

import time

import pytest

from tests.experiments.lab import lose_database
from tests.experiments.test_admission import refusal
from viewchain.experiments.recruitment import uptime
from viewchain.experiments.refusals import Refused


@pytest.fixture
def capped(make_lab):
    lab = make_lab(memory={"chains": 50}, recruitment={"memory": {"max_participants": 2}})
    (lab.plan,) = lab.launch("memory")
    return lab


def test_those_who_only_consent_do_not_fill_the_study(capped):
    for _ in range(5):
        capped.join(), capped.join().trial()
        assert refusal(capped) == "busy"
        capped.now += 301
    capped.join().work(), capped.join().work()
    assert refusal(capped) == "full"


def test_a_dropout_who_has_earned_something_keeps_a_place_and_can_come_back(capped):
    dropouts = [capped.join(), capped.join()]
    for person in dropouts:
        person.answer(person.trial())
    capped.now += 10_000
    assert refusal(capped) == "full"
    assert dropouts[0].work().complete({})["code"]


def test_someone_whose_place_was_taken_waits_for_one_and_the_most_it_can_cost_holds(capped):
    slow = [capped.join(), capped.join()]
    given = [person.trial() for person in slow]
    capped.now += 301
    newcomer, idler = capped.join().work(), capped.join()
    with pytest.raises(Refused, match="busy"):
        slow[0].answer(given[0])
    capped.now += 301
    slow[0].answer(given[0]), slow[0].work()
    for late in (slow[1].assign, lambda: slow[1].answer(given[1]), idler.reload):
        with pytest.raises(Refused, match="full"):
            late()
    costs = [person.session.cost for person in (*slow, newcomer, idler)]
    assert sum(map(bool, costs)) == 2 and sum(costs) <= capped.plan.most


def test_the_most_allows_for_someone_who_consented_at_a_higher_pay(capped):
    capped.join()
    capped.now += 301
    capped.edit("base_pay = 6.00", "base_pay = 5.00")
    assert str(capped.launch("memory")[0].most) == "18.00"  # 6.00 and 5.00, each with 3.50


def test_someone_paid_and_then_lost_in_a_restore_still_holds_a_place(
    capped, run, empty_database, tmp_path
):
    run("backup", capped.folder, "--out", tmp_path / "b.db")
    capped.join().work()
    run("payments", capped.folder, "--write")
    lose_database(capped, empty_database)
    run("restore", capped.folder, tmp_path / "b.db")
    run("door", capped.folder, "open")
    capped.restart()
    capped.join().work()
    assert refusal(capped) == "full"


@pytest.fixture
def midway(capped):
    person = capped.join()
    person.trial_in_hand = person.answer(person.trial())["next"]["trial"]
    return person


def owed(lab):
    return sum(account.owed for account in lab.ledger().accounts())


def test_someone_on_welcome_back_can_finish_after_the_task_is_closed_and_paid(capped, midway, run):
    capped.router.interrupt(midway.token, midway.trial_in_hand["number"], "closed")
    capped.serve_for(1000)
    midway.reload()
    capped.serve_for(1000)
    run("door", capped.folder, "closed")
    assert not owed(capped)
    assert midway.work().complete({})["code"]


def test_someone_who_closed_their_page_has_left_once_the_task_is_closed(capped, midway, run):
    capped.router.interrupt(midway.token, midway.trial_in_hand["number"], "closed")
    assert not owed(capped)
    run("door", capped.folder, "closed")
    assert owed(capped)


def test_an_old_pages_farewell_does_not_speak_for_the_new_one(capped, midway, run):
    midway.reload()
    capped.router.interrupt(midway.token, midway.trial_in_hand["number"], "closed")
    run("door", capped.folder, "closed")
    assert not owed(capped)


def test_the_hour_of_silence_counts_only_while_the_server_is_up(capped, midway):
    capped.serve_for(2000)
    capped.now -= 1500
    capped.serve_for(1500)  # a second server, at the same time
    capped.now += 7200
    capped.serve_for(1590)
    assert not owed(capped)
    capped.serve_for(20)
    assert owed(capped)


def test_after_a_day_they_have_left_in_any_case(capped, midway):
    capped.now += 23 * 3600
    assert not owed(capped)
    capped.now += 3601
    assert owed(capped)


def test_a_server_notes_its_uptime_and_the_gaps_in_it(lab, monkeypatch):
    monkeypatch.setattr(uptime, "_BEAT_S", 0.02)
    monkeypatch.setattr(uptime, "_LONGEST_GAP_S", 1)
    with uptime.noting_uptime(lab.database):
        time.sleep(0.2)
        with lab.database.write():
            outage_began = time.time()
            time.sleep(1.2)
        time.sleep(0.2)
    first, *_, last = sorted(lab.rows("uptimes"), key=lambda stretch: stretch.since)
    assert first.since < first.until <= outage_began < last.since - 1
    with lab.database.read() as connection:
        assert not uptime.is_served(connection, time.time())
