import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal

import pytest
from flask import abort
from sqlalchemy import event

from tests.conftest import sqlite_only
from tests.experiments.lab import PROLIFIC, lose_database, prolific_ids
from tests.experiments.payments.mock_prolific import MockProlific
from tests.experiments.test_admission import refusal
from viewchain.experiments.people import prolific, prolific_api
from viewchain.experiments.people.ledger import Ledger
from viewchain.experiments.people.prolific_api import ProlificApi
from viewchain.experiments.running.restore import restore
from viewchain.models import InputError

STUDY = prolific_ids(1)["STUDY_ID"]
# One got 0° and 9° (1.75 + 1.40). One got 18° twice. One did half, at 27° (0.70 + half of 6.00).
OWED = {prolific_ids(n)["SESSION_ID"]: [cents] for n, cents in [(1, 315), (2, 210), (3, 370)]}
CALLS = 9  # in a run of `pay`: list, three details, study, set up, study, rename, pay


@pytest.fixture
def mock(monkeypatch):
    with MockProlific().serving(monkeypatch) as mock:
        yield mock


@pytest.fixture
def lab(make_lab, mock, run):
    """Two people who finished and one who dropped out, two days ago."""
    lab = make_lab(memory={"chains": 300, "iterations": 5}, recruitment=PROLIFIC)
    lab.now -= 2 * 86400
    lab.launch("memory")
    run("prolific", lab.folder, "draft", "--task", "memory", "--url", "https://lab.test")
    for number, errors in enumerate([(0, 9), (18, 18), (27,)], 1):
        take_part(lab, mock, number, errors)
    mock.calls.clear()
    return lab


def take_part(lab, mock, number, errors, listed=True, **link):
    person = lab.join(**prolific_ids(number, **link))
    for error in errors:
        person.answer(person.trial(), error)
    if listed:
        mock.submit(prolific_ids(number, **link), "AWAITING REVIEW" if errors[1:] else "RETURNED")
    return person


def pay(lab, clock=time.time):
    api, ledger = ProlificApi(), Ledger(lab.store, clock)
    owed = prolific.payable(api, ledger, STUDY, prolific.listing(api, ledger, STUDY))
    prolific.pay(api, ledger, STUDY, owed)


def recover(lab, mock):
    """What a researcher would do after a failure, beginning with simply trying again."""
    mock.mishap = lambda number, when: None
    with suppress(InputError):
        pay(lab)
    assert all(len(amounts) == 1 for amounts in mock.paid.values())
    mock.catch_up()
    ledger = Ledger(lab.store, lambda: time.time() + 3600)
    prolific.reconcile(ProlificApi(), ledger)
    for payout in ledger.unsettled():
        assert not mock.paid
        ledger.settle(payout.id, paid=False)
    pay(lab), pay(lab)
    assert mock.paid == OWED
    assert sum(account.paid for account in ledger.accounts()) == Decimal("8.95")


def test_a_draft_is_what_prolific_expects_and_publishing_asks_first(lab, mock, run):
    study = mock.studies[STUDY]
    assert study["external_study_url"] == (
        "https://lab.test/memory?PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}"
        "&STUDY_ID={{%STUDY_ID%}}"
    )
    assert study["reward"] == 600 and study["completion_codes"][0]["code"] == "MEMORY1"
    assert study["filters"] == [
        {"filter_id": "approval_rate", "selected_range": {"lower": 95, "upper": 100}}
    ]
    assert "at 6.00" in run("prolific", lab.folder, "publish", STUDY, typed="n\n", fails=True)
    assert study["status"] == "UNPUBLISHED"
    run("prolific", lab.folder, "publish", STUDY, typed="y\n")
    assert study["status"] == "ACTIVE"
    draft = ["draft", "--task", "memory", "--url", "https://lab.test", "--places", 999]
    assert "room for 997 more" in run("prolific", lab.folder, *draft, fails=True)


def test_only_those_who_finished_here_are_approved(lab, mock, run):
    mock.submit(prolific_ids(8), "AWAITING REVIEW")  # typed in a code from a friend
    said = run("prolific", lab.folder, "approve", typed="y\n")
    assert "To approve: 2, for 12.00 USD" in said and "left to you: 1" in said
    statuses = [each["status"] for each in mock.submissions.values()]
    assert statuses == ["APPROVED", "APPROVED", "RETURNED", "AWAITING REVIEW"]


def test_someone_who_finished_but_timed_out_there_is_pointed_out(lab, mock, run):
    mock.submit(prolific_ids(1), "TIMED-OUT")
    said = run("prolific", lab.folder, "approve", "--yes")
    assert f"{prolific_ids(1)['PROLIFIC_PID']} finished here, but is TIMED-OUT" in said


def test_trying_a_pilot_without_the_recruiters_link_earns_nothing(lab, run):
    run("door", lab.folder, "open", "--task", "naming")
    lab.join("naming").work()
    assert "8.95 USD" in run("payments", lab.folder)


def test_paying_shows_the_total_waits_for_a_yes_and_keeps_to_prolifics_list(lab, mock, run):
    made_up = take_part(lab, mock, 4, (0, 0), listed=False)
    take_part(lab, mock, 5, (0, 0), listed=False, submission=1)  # someone else's submission
    said = run("prolific", lab.folder, "pay", typed="n\n", fails=True)
    assert "8.95 USD" in said and f"never paid from here: {made_up.session.row.pseudonym}" in said
    assert not mock.paid and not lab.rows("payouts")
    assert "charges 11.93" in run("prolific", lab.folder, "pay", typed="y\n")
    assert "approval pays: 0.00" in run("prolific", lab.folder, "pay", "--yes")
    assert mock.paid == OWED


def test_many_people_are_listed_by_pages_and_paid_in_calls_of_200(lab, mock):
    for number in range(4, 211):
        take_part(lab, mock, number, (0, 0))
    pay(lab)
    assert sorted(map(len, mock.bulks.values())) == [10, 200]
    assert len(mock.paid) == 210 and sum(map(sum, mock.paid.values())) == 895 + 207 * 350


def test_a_dropout_is_paid_once_and_cannot_come_back_for_the_rest(lab, mock):
    dropout = lab.join(**prolific_ids(3))
    working = take_part(lab, mock, 4, (0,))
    pay(lab, lambda: lab.now + 10)
    assert len(mock.paid) == 2  # Both may yet finish.
    pay(lab)
    assert len(mock.paid) == 4 and "trial" not in working.assign()
    assert dropout.complete({})["code"] is None


def test_a_dropout_whom_the_researcher_approved_gets_no_second_base_pay(lab, mock):
    mock.submit(prolific_ids(3), "APPROVED")
    pay(lab)
    assert mock.paid[prolific_ids(3)["SESSION_ID"]] == [70]


@sqlite_only
@pytest.mark.parametrize("mishap", ["timeout", "error 500"])
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("call", range(1, CALLS + 1))
def test_a_failure_at_any_call_never_pays_twice(lab, mock, monkeypatch, call, when, mishap):
    monkeypatch.setattr(prolific_api, "TIMEOUT_S", 0.4)
    struck = threading.Event()

    def strike(*moment):
        if moment == (call, when):
            time.sleep(0.5 * (mishap == "timeout"))
            struck.set()
            abort(500)

    mock.mishap = strike
    with suppress(InputError):
        pay(lab)
    assert struck.wait(5)
    recover(lab, mock)


def test_a_request_that_lands_after_its_timeout_cannot_be_written_off_in_a_hurry(
    lab, mock, monkeypatch, run
):
    monkeypatch.setattr(prolific_api, "TIMEOUT_S", 0.4)
    go = threading.Event()
    mock.mishap = lambda *moment: moment == (CALLS, "before") and go.wait(20)
    said = run("prolific", lab.folder, "pay", "--yes", fails=True)
    payout = re.search(r"Payout (\S+) may or may not", said)[1]
    assert "is unknown" in run("prolific", lab.folder, "pay", "--yes", fails=True)
    assert "is unknown" in run("payments", lab.folder, "--write", fails=True)
    assert "does not show" in run("prolific", lab.folder, "reconcile", fails=True)
    assert "may still be paying" in run("payments", lab.folder, "--not-paid", payout, fails=True)
    go.set()
    while len(mock.paid) < 3:
        time.sleep(0.01)
    recover(lab, mock)


def test_a_refusal_by_prolific_leaves_it_owed(lab, mock):
    mock.mishap = lambda *moment: moment == (CALLS, "before") and abort(400)
    with pytest.raises(InputError, match="400"):
        pay(lab)
    assert mock.calls[-1].endswith("/pay/") and len(mock.calls) == CALLS
    pay(lab)
    assert mock.paid == OWED


class Crash(BaseException):
    pass


@pytest.mark.parametrize("commit", range(1, 9))  # all that a run makes
def test_a_crash_at_any_commit_never_pays_twice(lab, mock, commit):
    commits = iter(range(1, 100))

    def die(connection):
        if next(commits) == commit:
            raise Crash

    event.listen(lab.database.engine, "commit", die)
    with pytest.raises(Crash):
        pay(lab)
    lab.restart()
    recover(lab, mock)


@pytest.mark.parametrize("moment", [(6, "after"), (8, "after"), (9, "before"), (9, "after")])
def test_a_run_killed_mid_call_never_pays_twice(lab, mock, moment):
    command = [sys.executable, "-m", "viewchain", "prolific", lab.folder, "pay", "--yes"]

    def kill(*now):
        if now == moment:
            process.kill()
            process.wait()
            abort(500)

    mock.mishap = kill
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    assert process.wait(60) < 0
    recover(lab, mock)


@pytest.mark.parametrize("meeting_call", [1, 5, 6, 9])
def test_two_runs_at_once_pay_once(lab, mock, meeting_call):
    def try_to_pay():
        with suppress(InputError):
            pay(lab)

    # The second run goes from start to end while the first waits at one of its calls.
    with ThreadPoolExecutor(1) as second:
        mock.mishap = lambda *now: (
            now == (meeting_call, "after") and second.submit(try_to_pay).result()
        )
        try_to_pay()
    assert mock.paid == OWED


@pytest.mark.parametrize("shown_yet", [False, True])
@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_restored_backup_never_pays_twice(
    lab, mock, run, empty_database, tmp_path, whole_folder, shown_yet
):
    run("backup", lab.folder, "--out", tmp_path / "before.db")
    pay(lab)
    lose_database(lab, empty_database)
    if whole_folder:
        (lab.folder / "records.json").unlink()
    run("restore", lab.folder, tmp_path / "before.db")
    lab.restart()
    if shown_yet:
        mock.catch_up()
    recover(lab, mock)


def test_a_bulk_file_is_written_once_even_across_a_restore(lab, run, empty_database, tmp_path):
    assert "8.95 USD" in run("payments", lab.folder) and not lab.rows("payouts")
    run("backup", lab.folder, "--out", tmp_path / "before.db")
    run("payments", lab.folder, "--write")
    (file,) = lab.folder.glob("payouts/*.csv")
    ids = [prolific_ids(n)["PROLIFIC_PID"] for n in (1, 2, 3)]
    assert file.read_bytes().decode() == f"{ids[0]},3.15\n{ids[1]},2.10\n{ids[2]},3.70\n"
    assert "is unknown" in run("prolific", lab.folder, "pay", "--yes", fails=True)

    run("payments", lab.folder, "--not-paid", file.stem)
    assert not file.exists()
    run("payments", lab.folder, "--write")
    (file,) = lab.folder.glob("payouts/*.csv")
    run("payments", lab.folder, "--paid", file.stem)
    lose_database(lab, empty_database)
    run("restore", lab.folder, tmp_path / "before.db")
    assert "0.00 USD" in run("payments", lab.folder, "--write")
    assert not list(lab.folder.glob("payouts/*.csv"))


def test_someone_paid_but_lost_in_a_restore_is_not_paid_again(
    lab, mock, run, empty_database, tmp_path
):
    run("backup", lab.folder, "--out", tmp_path / "before.db")
    take_part(lab, mock, 4, (0, 0))
    run("payments", lab.folder, "--write")
    assert "must be settled before anyone withdraws" in run(
        "withdraw", lab.folder, prolific_ids(4)["PROLIFIC_PID"], fails=True
    )
    run("payments", lab.folder, "--paid", next(lab.folder.glob("payouts/*.csv")).stem)
    lose_database(lab, empty_database)
    run("restore", lab.folder, tmp_path / "before.db")
    run("door", lab.folder, "open")
    lab.restart()
    run("payments", lab.folder)
    assert refusal(lab, **prolific_ids(4)) == "taken"
    assert "0.00 USD" in run("payments", lab.folder)


@pytest.mark.fault("psiTurk 190")
def test_two_people_with_one_assignment_id_are_paid_separately(make_lab, run):
    lab = make_lab(recruitment={"recruiter": "connect"})
    for who, error in [("A" * 32, 0), ("B" * 32, 9)]:
        person = lab.join(participantId=who, assignmentId="shared-1", projectId="project-1")
        person.answer(person.trial(), error), person.answer(person.trial(), error)
    run("payments", lab.folder, "--write")
    (file,) = lab.folder.glob("payouts/*.csv")
    assert file.read_text().split() == [f"{'A' * 32},3.50", f"{'B' * 32},2.80"]


def test_on_a_plain_link_base_pay_is_owed_too_and_bots_are_owed_nothing(make_lab, run):
    lab = make_lab(naming={"views": 9})
    lab.fill("naming", bot=True)
    code = lab.join("naming").work().complete({})["code"]
    run("payments", lab.folder, "--write")
    assert [path.read_text() for path in lab.folder.glob("payouts/*.csv")] == [f"{code},1.60\n"]


def test_a_draft_under_prolifics_minimum_is_refused(lab, mock, run):
    lab.edit("base_pay = 1.60", "base_pay = 0.75")
    draft = ["draft", "--task", "naming", "--url", "https://lab.test", "--places", 3]
    assert "raise base_pay to 1.07" in run("prolific", lab.folder, *draft, fails=True)
    assert list(mock.studies) == [STUDY]


def write_file(lab, run):
    run("payments", lab.folder, "--write")
    return next(lab.folder.glob("payouts/*.csv"))


@pytest.mark.parametrize("written_again", [False, True])
def test_a_mistaken_not_paid_can_be_put_right(lab, run, written_again):
    first = write_file(lab, run).stem
    assert f"--paid {first} puts it right" in run("payments", lab.folder, "--not-paid", first)
    second = write_file(lab, run) if written_again else None
    said = run("payments", lab.folder, "--paid", first)
    if second:
        assert f"--not-paid {second.stem}" in said and not second.exists()
        assert "is overpaid by 3.15" in run("payments", lab.folder)
        run("payments", lab.folder, "--not-paid", second.stem)
    said = run("payments", lab.folder, "--write")
    assert "0.00 USD" in said and "overpaid" not in said
    assert not list(lab.folder.glob("payouts/*"))


def test_so_can_a_mistaken_paid_but_it_asks_first(lab, run):
    payout = write_file(lab, run).stem
    run("payments", lab.folder, "--paid", payout)
    assert "on record as paid" in run("payments", lab.folder, "--not-paid", payout, fails=True)
    assert "0.00 USD" in run("payments", lab.folder)
    run("payments", lab.folder, "--not-paid", payout, typed="y\n")
    assert "8.95 USD" in run("payments", lab.folder)


@pytest.mark.parametrize("database_lost", [False, True])
@pytest.mark.parametrize("how", ["through the API", "by hand and by file"])
def test_someone_who_finished_after_the_backup_is_not_paid_again_as_a_dropout(
    lab, mock, run, empty_database, tmp_path, how, database_lost
):
    person = take_part(lab, mock, 4, (0,))
    run("backup", lab.folder, "--out", tmp_path / "midway.db")
    person.answer(person.trial(), 0)
    mock.submit(prolific_ids(4), "AWAITING REVIEW")
    if how == "through the API":
        run("prolific", lab.folder, "approve", "--yes")
        run("prolific", lab.folder, "pay", "--yes")
    else:
        run("payments", lab.folder, "--paid", write_file(lab, run).stem)
    lab.store.close()
    if database_lost:
        lose_database(lab, empty_database)
    run("restore", lab.folder, tmp_path / "midway.db")
    lab.restart()
    said = run("payments", lab.folder, "--write")
    assert "0.00 USD" in said and "overpaid" not in said
    assert "trial" not in person.assign() and person.complete({})["code"] == "MEMORY1"


def test_someone_approved_by_hand_before_any_payout_keeps_their_whole_bonus(
    lab, mock, run, tmp_path
):
    person = take_part(lab, mock, 4, (0,))
    run("backup", lab.folder, "--out", tmp_path / "midway.db")
    person.answer(person.trial(), 0)
    lab.store.close()
    run("restore", lab.folder, tmp_path / "midway.db")
    assert f"{prolific_ids(4)['PROLIFIC_PID']},3.50\n" in write_file(lab, run).read_text()


def test_a_paid_dropout_stays_ended_after_a_restore_with_no_other_command_run(
    lab, mock, run, empty_database, tmp_path
):
    run("backup", lab.folder, "--out", tmp_path / "before.db")
    pay(lab)
    lose_database(lab, empty_database)
    restore(lab.folder, tmp_path / "before.db")
    lab.restart()
    dropout = lab.join(**prolific_ids(3))
    assert dropout.assign()["outcome"] == "left" and dropout.complete({})["code"] is None
    mock.submit(prolific_ids(3), "AWAITING REVIEW")
    assert "To approve: 2," in run("prolific", lab.folder, "approve", "--yes")


def test_withdrawing_warns_of_base_pay_until_it_is_approved(lab, mock, run):
    withdraw = ["withdraw", lab.folder, prolific_ids(1)["PROLIFIC_PID"]]
    pay(lab)
    said = run(*withdraw, typed="n\n", fails=True)
    assert "base pay of 6.00 USD" in said and "not yet paid" not in said
    run("prolific", lab.folder, "approve", "--yes")
    assert "USD" not in run(*withdraw, typed="n\n", fails=True)
