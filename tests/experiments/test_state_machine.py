"""Any order of what participants, researchers and machines do keeps the rules.

The machines keep their own books, from what participants were told and from what left as money.
"""

import random
from collections import Counter
from contextlib import nullcontext, suppress
from decimal import Decimal
from typing import NamedTuple

import pytest
from sqlalchemy import event

from tests.experiments.lab import (
    PROLIFIC,
    assert_chains_whole,
    files_holding,
    lose_database,
    prolific_ids,
    reproduction,
)
from tests.experiments.payments.mock_prolific import MockProlific
from viewchain.experiments.database.backups import back_up, new_backup_path
from viewchain.experiments.people import bulk_files, prolific
from viewchain.experiments.people.prolific_api import ProlificApi
from viewchain.experiments.people.roster import people_called
from viewchain.experiments.people.withdrawal import find_withdrawal, withdraw
from viewchain.experiments.recruitment.gates import Door, set_door
from viewchain.experiments.refusals import Refused
from viewchain.experiments.routing.exclusion import exclude
from viewchain.experiments.running.restore import restore
from viewchain.models import InputError

STUDY = prolific_ids(1)["STUDY_ID"]
TRIALS = 4
BASE_PAY_CENTS = 600
DAY_S = 86400


class Crash(Exception):
    pass


def crash(connection):
    raise Crash


class Answer(NamedTuple):
    feedback: dict
    sent_at: float  # tells it from an answer to the same trial after a restore


def id_of(person):
    return person.entry.query["PROLIFIC_PID"]


class Routing:
    """Joins, answers, retries, reloads, waits, crashes and cuts."""

    def __init__(self, make_lab, seed):
        self.random = random.Random(seed)
        memory = {"chains": 3, "iterations": 4, "trials_per_participant": TRIALS}
        self.lab = make_lab(memory=memory, naming={"views": 1}, recruitment=PROLIFIC)
        self.lab.now -= 100 * DAY_S  # so that no wait takes it past the real clock
        self.lab.launch("memory")
        self.arrivals = 0
        self.people = []
        self.given = []
        self.acknowledged = {}  # by the person's id and the trial's number

    def rules(self):
        """Each step that can be taken, with its weight."""
        return {
            self.join: 6,
            self.ask: 4,
            self.answer_any_trial_ever_given: 6,
            self.answer_the_newest: 6,
            self.die_before_committing: 1,
            self.hide_or_renew: 3,
            self.wait: 4,
            self.cut: 1,
        }

    def run(self, *, steps):
        self.begin()
        rules = self.rules()
        for rule in self.random.choices(list(rules), list(rules.values()), k=steps):
            print(rule.__name__)  # A failure then shows the way to it.
            rule()
            self.check()
        self.end()

    def check(self):
        self.chains_are_whole_and_acknowledged_answers_are_there_once()

    def end(self):
        """Whatever has happened, newcomers can finish every chain."""
        self.set_door(Door.OPEN)
        for _ in range(20):
            self.lab.now += 301
            with suppress(Refused):
                self.arrive().work()
        (batch,) = self.lab.rows("batches", cohort="live")
        assert {chain.depth for chain in self.lab.rows("chains", batch_id=batch.id)} == {4}
        assert_chains_whole(self.lab.database)
        self.lab.store.close()

    def arrive(self):
        self.arrivals += 1
        return self.lab.join(**prolific_ids(self.arrivals))

    def set_door(self, door):
        with self.lab.database.write() as connection:
            set_door(connection, "memory", door)

    def anyone(self):
        return self.random.choice(self.people)

    def any_trial_given(self):
        return self.random.choice(self.given)

    def note(self, person, state):
        if state and "trial" in state:
            self.given.append((person, person.page, state["trial"]))

    def refusals(self):
        """Here, nobody who has joined is ever refused."""
        return nullcontext()

    def begin(self):
        self.join()
        self.join()

    def join(self):
        with suppress(Refused):
            person = self.arrive()
            self.people.append(person)
            self.note(person, person.assign())

    def ask(self):
        person = self.anyone()
        with self.refusals():
            if self.random.random() < 0.5:
                person.reload()
            self.note(person, person.assign())

    def answer_any_trial_ever_given(self):
        self.answer(*self.any_trial_given(), error=self.random.choice([5, 20, 90]))

    def answer_the_newest(self):
        self.answer(*self.given[-1], error=5)

    def answer(self, person, page, trial, *, error):
        self.lab.now += 7
        with self.refusals():
            response = reproduction(trial, error)
            reply = self.lab.router.answer(person.token, page, trial["number"], response)
            answer = Answer(reply["feedback"], self.lab.now)
            first = self.acknowledged.setdefault((id_of(person), trial["number"]), answer)
            assert first.feedback == answer.feedback
            self.note(person, reply["next"])

    def die_before_committing(self):
        person, page, trial = self.any_trial_given()
        event.listen(self.lab.database.engine, "commit", crash)
        with pytest.raises((Crash, Refused)):
            self.lab.router.answer(person.token, page, trial["number"], reproduction(trial, 33))
        self.lab.restart()

    def hide_or_renew(self):
        person, _, trial = self.any_trial_given()
        with self.refusals():
            if self.random.random() < 0.5:
                self.lab.router.renew(person.token, trial["number"])
            else:
                self.lab.router.interrupt(person.token, trial["number"], "hidden")

    def wait(self):
        self.lab.now += self.random.choice([100, 301])

    def cut(self):
        with self.lab.database.write() as connection:
            found = people_called(connection, id_of(self.anyone()))
            exclude(connection, [row.id for row in found], "a test", regrow=True)

    def chains_are_whole_and_acknowledged_answers_are_there_once(self):
        assert_chains_whole(self.lab.database)
        sessions = self.lab.rows("participants")
        ids = {person.id: person.recruiter_id for person in self.lab.rows("people")}
        owners = {session.id: ids[session.person_id] for session in sessions}
        stored = {
            (owners[trial.participant_id], trial.number): Answer(trial.feedback, trial.answered_at)
            for trial in self.lab.rows("trials")
            if trial.response
        }
        assert stored == self.acknowledged
        assert all(row.answered <= TRIALS and row.bonus <= 3_500_000 for row in sessions)


class WholeStudy(Routing):
    """All of that, with backups, restores, withdrawals, closings, approvals and pay."""

    def __init__(self, make_lab, seed, empty_database, mock):
        super().__init__(make_lab, seed)
        self.empty_database = empty_database
        self.happened = Counter()
        self.mock = mock
        mock.studies[STUDY] = {"id": STUDY}
        self.backups = {}  # each file, with the answers that it holds
        self.withdrawn = []
        self.most_earned = Counter()  # cents by id, before or after any restore
        self.paid_by_file = Counter()

    def rules(self):
        return super().rules() | {
            self.finish_and_submit: 6,
            self.open_the_link_in_another_browser: 3,
            self.wait_a_day: 3,
            self.close_pause_or_open: 2,
            self.back_up: 3,
            self.restore: 3,
            self.lose_the_database_and_restore: 1,
            self.withdraw: 2,
            self.approve: 4,
            self.pay_by_api: 4,
            self.pay_by_file: 2,
            self.settle_files: 5,
        }

    def check(self):
        super().check()
        self.nobody_is_paid_more_than_they_earned()
        self.nobody_who_withdrew_is_in_any_file()

    def end(self):
        """In the end, all whose answers stand have had their bonus."""
        self.wait_a_day()
        self.settle_files(share_used=1)
        self.pay_by_file()
        self.settle_files(share_used=1)
        self.check()
        for person in self.people:
            assert self.cents_received(person) >= self.bonus_cents(person)
        super().end()

    def refusals(self):
        """A withdrawal ends a session, and a restore can lose one, or its newest trials."""
        return suppress(Refused)

    def note(self, person, state):
        if state and "trial" in state:
            assert not self.cents_received(person), "someone who was paid can work again"
        super().note(person, state)

    def answers_of(self, person):
        return [answer for (who, _), answer in self.acknowledged.items() if who == id_of(person)]

    def bonus_cents(self, person):
        bonus = sum(Decimal(answer.feedback["bonus"]) for answer in self.answers_of(person))
        return int(100 * bonus + Decimal("0.5"))

    def submission(self, person):
        return self.mock.submissions.get(person.entry.query["SESSION_ID"], {})

    def cents_received(self, person):
        approved = self.submission(person).get("status") == "APPROVED"
        by_api = sum(self.mock.paid.get(person.entry.query["SESSION_ID"], []))
        return (BASE_PAY_CENTS if approved else 0) + by_api + self.paid_by_file[id_of(person)]

    def begin(self):
        super().begin()
        self.answer_the_newest()
        self.back_up()

    def finish_and_submit(self):
        person = self.anyone()
        with self.refusals():
            person.reload()
            for _ in range(TRIALS):
                if trial := person.assign().get("trial"):
                    self.answer(person, person.page, trial, error=5)
            answers = {"comments": f"Said by {id_of(person)}"}
            code = person.complete(answers)["code"]
            if code and self.submission(person).get("status") != "APPROVED":
                self.mock.submit(person.entry.query, "AWAITING REVIEW")

    def open_the_link_in_another_browser(self):
        with self.refusals():
            again = self.lab.join(**self.anyone().entry.query)
            assert id_of(again) not in map(id_of, self.withdrawn)
            self.people.append(again)
            self.note(again, again.assign())

    def wait_a_day(self):
        self.lab.now += DAY_S + 1
        for person in self.people:
            if not self.submission(person):
                self.mock.submit(person.entry.query, "TIMED-OUT")
        self.mock.catch_up()

    def close_pause_or_open(self):
        self.set_door(self.random.choice([Door.OPEN, *Door]))

    def back_up(self):
        path = back_up(self.lab.database, new_backup_path(self.lab.folder))
        self.backups[path] = dict(self.acknowledged)

    def restore(self):
        path = self.random.choice(list(self.backups))
        self.lab.store.close()
        restored = restore(self.lab.folder, path)
        lost = [
            key for key, kept in self.acknowledged.items() if self.backups[path].get(key) != kept
        ]
        assert restored.answers_lost == len(lost)
        self.happened["answers lost"] += len(lost)
        self.backups[restored.set_aside] = self.acknowledged
        self.go_on_from(path)

    def lose_the_database_and_restore(self):
        path = self.random.choice(list(self.backups))
        lose_database(self.lab, self.empty_database)
        assert restore(self.lab.folder, path).answers_lost is None
        self.go_on_from(path)

    def go_on_from(self, backup):
        self.acknowledged = dict(self.backups[backup])
        self.lab.restart()
        self.set_door(Door.OPEN)

    def withdraw(self):
        person = self.anyone()
        try:
            withdraw(self.lab.store, find_withdrawal(self.lab.store, id_of(person)))
        except InputError as error:
            assert "must be settled" in str(error) or "nobody is known" in str(error)
            return
        self.happened["withdrawals"] += 1
        self.withdrawn.append(person)
        for answers in (self.acknowledged, *self.backups.values()):
            for key in [key for key in answers if key[0] == id_of(person)]:
                del answers[key]

    def approve(self):
        api, ledger = ProlificApi(), self.lab.ledger()
        accounts = prolific.approvable(prolific.listing(api, ledger, STUDY))
        prolific.approve(api, ledger, accounts)
        self.happened["approvals"] += len(accounts)

    def pay_by_api(self):
        api, ledger = ProlificApi(), self.lab.ledger()
        if not ledger.unsettled():
            owed = prolific.payable(api, ledger, STUDY, prolific.listing(api, ledger, STUDY))
            prolific.pay(api, ledger, STUDY, owed)
            self.happened["payments by API"] += len(owed)

    def pay_by_file(self):
        ledger = self.lab.ledger()
        if not ledger.unsettled():
            bulk_files.write_bulk_files(ledger, ledger.accounts())

    def settle_files(self, *, share_used=0.7):
        use = self.random.random() < share_used
        for file in list(self.lab.folder.glob("payouts/*.csv")):
            for line in file.read_text().split() if use else []:
                who, amount = line.split(",")
                self.paid_by_file[who] += int(100 * Decimal(amount))
                self.happened["payments by file"] += 1
            bulk_files.settle(self.lab.ledger(), file.stem, paid=use)

    def nobody_is_paid_more_than_they_earned(self):
        for person in self.people:
            who = id_of(person)
            base_pay = BASE_PAY_CENTS * min(len(self.answers_of(person)), TRIALS) // TRIALS
            self.most_earned[who, "base"] = max(self.most_earned[who, "base"], base_pay)
            bonus = self.bonus_cents(person)
            self.most_earned[who, "bonus"] = max(self.most_earned[who, "bonus"], bonus)
            earned = self.most_earned[who, "base"] + self.most_earned[who, "bonus"]
            assert self.cents_received(person) <= earned

    def nobody_who_withdrew_is_in_any_file(self):
        links = [person.entry.query for person in self.withdrawn]
        traces = [link[name] for link in links for name in ("PROLIFIC_PID", "SESSION_ID")]
        if traces:
            assert files_holding(self.lab, *traces) == []


@pytest.mark.parametrize("seed", range(6))
def test_routing_rules_hold_in_any_order(make_lab, seed):
    Routing(make_lab, seed).run(steps=70)


def test_nothing_is_lost_leaked_or_paid_twice_in_any_order(make_lab, empty_database, monkeypatch):
    happened = Counter()
    for seed in range(5):
        with MockProlific().serving(monkeypatch) as mock:
            machine = WholeStudy(make_lab, seed, empty_database, mock)
            machine.run(steps=100)
        happened += machine.happened
    kinds = ["answers lost", "withdrawals", "approvals", "payments by API", "payments by file"]
    assert all(happened[kind] >= 5 for kind in kinds), f"a rule had little to do: {happened}"
