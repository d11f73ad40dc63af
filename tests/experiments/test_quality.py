import pytest

from experiments.dataset import read_dataset
from experiments.export import export
from tests.experiments.lab import assert_chains_whole, prolific_ids, reproduction
from tests.experiments.test_export import table


def answer_all(person, errors):
    return [person.answer(person.trial(), error)["next"] for error in errors][-1]


def name_all(person, words, response_ms=2000):
    for word in words:
        trial = person.trial()
        person.lab.now += 5
        person.send(trial, {"word": word, "response_ms": response_ms, "input": "mouse"})


def test_practice_goes_on_to_the_pass_mark_or_ends_the_session(make_lab):
    lab = make_lab(memory={"practice_trials": 3, "max_practice_trials": 5})
    slow, lost = lab.join(), lab.join()
    assert answer_all(slow, [90, 90, 10])["trial"]["practice"]
    assert not answer_all(slow, [10])["trial"]["practice"]
    assert answer_all(lost, [90, 10, 90, 90, 90])["outcome"] == "failed practice"
    assert {t.kind for t in lab.rows("trials", participant_id=lost.session.row.id)} == {"practice"}
    assert lost.complete({})["code"] and lost.session.base_pay == 0.5


@pytest.mark.parametrize(("limit", "outcome"), [(3, "kept missing"), (0, None)])
def test_someone_who_keeps_missing_is_ended(make_lab, limit, outcome):
    person = make_lab(memory={"trials_per_participant": 20, "max_misses_in_a_row": limit}).join()
    assert answer_all(person, [90, 90, 10, 90, 90])["outcome"] is None
    assert answer_all(person, [90])["outcome"] == outcome


def test_flags(make_lab):
    size = {"trials_per_participant": 10}
    lab = make_lab(memory={**size, "iterations": 9}, naming={**size, "names_per_view": 9})

    def flags(error, seconds, response_ms):
        person = lab.join()
        for _ in range(4):
            trial = person.trial()
            lab.now += seconds
            person.send(trial, reproduction(trial, error) | {"response_ms": response_ms})
        return person.session.flags

    assert flags(10, 12, 6000) == []
    assert flags(0.5, 12, 6000) == ["exact"]
    assert flags(10, 12, 400) == ["fast"]
    assert flags(10, 2, 6000) == ["fast"]  # The page's clock lies; the server's does not.
    varied, lazy = lab.join("naming"), lab.join("naming")
    name_all(varied, ["top"] * 7 + ["side"] * 3)
    name_all(lazy, ["top"] * 9 + ["side"], response_ms=300)
    assert (varied.session.flags, lazy.session.flags) == ([], ["fast", "one word"])


def test_closing_answers_are_stored_once_and_exported_as_text(make_lab, tmp_path):
    hand = {"name": "hand", "text": "Which hand?", "choices": ["left", "right"]}
    lab = make_lab(questions=[hand, {"name": "comments", "text": "Well?"}])
    person = lab.join().work()
    assert [question["name"] for question in person.complete()["questions"]] == ["hand", "comments"]
    end = person.complete({"hand": "", "comments": '=HYPERLINK("x")'})
    assert person.complete({"hand": "left"}) == person.complete() == end
    export(lab.database, tmp_path)
    assert [row["answer"] for row in table(tmp_path / "questions.csv")] == ['\'=HYPERLINK("x")']


def test_the_matching_control_is_marked_in_the_data(make_lab, tmp_path):
    lab = make_lab(memory={"matching": True})
    lab.fill("memory")
    export(lab.database, tmp_path)
    assert read_dataset(tmp_path).memory["shoe"].conditions == {"matching"}


@pytest.fixture
def chain_of_three(make_lab):
    """One chain that three people have extended, and a fourth now holds."""
    memory = {"chains": 1, "iterations": 6, "trials_per_participant": 2}
    lab = make_lab(memory=memory, recruitment={"recruiter": "prolific"})
    people = []
    for n in range(4):
        lab.now += 301  # or those who are part-way through would keep the next one waiting
        people.append(person := lab.join(**prolific_ids(n + 1)))
        if n < 3:
            person.answer(person.trial(), 10 + n)
    return lab, people, people[3].trial()


def iterations(lab, folder):
    export(lab.database, folder)
    return [int(row["iteration"]) for row in table(folder / "memory.csv")]


def test_exclusion_hides_responses_deletes_nothing_and_can_be_undone(chain_of_three, run, tmp_path):
    lab, people, _ = chain_of_three
    said = run("exclude", lab.folder, prolific_ids(2)["PROLIFIC_PID"], "--reason", "too fast")
    assert "their 1 responses and 1 built on them: 66.7%" in said
    assert iterations(lab, tmp_path) == [0, 1, 3]
    assert [row["excluded"] for row in table(tmp_path / "participants.csv")] == [
        "",
        "too fast",
        "",
        "",
    ]
    assert len(table(tmp_path / "trials.csv")) == len(lab.rows("trials"))
    assert not any("a00000" in path.read_text() for path in tmp_path.glob("*.csv"))
    run("exclude", lab.folder, people[1].session.row.pseudonym, "--undo")
    assert iterations(lab, tmp_path) == [0, 1, 2, 3]


def test_an_excluded_person_finishes_on_fillers(lab, run):
    person = lab.join()
    in_flight = person.trial()
    run("exclude", lab.folder, person.session.row.code)
    assert (
        person.answer(person.answer(in_flight)["next"]["trial"])["next"]["outcome"] == "completed"
    )
    assert not any(chain.depth for chain in lab.rows("chains")) and person.session.bonus > 0


def test_regrowing_asks_first_and_a_trial_in_flight_cannot_extend_the_cut(
    chain_of_three, run, tmp_path
):
    lab, people, in_flight = chain_of_three
    who, nodes = people[1].session.row.pseudonym, len(lab.rows("nodes"))
    assert "66.7%" in run("exclude", lab.folder, who, "--regrow", typed="n\n", fails=True)
    assert iterations(lab, tmp_path) == [0, 1, 2, 3]

    run("exclude", lab.folder, who, "--regrow", typed="y\n")
    assert float(people[3].answer(in_flight)["feedback"]["bonus"]) > 0
    assert iterations(lab, tmp_path) == [0, 1] and len(lab.rows("nodes")) == nodes
    first_response = next(t.response["view"] for t in lab.rows("trials") if t.response)
    assert lab.join().trial()["stimulus"]["view"] == first_response
    lab.fill("memory")
    assert iterations(lab, tmp_path) == list(range(7))
    assert_chains_whole(lab.database)


def test_regrowing_naming_replaces_only_that_persons_names(make_lab, run, tmp_path):
    lab = make_lab(naming={"views": 1, "names_per_view": 3, "trials_per_participant": 1})
    people = []
    for word in ("top", "side", "back"):
        people.append(lab.join("naming"))
        name_all(people[-1], [word])
    said = run("exclude", lab.folder, people[0].session.row.code, "--regrow", "--yes")
    assert "their 1 responses and 0 built on them" in said
    name_all(lab.join("naming"), ["front"])
    export(lab.database, tmp_path)
    assert [row["word"] for row in table(tmp_path / "naming.csv")] == ["side", "back", "front"]
    assert_chains_whole(lab.database)


@pytest.mark.parametrize(("who", "left"), [(1, [0, 1, 3, 4]), (2, [0, 1, 2])])
def test_withdrawal_erases_everything_of_that_person(chain_of_three, run, tmp_path, who, left):
    lab, people, in_flight = chain_of_three
    person = people[who].work()
    person.complete({"comments": "my-own-words"})
    view = lab.rows("trials", participant_id=person.session.row.id)[0].response["view"]
    traces = ["my-own-words", repr(view[0]), *list(prolific_ids(who + 1).values())[:2]]

    def dump():
        tables = ("people", "participants", "trials", "nodes")
        files = b"".join(path.read_bytes() for path in lab.folder.glob("study.db*"))
        return repr([lab.rows(name) for name in tables]).encode() + files

    assert all(trace.encode() in dump() for trace in traces)
    assert "not yet paid" in run("withdraw", lab.folder, traces[2], typed="y\n")
    assert not any(trace.encode() in dump() for trace in traces)

    assert float(people[3].answer(in_flight)["feedback"]["bonus"]) > 0
    assert iterations(lab, tmp_path) == left and len(table(tmp_path / "participants.csv")) == 3
    lab.fill("memory")
    assert iterations(lab, tmp_path)[-1] == 6
