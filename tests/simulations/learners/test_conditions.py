"""A study's conditions are scored apart, though their chains have the same numbers."""

import json

import pytest

from tests.conftest import csv_rows
from viewchain.experiments.dataset.learning import read_conditions, read_learning
from viewchain.models import InputError
from viewchain.simulations.learners import analyze_chains


def rows(condition, *, words, generations=(0, 1)):
    return [
        f"shepard,{condition},{chain},{generation},{item + 1},w{(item + chain) // 8 % words}"
        for chain in (0, 1)
        for generation in generations
        for item in range(64)
    ]


@pytest.fixture
def save(tmp_path):
    def save(*lines):
        path = tmp_path / "learning.csv"
        path.write_text("\n".join(["domain,condition,chain,generation,item,word", *lines]))
        return path

    return save


def test_each_condition_gets_the_results_that_it_would_alone(run, save, tmp_path):
    path, out = save(*rows("few", words=2), *rows("null", words=4)), tmp_path / "out"
    said = run("learn", "analyze", path, "--out", out, "--no-report")
    assert "Condition few:" in said and "Condition null:" in said
    for name, words in (("few", "2"), ("null", "4")):
        folder = out / f"condition-{name}"
        assert [row["words"] for row in csv_rows(folder / "generations.csv")] == [words] * 4
        assert json.loads((folder / "summary.json").read_text())["parameters"]["condition"] == name
        assert read_learning(folder / "learning.csv").condition == name
    among_others = (out / "condition-null/means.csv").read_text()
    with pytest.raises(InputError, match="would replace what is in"):
        analyze_chains(out / "condition-few/learning.csv", out)

    run("learn", "analyze", path, "--out", out, "--condition", "Null")
    assert (out / "means.csv").read_text() == among_others
    assert "in the condition null" in (out / "report.html").read_text("utf-8")
    assert not list(out.glob("condition-*/*"))


def test_conditions_are_not_joined_into_one_chain(save):
    path = save(*rows("a", words=2), *rows("b", words=2, generations=(2, 3)))
    found = {each.condition: list(each.chains[0].generations) for each in read_conditions(path)}
    assert found == {"a": [0, 1], "b": [2, 3]}
    with pytest.raises(InputError, match="has the conditions a, b"):
        read_learning(path)
    with pytest.raises(InputError, match="no condition called 'c'; choose from: a, b"):
        read_learning(path, condition="c")


@pytest.mark.parametrize("blank", ["", "NA"])
def test_a_blank_condition_is_none_but_cannot_stand_beside_others(save, tmp_path, blank):
    path = save(*rows(blank, words=2))
    (results,) = analyze_chains(path, tmp_path / "out", report=False)
    assert (results.condition, results.folder) == ("", tmp_path / "out")
    with pytest.raises(InputError, match="has no conditions"):
        read_learning(path, condition="a")
    with pytest.raises(InputError, match="line 258: the row has no condition"):
        read_conditions(save(*rows("a", words=2), *rows(blank, words=2)))
