"""`analyze` says which of the people and responses that it analysed are flagged."""

import json

import numpy as np
import pytest

from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.files.tables import write_table
from viewchain.simulations.views import analyze_views
from viewchain.simulations.workers import Workers


def write(folder, name, rows):
    write_table(folder / name, list(dict.fromkeys(key for row in rows for key in row)), rows)


@pytest.fixture
def folder(tmp_path):
    """Five people answer 20 trials each on hue, and two of them choose a typical one."""
    rng = np.random.default_rng(0)

    def trial(person, **cells):
        angle = rng.uniform(0, 360)
        usual = {"task": "memory", "object": "hue", "kind": "chain", "status": "accepted"}
        angles = {"stimulus_angle": angle, "response_angle": angle + rng.normal(0, 9)}
        return usual | angles | {"participant": person} | cells

    trials = [trial(f"P{person}") for person in range(5) for _ in range(20)]
    for row in trials[:6]:
        row["flags"] = "fast"
    trials[20]["flags"] = "fast; <new>"
    trials += [
        trial("P1", status="invalid", flags="too soon"),
        trial("P1", kind="practice", flags="fast"),
        trial("gone", excluded=True, flags="fast"),
        trial("P2", task="canonical", stimulus_angle="", flags="fast"),
        trial("P2", object="line", flags="exact"),
    ]
    write(tmp_path, "trials.csv", trials)
    chosen = [{"object": "hue", "angle": 10, "participant": person} for person in ("P0", "P2")]
    write(tmp_path, "canonical.csv", chosen)
    sessions = [
        ("P0", "memory", "hue", "fast; often hidden"),
        ("P0", "canonical", "hue", ""),
        ("P2", "canonical", "hue", "fast"),
        ("P2", "memory", "line", "exact"),
        ("P3", "learning", "", "one word"),
        ("gone", "memory", "hue", "fast"),
    ]
    columns = ("participant", "task", "object", "flags")
    write(tmp_path, "participants.csv", [dict(zip(columns, s, strict=True)) for s in sessions])
    return tmp_path


def test_only_the_flags_of_what_was_analysed_are_shown(folder, run):
    said = run("analyze", folder, "--object", "hue", "--out", folder / "out", "--jobs", 1)
    numbers = json.loads((folder / "out" / "analysis.json").read_text("utf-8"))
    flags = numbers["flags"]
    assert (flags["people"], flags["responses"]) == (5, 102)
    assert list(flags["by_flag"]) == ["<new>", "fast", "often hidden"]
    assert flags["by_flag"]["fast"] == {
        "people": 2,
        "participants": ["P0", "P2"],
        "their_responses": 21,
        "their_share": 21 / 102,
        "flagged_responses": 8,
        "flagged_share": 8 / 102,
        "flagged_responses_from": ["P0", "P1", "P2"],
    }
    assert "participants.csv" in numbers["input_sha256"]
    assert "“fast”: 2 of 5 people, who gave 20.6% of the 102 responses (P0 and P2)" in said
    page = (folder / "out" / "report.html").read_text("utf-8")
    assert "People flagged “fast”: P0, P2." in page and "&lt;new&gt;" in page
    assert "viewchain exclude" in said and "viewchain exclude" in page


@pytest.mark.parametrize("text", ["", "participant,age\nP0,30"])
def test_data_without_a_column_of_flags_make_no_claim(tmp_path, text):
    (tmp_path / "canonical.csv").write_text("object,angle\nhue,10\nhue,300")
    (tmp_path / "participants.csv").write_text(text)
    assert analyze_views(read_dataset(tmp_path), workers=Workers(1)).flagged is None
