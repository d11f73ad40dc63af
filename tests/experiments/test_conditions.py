import json
from collections import Counter

import pytest

from tests.conftest import csv_rows, sqlite_only
from tests.experiments.lab import PROLIFIC, assert_chains_whole, prolific_ids
from tests.experiments.payments.mock_prolific import MockProlific
from tests.experiments.test_admission import refusal
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.design.creation import create_study, edit_settings
from viewchain.experiments.design.study import load_study
from viewchain.models import InputError

CONDITIONS = {"glimpse": {"exposure_ms": 1000, "memory_look": "Quick!"}, "stare": {}}


@pytest.fixture
def lab(make_lab):
    return make_lab(memory={"conditions": CONDITIONS}, recruitment=PROLIFIC)


def study_with(folder, lines):
    create_study(folder, ["shoe"])
    with (folder / "study.toml").open("a") as file:
        file.write(lines)
    return load_study(folder)


def test_a_condition_overrides_settings_and_text_and_inherits_the_rest(lab):
    batches = {each.condition: each for each in (lab.join().batch, lab.join().batch)}
    glimpse, stare = batches["glimpse"], batches["stare"]
    assert (glimpse.task.exposure_ms, stare.task.exposure_ms) == (1000, 4000)
    assert glimpse.task.chains == stare.task.chains == 3
    assert glimpse.design.text["memory_look"] == "Quick!" != stare.design.text["memory_look"]


def test_every_block_has_each_condition_once_in_a_random_order(make_lab):
    lab = make_lab(memory={"chains": 300, "conditions": {"a": {}, "b": {}, "c": {}}})
    blocks = ["".join(lab.join().batch.condition for _ in range(3)) for _ in range(40)]
    assert set(blocks) == {"abc", "acb", "bac", "bca", "cab", "cba"}


def test_each_condition_has_its_own_chains_and_all_are_filled(make_lab):
    lab = make_lab(memory={"conditions": {"few": {}, "many": {"chains": 7}}})
    lab.launch("memory")
    lab.fill("memory")
    assert_chains_whole(lab.database)
    depths = {
        batch.condition: [chain.depth for chain in lab.rows("chains", batch_id=batch.id)]
        for batch in lab.rows("batches", cohort="live")
    }
    assert depths == {"few": [2] * 3, "many": [2] * 7}
    assert refusal(lab) == "full"


def test_a_person_stays_in_one_condition_through_browsers_and_objects(make_lab):
    memory = {"chains": 50, "conditions": CONDITIONS}
    lab = make_lab(objects=["shoe", "van"], memory=memory, recruitment=PROLIFIC)
    first = {n: lab.join(**prolific_ids(n), object="shoe").work().batch for n in range(1, 9)}
    # In this order, blocked randomisation alone would have to move some of them.
    for n in sorted(first, key=lambda n: first[n].condition):
        assert lab.join(**prolific_ids(n)).batch.id == first[n].id
        second = lab.join(**prolific_ids(n, submission=100 + n)).batch
        assert (second.object, second.condition) == ("van", first[n].condition)


@sqlite_only
def test_nothing_that_a_browser_is_sent_names_a_condition(lab):
    client, said = lab.app().test_client(), []
    for token in ("a" * 32, "b" * 32):
        headers = {"Authorization": f"Bearer {token}"}
        entry = {"task": "memory", "browser": token}
        said.append(client.get("/memory").text)
        for path, body in [("check", entry), ("join", entry), ("resume", None), ("trials", None)]:
            reply = client.post(f"/api/{path}", json=body or {"page": "p"}, headers=headers)
            assert reply.status_code == 200
            said.append(reply.text)
    everything = "".join(said)
    assert "Quick!" in everything and "glimpse" not in everything and "stare" not in everything


def test_all_conditions_export_as_one_data_set(lab, run, tmp_path):
    lab.fill("memory")
    lab.fill("naming")
    said = run("export", lab.folder, "--out", tmp_path)
    assert "glimpse" in said and "stare" in said and "Not in it" not in said
    nodes = csv_rows(tmp_path / "memory.csv")
    assert Counter(row["condition"] for row in nodes) == {"glimpse": 9, "stare": 9}
    people = {r["participant"]: r["condition"] for r in csv_rows(tmp_path / "participants.csv")}
    exposures = {"glimpse": "1000.0", "stare": "4000.0", "": ""}
    for trial in csv_rows(tmp_path / "trials.csv"):
        assert trial["condition"] == people[trial["participant"]]
        assert trial["exposure_ms"] == exposures[trial["condition"]]
    batches = json.loads((tmp_path / "study.json").read_text())["batches"]
    assert [batch["condition"] for batch in batches] == ["glimpse", "stare", ""]


def test_a_pilot_from_before_the_conditions_is_not_exported_with_them(make_lab, run, tmp_path):
    lab = make_lab()
    lab.join().work()
    edit_settings(lab.folder, memory={"conditions": CONDITIONS})
    lab.restart()
    lab.fill("memory")
    assert "Not in it" in run("export", lab.folder, "--out", tmp_path)
    assert {row["condition"] for row in csv_rows(tmp_path / "memory.csv")} == set(CONDITIONS)


def test_a_condition_that_has_left_a_pilot_is_not_exported_with_the_rest(lab, run, tmp_path):
    lab.fill("memory")
    lab.edit("conditions.glimpse]", "conditions.glance]")
    lab.fill("memory")
    assert "glimpse" in run("export", lab.folder, "--out", tmp_path).split("Not in it")[1]
    assert {row["condition"] for row in csv_rows(tmp_path / "memory.csv")} == {"glance", "stare"}


@sqlite_only
def test_a_condition_of_memory_can_be_chosen_when_naming_has_its_own(make_lab, run, tmp_path):
    lab = make_lab(memory={"conditions": CONDITIONS}, naming={"conditions": {"a": {}, "b": {}}})
    lab.fill("memory")
    lab.fill("naming")
    run("export", lab.folder, "--out", tmp_path)
    assert read_dataset(tmp_path).objects(["shoe/stare"]) == ["shoe/stare+a", "shoe/stare+b"]


def test_the_matching_control_is_a_condition_like_any_other(make_lab, run, tmp_path):
    lab = make_lab(memory={"chains": 20, "conditions": {"usual": {}, "seen": {"matching": True}}})
    lab.fill("memory", bot=True)
    run("export", lab.folder, "--out", tmp_path)
    errors = {"usual": [], "seen": []}
    for trial in csv_rows(tmp_path / "trials.csv"):
        errors[trial["condition"]].append(float(trial["error_deg"]))
    median = {name: sorted(own)[len(own) // 2] for name, own in errors.items()}
    assert median["seen"] < median["usual"] / 2


def test_each_condition_has_its_own_size_and_cost(make_lab, run):
    conditions = {"cheap": {"max_bonus": 1}, "dear": {"max_bonus": 4, "chains": 11}}
    lab = make_lab(memory={"conditions": conditions})
    said = run("launch", lab.folder, "--task", "memory", "--yes")
    # (3 × 2 / 2 + 2) / 0.8 people at 7.00, and (11 × 2 / 2 + 2) / 0.8 at 10.00
    assert "cheap: about 7 to come, for up to 49.00" in said
    assert "dear: about 17 to come, for up to 170.00" in said
    assert "Cap: 28 " in said and "Most it can cost: 280.00" in said

    for person in (lab.join(), lab.join()):
        person.answer(person.trial(), 0), person.answer(person.trial(), 0)
    costs = {
        line.split()[4]: line.split()[-2] for line in run("status", lab.folder).split("\n")[1:3]
    }
    assert costs == {"cheap": "7.00", "dear": "10.00"}


@sqlite_only
def test_an_advert_is_true_of_every_condition(make_lab, run, monkeypatch):
    conditions = {"a": {"max_bonus": 10}, "b": {}}
    lab = make_lab(memory={"conditions": conditions}, recruitment=PROLIFIC)
    with MockProlific().serving(monkeypatch) as mock:
        draft = ["draft", "--task", "memory", "--url", "https://lab.test", "--places", 4]
        run("prolific", lab.folder, *draft)
    (study,) = mock.studies.values()
    assert "are 2 trials, and a bonus of up to 3.50–10.00 USD" in study["description"]


@sqlite_only
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "exposure_ms = 1000",
            "exposure_ms = 900",
            "exposure_ms was 1000, in the condition glimpse",
        ),
        ("Quick!", "Hurry!", "memory.conditions.glimpse.memory_look was Quick!"),
        ("conditions.stare]", "conditions.gaze]", "its conditions were glimpse, stare"),
        ('tasks = ["memory", ', "tasks = [", "memory is no longer in `tasks`"),
    ],
)
def test_live_conditions_cannot_change(lab, old, new, message):
    lab.launch("memory")
    with pytest.raises(InputError, match=message):
        lab.edit(old, new)


@sqlite_only
def test_a_lone_condition_gets_a_warning(make_lab, run):
    lab = make_lab(memory={"conditions": {"short": {"exposure_ms": 1000}}})
    assert "Everyone will be in the one condition" in run("launch", lab.folder, "--dry-run")


def test_text_may_also_stand_in_a_table_of_its_own(tmp_path):
    study = study_with(tmp_path, '[memory.conditions.Long-Wait.text]\nmemory_look = "Look."\n')
    (condition,) = study.tasks["memory"].conditions
    assert (condition.name, condition.text) == ("long_wait", {"memory_look": "Look."})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("[memory.conditions.a]\nexposure = 1", "conditions.a.exposure is not .* exposure_ms"),
        ("[memory.conditions.a]\nexposure_ms = 0", "memory.conditions.a.exposure_ms is 0"),
        ('[memory.conditions.a]\nmemory_lok = "x"', "did you mean memory_look"),
        ('[memory.conditions.a]\nmemory_look = "{x}"', "conditions.a.memory_look has {x}"),
        ('[memory.conditions.a]\nadvert_memory = "x"', "advert_memory is not a known key"),
        ("[memory.condition.a]", "did you mean conditions"),
        ("[memory.conditions]\nexposure_ms = 1", "needs a table of its own"),
        ("[[memory.conditions]]", "needs a table of its own"),
        ("[memory.short]", "is it .memory.conditions.short"),
        ("[conditions.short]", "conditions belong to a task"),
        ('[memory.conditions."a/b"]', "needs another name"),
        ("[memory.conditions.1]", "needs another name"),
        ("[memory.conditions.a]\n[memory.conditions.A]", "is there twice"),
    ],
)
def test_a_mistake_in_a_condition_is_named(tmp_path, lines, message):
    with pytest.raises(InputError, match=f"study.toml: .*{message}"):
        study_with(tmp_path, lines)
