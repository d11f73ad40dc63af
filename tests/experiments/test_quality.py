import pytest

from tests.experiments.lab import PROLIFIC, assert_chains_whole, prolific_ids, reproduction
from tests.experiments.test_export import table
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.running.export import export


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
    assert lost.complete({})["code"] and lost.session.base_pay == 6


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
    assert flags(10, 5.5, 6000) == ["fast"]  # The page's clock lies; the server's does not.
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
    assert person.complete({"comments": '=HYPERLINK("x")'}) == person.complete() == end
    export(lab.database, tmp_path)
    assert [row["answer"] for row in table(tmp_path / "questions.csv")] == ['\'=HYPERLINK("x")']
    person.complete({"hand": "left"})  # from another tab
    person.complete({"hand": "right"})
    assert person.session.row.closing == {"hand": "left", "comments": '=HYPERLINK("x")'}


def test_the_matching_control_is_marked_in_the_data(make_lab, tmp_path):
    lab = make_lab(memory={"matching": True})
    lab.fill("memory")
    export(lab.database, tmp_path)
    assert read_dataset(tmp_path).group("shoe").matching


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


def test_answers_that_come_before_their_trial_could_be_shown_are_neither_passed_on_nor_paid(
    make_lab, run, tmp_path
):
    lab = make_lab(memory={"chains": 200, "trials_per_participant": 105}, recruitment=PROLIFIC)
    lab.launch("memory")
    person = lab.join(**prolific_ids(1))
    state = person.assign()
    while trial := state.get("trial"):
        lab.now += 4.9
        state = person.send(trial, reproduction(trial, 0))["next"]
    assert (state["outcome"], state["answered"], state["bonus"]) == ("too fast", 0, "0.00")
    assert person.complete({})["code"] is None
    assert not any(chain.depth for chain in lab.rows("chains"))
    assert_chains_whole(lab.database)

    assert "too soon" in run("payments", lab.folder, "--all", "--write")
    assert not list(lab.folder.glob("payouts/*"))
    export(lab.database, tmp_path / "data")
    fates = [(row["status"], row["reason"]) for row in table(tmp_path / "data/trials.csv")]
    assert fates == [("invalid", "too soon")] * 5


def test_one_answer_too_soon_costs_an_honest_person_nothing(lab):
    person = lab.join()
    assert person.send(trial := person.trial(), reproduction(trial))["feedback"]["too_soon"]
    assert answer_all(person, [0, 0])["bonus"] == "3.50" and person.session.state == "completed"


@pytest.mark.parametrize(
    ("timing", "passed_on"),
    [
        ({"exposure_ms": 1550, "blank_ms": 1200}, True),
        ({"exposure_ms": 12_000}, False),
        ({"exposure_ms": 1500, "blank_ms": 9000}, False),
    ],
)
def test_a_trial_that_a_frozen_page_stretched_is_paid_but_not_passed_on(
    make_lab, timing, passed_on
):
    lab = make_lab(memory={"exposure_ms": 1500})
    person = lab.join()
    trial = person.trial()
    lab.now += 20
    reply = person.send(trial, reproduction(trial, 0) | timing)
    assert (reply["next"]["answered"], reply["next"]["bonus"]) == (1, "1.75")
    assert any(chain.depth for chain in lab.rows("chains")) == passed_on
    assert lab.rows("trials")[0].failed_reason == (None if passed_on else "stretched")


@pytest.mark.parametrize("way", ["hidden", "closed", "display", "reload"])
def test_skipping_hard_views_has_a_limit(make_lab, way):
    lab = make_lab(memory={"chains": 30, "trials_per_participant": 20})
    person = lab.join()
    person.answer(person.trial(), 0)
    left = []
    while trial := person.assign().get("trial"):
        if way == "reload":
            left.append(person.reload()["interruptions_left"])
        else:
            left.append(
                lab.router.interrupt(person.token, trial["number"], way)["interruptions_left"]
            )
    assert left == [9, 8, 7, 6, 5, 4, 3, 2, 1, 0]
    assert (person.session.state, person.session.flags) == ("kept leaving", ["often hidden"])
    assert str(person.session.base_pay) == "0.30" and person.complete({})["code"] is None


def test_someone_who_leaves_after_practice_is_paid_for_it(make_lab):
    lab = make_lab(memory={"practice_trials": 3, "trials_per_participant": 105})
    answer_all(lab.join(), [5, 5, 5])
    lab.serve_for(3601)
    assert [str(account.owed) for account in lab.ledger().accounts()] == ["0.17"]  # 6.00 × 3 / 108
