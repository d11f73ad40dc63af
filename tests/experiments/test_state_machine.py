"""Any order of joins, answers, retries, reloads, waits, crashes and cuts keeps the rules."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import event

from experiments.exclusion import exclude
from experiments.refusals import Refused
from tests.experiments.lab import assert_chains_whole, reproduction

ANY = st.integers(0, 50)


class Crash(Exception):
    pass


def crash(connection):
    raise Crash


class Routing(RuleBasedStateMachine):
    def __init__(self, make_lab):
        super().__init__()
        memory = {"chains": 3, "iterations": 4, "trials_per_participant": 4}
        self.lab = make_lab(memory=memory, naming={"views": 1})
        self.people, self.given, self.acknowledged = [], [], {}

    def teardown(self):
        """Whatever has happened, newcomers can finish every chain."""
        self.lab.now += 301
        self.lab.fill("memory")
        batch = self.lab.rows("participants")[0].batch_id
        assert {chain.depth for chain in self.lab.rows("chains", batch_id=batch)} == {4}
        assert_chains_whole(self.lab.database)
        self.lab.database.close()

    def note(self, person, state):
        if state and "trial" in state:
            self.given.append((person, person.page, state["trial"]))

    @initialize()
    def begin(self):
        self.join(), self.join()

    @rule()
    def join(self):
        with suppress(Refused):
            self.people.append(person := self.lab.join())
            self.note(person, person.assign())

    @rule(who=ANY, reload=st.booleans())
    def ask(self, who, reload):
        person = self.people[who % len(self.people)]
        if reload:
            person.reload()
        self.note(person, person.assign())

    @rule(which=ANY, error=st.sampled_from([5, 20, 90]))
    def answer_any_trial_ever_given(self, which, error):
        person, page, trial = self.given[-1 - which % len(self.given)]
        response = reproduction(trial, error)
        reply = self.lab.router.answer(person.token, page, trial["number"], response)
        key = person.session.row.id, trial["number"]
        assert self.acknowledged.setdefault(key, reply["feedback"]) == reply["feedback"]
        self.note(person, reply["next"])

    @rule()
    def answer_the_newest(self):
        self.answer_any_trial_ever_given(0, 5)

    @rule(which=ANY)
    def die_before_committing(self, which):
        person, page, trial = self.given[-1 - which % len(self.given)]
        event.listen(self.lab.database.engine, "commit", crash)
        with pytest.raises(Crash):
            self.lab.router.answer(person.token, page, trial["number"], reproduction(trial, 33))
        self.lab.restart()

    @rule(which=ANY, renew=st.booleans())
    def hide_or_renew(self, which, renew):
        person, _, trial = self.given[-1 - which % len(self.given)]
        if renew:
            self.lab.router.renew(person.token, trial["number"])
        else:
            self.lab.router.interrupt(person.token, trial["number"], "hidden")

    @rule(seconds=st.sampled_from([100, 301]))
    def wait(self, seconds):
        self.lab.now += seconds

    @rule(who=ANY)
    def cut(self, who):
        person = self.people[who % len(self.people)].session.row.person_id
        with self.lab.database.write() as connection:
            exclude(connection, [person], "a test", regrow=True)

    @invariant()
    def chains_are_whole_and_acknowledged_answers_are_there_once(self):
        assert_chains_whole(self.lab.database)
        stored = [trial for trial in self.lab.rows("trials") if trial.response]
        assert {(t.participant_id, t.number): t.feedback for t in stored} == self.acknowledged
        assert all(
            row.answered <= 4 and row.bonus <= 3_500_000 for row in self.lab.rows("participants")
        )


def test_routing_rules_hold_in_any_order(make_lab):
    options = settings(
        max_examples=10,
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Routing(make_lab), settings=options)
