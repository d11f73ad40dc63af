from collections import Counter, defaultdict
from decimal import Decimal

import numpy as np
import pytest
from sqlalchemy.exc import IntegrityError

from tests.conftest import sqlite_only
from tests.experiments.lab import assert_chains_whole, reproduction
from tests.models.test_geometry import uniformity_p
from viewchain.experiments.database import tables
from viewchain.experiments.refusals import Refused


@pytest.fixture
def one_chain(make_lab):
    lab = make_lab(memory={"chains": 1, "iterations": 5})
    yield lab
    assert_chains_whole(lab.database)


def fates(lab):
    return [(trial.kind, trial.status) for trial in lab.rows("trials")]


def test_seeds_and_probes_are_uniform_on_so3(make_lab):
    lab = make_lab(memory={"chains": 2000, "trials_per_participant": 500})
    person = lab.join()
    chains = {chain.id for chain in lab.rows("chains", batch_id=person.batch.id)}
    seeds = [node.payload["view"] for node in lab.rows("nodes") if node.chain_id in chains]
    assert len(seeds) == 2000 and uniformity_p(seeds) > 0.002
    probes = [person.batch.task.stimulus({"view": seeds[0]}, lab.rng)["probe"] for _ in seeds]
    assert uniformity_p(probes) > 0.002


def test_a_response_is_the_next_persons_stimulus(one_chain):
    first = one_chain.join()
    trial = first.trial()
    first.answer(trial)
    assert one_chain.join().trial()["stimulus"]["view"] == pytest.approx(
        reproduction(trial)["view"]
    )


def test_a_rejected_response_is_kept_and_its_stimulus_goes_to_someone_else(one_chain):
    first = one_chain.join()
    trial = first.trial()
    reply = first.answer(trial, off_by_deg=46)
    assert reply["feedback"] == {"error_deg": 46, "hit": False, "bonus": "0.000000"}
    assert one_chain.join().trial()["stimulus"]["view"] == trial["stimulus"]["view"]
    assert fates(one_chain) == [("chain", "rejected"), ("filler", "live"), ("chain", "live")]
    assert one_chain.rows("trials")[0].response["view"]


def test_the_bonus_falls_linearly_to_the_margin(one_chain):
    person = one_chain.join()
    assert float(person.answer(person.trial(), 0)["feedback"]["bonus"]) == pytest.approx(1.75, 1e-5)
    end = person.answer(person.trial(), 36)["next"]
    assert Decimal(end["bonus"]) == Decimal("1.75") + Decimal("0.35")


@pytest.mark.fault("Dallinger 8853")
def test_everyone_finishes_on_fillers_when_no_chain_is_free(one_chain):
    one_chain.join().trial()
    person = one_chain.join()
    assert person.answer(person.trial())["next"]["outcome"] is None
    end = person.answer(person.trial())["next"]
    assert end["outcome"] == "completed" and "trial" not in end and float(end["bonus"]) > 0
    assert fates(one_chain)[1:] == [("filler", "accepted")] * 2


def test_practice_comes_first_and_neither_pays_nor_feeds_a_chain(make_lab):
    lab = make_lab(memory={"practice_trials": 2})
    person = lab.join()
    states = [person.answer(person.trial())["next"] for _ in range(2)]
    assert [state["trial"]["practice"] for state in states] == [True, False]
    assert states[-1]["bonus"] == "0.00"
    assert not any(chain.depth for chain in lab.rows("chains"))


@pytest.mark.fault("JATOS 233")
def test_retries_change_nothing(one_chain):
    person = one_chain.join()
    one_chain.admission.join(person.entry, person.token)
    trial = person.trial()
    one_chain.router.resume(person.token, person.page)
    assert person.trial() == trial
    assert person.answer(trial, 10) == person.answer(trial, 30)
    assert len(one_chain.rows("participants")) == 1
    assert fates(one_chain) == [("chain", "accepted"), ("filler", "live")]


def test_a_reload_ends_the_trial_and_it_is_never_shown_again(one_chain):
    person = one_chain.join()
    trial = person.trial()
    assert person.reload()["answered"] == 0
    assert person.trial()["stimulus"]["view"] != trial["stimulus"]["view"]
    assert one_chain.join().trial()["stimulus"]["view"] == trial["stimulus"]["view"]
    assert one_chain.rows("trials")[0].failed_reason == "reload"


def test_an_older_tab_has_its_answer_stored_but_gets_no_more_trials(one_chain):
    person = one_chain.join()
    trial, old_page = person.trial(), person.page
    person.reload()
    person.page = old_page
    assert person.answer(trial)["next"] is None
    assert fates(one_chain) == [("chain", "late")]
    with pytest.raises(Refused, match="elsewhere"):
        person.assign()


@pytest.mark.parametrize("taken_over", [True, False])
def test_a_late_answer_is_stored_and_paid_but_forks_nothing(one_chain, taken_over):
    slow = one_chain.join()
    trial = slow.trial()
    one_chain.now += 301
    if taken_over:
        other = one_chain.join()
        assert other.trial()["stimulus"]["view"] == trial["stimulus"]["view"]
        other.answer(other.trial(), 20)
    reply = slow.answer(trial)
    assert float(reply["feedback"]["bonus"]) > 0 and reply["next"]["answered"] == 1
    assert fates(one_chain)[0] == ("chain", "late")
    assert one_chain.rows("chains")[0].depth == taken_over


def test_activity_keeps_a_lease_but_does_not_revive_one(one_chain):
    person = one_chain.join()
    trial = person.trial()
    for wait in (200, 200, 200):
        one_chain.now += wait
        one_chain.router.renew(person.token, trial["number"])
    second = person.answer(trial)["next"]["trial"]
    one_chain.now += 301
    one_chain.router.renew(person.token, second["number"])
    person.answer(second)
    assert fates(one_chain) == [("chain", "accepted"), ("filler", "late")]


def test_hoarded_trials_cannot_earn_past_the_maximum(one_chain):
    person, hoard = one_chain.join(), []
    for _ in range(5):
        hoard.append(person.trial())
        one_chain.router.interrupt(person.token, hoard[-1]["number"], "hidden")
    ends = [person.answer(trial, 0)["next"] for trial in hoard]
    assert ends[-1]["bonus"] == "3.50" and ends[-1]["answered"] == 2
    assert not one_chain.rows("trials", status="live")


def test_a_failure_while_advancing_stores_nothing(one_chain, monkeypatch):
    person = one_chain.join()
    trial = person.trial()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("viewchain.experiments.money.trial_bonus", lambda *_: 1 / 0)
        person.answer(trial)
    assert fates(one_chain) == [("chain", "live")] and one_chain.rows("chains")[0].depth == 0
    assert person.answer(trial)["feedback"]["hit"]


def test_the_database_itself_refuses_a_broken_chain(one_chain):
    first, second = one_chain.join(), one_chain.join()
    first.trial()
    held, seed = one_chain.rows("trials")[0]._asdict(), one_chain.rows("nodes")[0]._asdict()
    other = one_chain.rows("participants")[1].id
    for table, row in [
        (tables.trials, held | {"participant_id": other}),  # two people at one head
        (tables.trials, held | {"number": 2, "status": "expired"}),  # a second visit
        (tables.nodes, seed),  # a fork
    ]:
        with pytest.raises(IntegrityError), one_chain.database.write() as connection:
            connection.execute(table.insert(), row | {"id": 999})
    with one_chain.database.write() as connection:
        connection.execute(tables.nodes.insert(), seed | {"id": 999, "failed_reason": "cut"})
    assert second.trial()


@sqlite_only
def test_many_people_share_each_iteration_and_chains_finish_together(make_lab):
    lab = make_lab(memory={"chains": 100, "iterations": 20, "trials_per_participant": 21})
    lab.fill("memory")
    assert_chains_whole(lab.database)
    trials = lab.rows("trials")
    passed = [trial for trial in trials if trial.status == "accepted" and trial.chain_id]
    people = defaultdict(set)
    for trial in passed:
        people[trial.iteration].add(trial.participant_id)
    assert len(passed) == 2000
    # Shallowest-first would use five or six people an iteration.
    assert min(map(len, people.values())) >= 12 and np.median(list(map(len, people.values()))) > 30
    finishes = [place for place, trial in enumerate(passed) if trial.iteration == 20]
    assert np.percentile(finishes, 10) > 0.85 * 2000
    assert Counter(trial.kind for trial in trials)["filler"] < 0.04 * len(trials)


def test_words_are_shuffled_once_for_each_participant(lab):
    first, second = lab.join("naming"), lab.join("naming")
    order = first.setup["words"]
    first.reload()
    assert first.setup["words"] == order != second.setup["words"]
    assert sorted(order) == sorted(first.batch.task.words) and len(order) == 22


def test_nobody_sees_the_word_that_the_last_person_chose(make_lab):
    lab = make_lab(naming={"views": 1})
    first = lab.join("naming")
    trial = first.trial()
    first.send(trial, {"word": "top", "response_ms": 900, "input": "mouse"})
    assert lab.join("naming").trial()["stimulus"] == trial["stimulus"]
