import pytest

from tests.conftest import csv_rows
from viewchain.experiments.dataset.learning import read_learning
from viewchain.experiments.design.creation import create_study
from viewchain.experiments.refusals import Refused
from viewchain.experiments.running.export import export
from viewchain.experiments.tasks.bot import Bot
from viewchain.models import InputError


@pytest.fixture
def lab(make_lab):
    return make_lab(objects=(), learning={"chains": 1, "generations": 3})


def answer(person, trial):
    response = person.batch.task.simulate(Bot.draw(person.lab.rng), trial["stimulus"])
    person.lab.now += 60
    person.send(trial, response)
    return response["labels"]


def statuses(lab):
    return [trial.status for trial in lab.rows("trials")]


def test_each_generation_studies_the_last_and_the_export_is_analysed(make_lab, run, tmp_path):
    lab = make_lab(objects=(), learning={"chains": 2, "generations": 3, "terms": [2, 5]})
    lab.launch("learning")
    lab.fill("learning")
    assert {trial.kind for trial in lab.rows("trials")} == {"chain"}
    run("learn", "analyze", lab.folder, "--out", tmp_path / "out", "--no-report")
    data = read_learning(tmp_path / "out/data/learning.csv")
    assert [chain.terms for chain in data.chains] == [2, 5] and data.provenance == {"human"}
    for row in csv_rows(tmp_path / "out/data/trials.csv"):
        chain, number = data.chains[int(row["chain"])], int(row["iteration"])
        taught, learnt = chain.generations[number - 1], chain.generations[number]
        examples = {f"{item + 1}={chain.words[taught.system[item]]}" for item in learnt.trained}
        assert set(row["examples"].split("; ")) == examples and len(examples) == 6 * chain.terms
        assert row["labels"].split("; ") == [chain.words[word] for word in learnt.system]
        assert float(row["recall"]) == pytest.approx(
            (taught.system == learnt.system)[learnt.trained].mean(), abs=1e-4
        )
    assert len(csv_rows(tmp_path / "out/generations.csv")) == 8


def test_nobody_is_let_in_without_a_chain_to_work_on(lab):
    first = lab.join("learning")
    with pytest.raises(Refused, match="busy"):
        lab.join("learning")
    first.work()
    lab.join("learning").trial()
    lab.now += 301
    lab.join("learning").work()
    assert statuses(lab) == ["accepted", "expired", "accepted"]
    assert [trial.iteration for trial in lab.rows("trials")] == [1, 2, 2]


def test_a_reload_or_a_rest_loses_nothing(make_lab):
    lab = make_lab(learning={"chains": 1, "generations": 3})
    person = lab.join("learning")
    trial = person.trial()
    person.reload()
    assert person.trial() == trial
    for come_back in (person.trial, lambda: answer(person, trial)):
        lab.now += 301
        lab.join("memory").work()  # which expires the idle
        assert statuses(lab)[0] == "expired"
        come_back()
    assert statuses(lab)[0] == "accepted" and lab.rows("trials")[0].failed_reason is None
    assert lab.join("learning").trial() and lab.rows("trials")[-1].iteration == 2


@pytest.mark.parametrize("other_finishes_first", [False, True])
def test_someone_whose_chain_has_gone_on_finishes_late(lab, other_finishes_first):
    slow = lab.join("learning")
    trial = slow.trial()
    lab.now += 301
    other = lab.join("learning")
    theirs = other.trial()
    labels = answer(other, theirs) if other_finishes_first else None
    slow.reload()
    assert slow.trial() == trial
    answer(slow, trial)
    labels = labels or answer(other, theirs)
    assert statuses(lab) == ["late", "accepted"] and slow.session.state == "completed"
    assert [node.payload["labels"] for node in lab.rows("nodes", iteration=1)] == [labels]


def test_a_withdrawal_erases_the_examples_but_not_the_next_persons_work(lab, run, tmp_path):
    first = lab.join("learning").work()
    second = lab.join("learning")
    trial = second.trial()
    run("withdraw", lab.folder, first.session.row.code, "--yes")
    answer(second, trial)
    export(lab.database, tmp_path / "data")
    (row,) = csv_rows(tmp_path / "data/trials.csv")
    assert (row["status"], row["examples"], row["labels"].count(";")) == ("late", "", 63)


def test_a_malformed_system_is_refused(lab):
    person = lab.join("learning")
    trial, good = person.trial(), {"label_ms": [900] * 64, "response_ms": 1, "input": "mouse"}
    for labels in ([0] * 63, [4] * 64, [-1] * 64, []):
        with pytest.raises(Refused):
            person.send(trial, good | {"labels": labels})
    lab.now += 20
    person.send(trial, good | {"labels": [3] * 64})
    assert person.session.flags == ["fast", "one word"]


def test_impossible_designs_are_named(tmp_path):
    for number, (design, problem) in enumerate(
        (
            ({"terms": 14}, "learning: shepard has only 64 items"),
            ({"terms": 3, "words": ["a", "b"]}, "3 terms need as many words"),
            ({"domain": "Color", "wcs": "here"}, "has no chip.txt"),
        )
    ):
        with pytest.raises(InputError, match=problem):
            create_study(tmp_path / str(number), [], learning=design)


def test_a_system_that_comes_before_its_pictures_could_be_shown_is_not_passed_on(lab):
    person = lab.join("learning")
    trial = person.trial()
    lab.now += 12  # 64 pictures, each after a gap of 0.2 s, take 12.8
    person.send(trial, person.batch.task.simulate(Bot.draw(lab.rng), trial["stimulus"]))
    assert statuses(lab)[0] == "invalid" and not lab.rows("nodes", iteration=1)


def test_someone_who_leaves_partway_is_paid_for_the_time_that_they_worked(lab):
    person = lab.join("learning")
    number = person.trial()["number"]
    for seconds in (30, 30, 30, 30, 1000):  # Of that long silence, only a minute counts.
        lab.now += seconds
        lab.router.renew(person.token, number)
    lab.serve_for(3601)
    (account,) = lab.ledger().accounts()
    assert str(account.owed) == "0.60"  # three of the eight minutes, for which the pay is 1.60
