import csv
import json

import pytest

from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.design.study import load_study
from viewchain.experiments.refusals import Refused

SMALL = {"words": {"responses": 3, "min_words": 2}, "canonical": {"responses": 2}}


def give(lab, *words):
    person = lab.join("words")
    person.send(person.trial(), {"words": list(words), "response_ms": 9000, "input": "keyboard"})
    return person


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_canonical_views_fill_each_object_despite_a_dropout(make_lab, run, tmp_path):
    lab = make_lab(objects=["shoe", "van"], **SMALL)
    lab.launch("canonical")
    first = lab.join("canonical").trial()
    assert set(first["stimulus"]) == {"probe"} and not first["practice"]
    lab.fill("canonical")
    run("export", lab.folder, "--out", tmp_path / "d")
    canonical = read_dataset(tmp_path / "d").canonical
    assert {name: each.participants for name, each in canonical.items()} == {"shoe": 2, "van": 2}


def test_there_is_one_word_list_whatever_the_objects(make_lab, run, tmp_path):
    lab = make_lab(objects=["shoe", "van"], **SMALL)
    lab.launch("words")
    person = give(lab, "=top", " side view ")
    lab.edit("field_of_view_deg = 25", "field_of_view_deg = 30")  # not part of its design
    lab.launch("memory")
    with pytest.raises(Refused) as refusal:
        lab.join("memory", browser=person.entry.browser)
    assert refusal.value.reason == "ineligible"
    lab.fill("words")
    assert "3 of 3" in run("export", lab.folder, "--out", tmp_path / "d")
    rows = table(tmp_path / "d" / "words.csv")
    assert len({row["participant"] for row in rows}) == 3
    assert {"'=top", "side view"} <= {row["word"] for row in rows}


@pytest.mark.parametrize("words", [["one"], ["a", ""], ["a", "b\0"], ["a", "b" * 61], ["a"] * 101])
def test_a_bad_list_changes_nothing(make_lab, words):
    lab = make_lab(**SMALL)
    with pytest.raises(Refused):
        give(lab, *words)
    assert [trial.status for trial in lab.rows("trials")] == ["live"]


def test_the_lexicon_goes_from_lists_to_the_naming_task(make_lab, run):
    lab = make_lab(**SMALL)
    path = lab.folder / "lexicon.csv"
    assert "no collected data" in run("lexicon", lab.folder, fails=True)
    lab.fill("words", bot=True)
    give(lab, "Upside-down", "- side", "mine", "MINE", "=schräg")
    assert "a lexicon needs 2" in run("lexicon", lab.folder, fails=True)
    give(lab, "upside  down", "2. profile", "Side.", "=schräg")
    give(lab, "upsidedown", "upside down", "profile")
    assert "4 came from 2 or more" in run("lexicon", lab.folder)
    people = [(row["word"], row["people"]) for row in table(path)]
    assert people == [("upside down", "3"), ("'=schräg", "2"), ("profile", "2"), ("side", "2")]

    grouped = path.read_text("utf-8-sig").replace("2,profile", "2,SIDE").replace(",", ";")
    path.write_text(grouped, "utf-8-sig")  # as Excel saves it
    assert "may hold your grouping" in run("lexicon", lab.folder, fails=True)
    lab.restart()
    assert sorted(lab.join("naming").setup["words"]) == ["=schräg", "side", "upside down"]

    lab.launch("naming")
    assert "naming is live" in run("lexicon", lab.folder, "--replace", fails=True)
    header, *rows = grouped.splitlines()
    path.write_text("\n".join([header, *rows[::-1]]), "utf-8")
    lab.restart()
    path.write_text("\n".join([header, *rows[1:]]), "utf-8")
    assert "naming.words was" in run("launch", lab.folder, "--task", "naming", fails=True)
    path.unlink()
    assert "Put it back" in run("status", lab.folder, fails=True)


def test_a_lexicon_from_a_file_holds_the_hundred_commonest_words(run, tmp_path):
    run("init", tmp_path / "s", "--object", "shoe")
    rows = [f"p{person},w{word}" for word in range(120) for person in range(2 + (word >= 20))]
    (tmp_path / "w.csv").write_text("\n".join(["participant,word", *rows]))
    assert "first 100" in run("lexicon", tmp_path / "s", "--words", tmp_path / "w.csv")
    assert set(load_study(tmp_path / "s").task("naming").words) == {f"w{n}" for n in range(20, 120)}


def test_rejections_are_read_from_the_trials(make_lab, run, tmp_path):
    lab = make_lab(memory={"chains": 4, "trials_per_participant": 4})
    person = lab.join()
    for error in (10, 20, 50, 100):
        person.answer(person.trial(), error)
    lab.fill("naming")
    give(lab, "a", "b", "c", "d", "e")
    said = run("analyze", lab.folder, "--out", tmp_path / "a", "--no-report")
    assert "too little memory data" in said and "too little naming data" in said
    found = json.loads((tmp_path / "a" / "analysis.json").read_text())
    rejections = found["objects"]["shoe"]["rejections"]
    assert rejections["share"] == 0.5 and found["word_list"]["participants"] == 1
    assert list(rejections["accepted_at_margin_deg"].values()) == [0.25, 0.5, 0.5, 0.75, 0.75]


@pytest.mark.parametrize("place_taken", [False, True])
@pytest.mark.parametrize("upset", ["second tab", "long rest", "reload", "graphics failed"])
def test_every_paid_canonical_answer_counts_once(make_lab, run, tmp_path, upset, place_taken):
    lab = make_lab(canonical={"responses": 1})
    person = lab.join("canonical")
    trial, first_page = person.trial(), person.page
    if upset == "graphics failed":
        lab.router.interrupt(person.token, trial["number"], "display")
    if upset == "long rest" or place_taken:
        lab.now += 1000
    if place_taken:
        lab.join("canonical").work()
    if upset != "long rest":
        person.reload()
        assert person.trial() == trial
    if upset == "second tab":
        person.page = first_page
    for view in ([0.6, 0.0, 0.0, 0.8], [0.0, 0.0, 0.0, 1.0]):
        person.send(trial, {"view": view, "response_ms": 9000, "input": "mouse"})

    run("export", lab.folder, "--out", tmp_path / "d")
    rows = table(tmp_path / "d/canonical.csv")
    theirs = [row["qx"] for row in rows if row["participant"] == person.session.row.pseudonym]
    assert theirs == ["0.6"] and len(rows) == 1 + place_taken
    assert person.session.state == "completed"


def test_punctuation_is_no_word(make_lab):
    person = make_lab(**SMALL).join("words")
    response = {"words": [".", "..", "-", "top"], "response_ms": 9000, "input": "keyboard"}
    with pytest.raises(Refused, match="needs 2 words"):
        person.send(person.trial(), response)
