"""The reader keeps conditions apart, and pools nothing in silence."""

import json

import pytest

from viewchain.experiments.dataset import join_datasets, read_dataset
from viewchain.models import InputError

HEADERS = {
    "memory": "object,condition,chain,iteration,angle,participant",
    "trials": "object,condition,stimulus_angle,response_angle,participant",
    "naming": "object,condition,view,angle,word",
    "canonical": "object,condition,angle",
}


def rows_of(table, condition, angle):
    """Every condition has the same chain, view and participant numbers, but its own angle."""
    ends = {
        "memory": [f"1,0,{angle},", f"1,1,{angle + 1},7"],
        "trials": [f"{angle},{angle + 1},7"],
        "naming": [f"1,{angle},red"],
        "canonical": [f"{angle}"],
    }
    return [f"hue,{condition},{end}" for end in ends[table]]


def read(folder, *, period=360, **conditions):
    """Save and read tables whose conditions have the angles 10, 50, 90 and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    for table, names in conditions.items():
        rows = [row for n, name in enumerate(names) for row in rows_of(table, name, 10 + 40 * n)]
        (folder / f"{table}.csv").write_text("\n".join([HEADERS[table], *rows]))
    return read_dataset(folder, period=period)


def first_angles(table):
    return {key: rows.views[0, 0] for key, rows in table.items()}


def test_chains_and_named_views_are_numbered_afresh_in_each_condition(tmp_path):
    data = read(
        tmp_path, memory=["Short", "long"], trials=["LONG", "short"], naming=["short", "long"]
    )
    assert data.objects() == ["hue/Short", "hue/long"]
    assert (
        first_angles(data.memory) == first_angles(data.naming) == {"hue/Short": 10, "hue/long": 50}
    )
    assert data.trials["hue/long"].stimuli.tolist() == [[10]]


@pytest.mark.parametrize("only", ["", "NA", "other", "a"])
def test_names_of_no_condition_or_of_one_serve_all(tmp_path, only):
    data = read(tmp_path, memory=["a", "b"], naming=[only], canonical=[only])
    assert first_angles(data.naming) == first_angles(data.canonical) == {"hue/a": 10, "hue/b": 10}


def test_a_lone_condition_goes_by_the_objects_name(tmp_path):
    data = read(tmp_path, memory=["matching"], trials=[""])
    assert list(data.memory) == list(data.trials) == ["hue"]
    assert data.group("hue").matching


def test_an_object_is_chosen_with_all_its_conditions_or_with_one(tmp_path):
    data = read(tmp_path, memory=["a", "b"])
    assert data.objects(["HUE"]) == ["hue/a", "hue/b"]
    assert data.objects(["hue/B"]) == ["hue/b"]
    with pytest.raises(InputError, match="choose from: hue, hue/a, hue/b"):
        data.objects(["hue/c"])


@pytest.mark.parametrize(("divided", "whole"), [("memory", "trials"), ("trials", "memory")])
def test_memory_data_that_cannot_be_divided_serve_no_condition(tmp_path, caplog, divided, whole):
    data = read(tmp_path, **{divided: ["memory", "matching"], whole: [""]})
    assert not getattr(data, whole)
    assert f"{whole}.csv does not say which of the conditions" in data.lacks(whole, "hue/memory")
    assert "so it is not used" in caplog.text
    assert [key for key in data.objects() if data.group(key).matching] == ["hue/matching"]


def test_memory_data_of_one_condition_do_not_serve_another(tmp_path):
    data = read(tmp_path, memory=["a"], trials=["a", "b"])
    assert list(data.memory) == ["hue/a"]


@pytest.mark.parametrize("table", HEADERS)
def test_a_partly_blank_column_is_refused(tmp_path, table):
    with pytest.raises(InputError, match=rf"{table}.csv, line \d: condition is empty, but hue"):
        read(tmp_path, **{table: ["a", ""]})


@pytest.mark.parametrize(
    "tables",
    [
        {"memory": ["short", "long"], "trials": ["1s", "4s"]},
        {"memory": ["short"], "trials": ["long"]},
        {"memory": ["short", "long"], "naming": ["short", "lnog"]},
    ],
)
def test_conditions_whose_names_do_not_match_are_refused(tmp_path, tables):
    with pytest.raises(InputError, match="give each the same name in both"):
        read(tmp_path, **tables)


def test_the_conditions_of_two_tasks_are_crossed(tmp_path, caplog):
    data = read(tmp_path, memory=["a", "b"], naming=["de", "en"])
    assert data.objects() == ["hue/a+de", "hue/a+en", "hue/b+de", "hue/b+en"]
    assert (first_angles(data.memory)["hue/b+de"], first_angles(data.naming)["hue/b+de"]) == (
        50,
        10,
    )
    assert "every combination is analysed" in caplog.text


def test_the_design_says_which_condition_is_a_matching_control(tmp_path):
    batches = [
        {"object": "hue", "condition": name, "design": {"task": {"matching": matching}}}
        for name, matching in (("copy", True), ("matching", False))
    ]
    (tmp_path / "study.json").write_text(json.dumps({"batches": batches}))
    data = read(tmp_path, memory=["copy", "matching"])
    assert [key for key in data.objects() if data.group(key).matching] == ["hue/copy"]


def test_joined_data_sets_keep_their_own_people_and_names(tmp_path):
    english = read(tmp_path / "en" / "data", memory=[""], naming=[""])
    german = read(tmp_path / "de" / "data", memory=["a", "b"])
    data = join_datasets(english, german)
    assert {key: list(rows.by_person) for key, rows in data.memory.items()} == {
        "hue/en": ["en:7"],
        "hue/de:a": ["de:7"],
        "hue/de:b": ["de:7"],
    }
    assert list(data.naming) == ["hue/en"]
    assert sorted(data.hashes) == ["de/memory.csv", "en/memory.csv", "en/naming.csv"]


def test_degrees_are_not_read_as_radians_when_one_convention_serves_two_data_sets(tmp_path):
    read(tmp_path, memory=["a", "b"])
    with pytest.raises(InputError, match="line 4: an angle is over two turns"):
        read_dataset(tmp_path, convention="radians", period=360)


def test_data_sets_that_cannot_be_compared_are_not_joined(tmp_path):
    first = read(tmp_path / "first", memory=[""])
    with pytest.raises(InputError, match=r"period of 360°, but .* period of 180°"):
        join_datasets(first, read(tmp_path / "second", memory=[""], period=180))
    with pytest.raises(InputError, match="give two different ones"):
        join_datasets(first, first)
    table = tmp_path / "second" / "memory.csv"
    table.write_text(table.read_text().replace("hue", "line"))
    with pytest.raises(InputError, match="no object in common"):
        join_datasets(first, read_dataset(table.parent, period=360))
