"""Stored designs, as later releases meet them."""

import json

import pytest
from sqlalchemy.exc import IntegrityError

from viewchain.experiments.database import tables
from viewchain.experiments.design import stored as design
from viewchain.experiments.design.settings import DEFAULT_TASKS, Question, Terms
from viewchain.experiments.design.wording import task_text
from viewchain.experiments.recruitment.offers import Offer
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.tasks.memory import Memory
from viewchain.experiments.tasks.registry import task_class
from viewchain.experiments.tasks.stimulus_kinds import VIEWS_3D

COMMON = (
    "trials_per_participant practice_trials practice_pass_mark max_practice_trials "
    "max_misses_in_a_row max_interruptions max_bonus"
)
VERSIONS = {"memory": 2, "naming": 1, "canonical": 1, "words": 1, "learning": 1}
STORED = {
    task_class("memory"): f"{COMMON} stimulus_kind chains iterations "
    "matching exposure_ms blank_ms margin_deg",
    task_class("naming"): f"{COMMON} stimulus_kind views names_per_view words",
    task_class("canonical"): f"{COMMON} stimulus_kind responses",
    task_class("words"): f"{COMMON} responses min_words",
    task_class("learning"): f"{COMMON} domain colors terms chains generations examples_per_term "
    "training_rounds examples_in_view words",
    Display: "field_of_view_deg light ambient background",
    Offer: "title consent debrief text questions recruiter desktop_only fee_percent terms",
    Terms: "base_pay minutes max_participants completion_code completion_url",
    Question: "name text choices",
}


def test_what_is_stored_does_not_change_without_an_upgrade():
    """If this fails, see whether the task needs a step in `upgrades`, or an offer a migration."""
    fields = {model: set(model.model_fields) for model in STORED}
    assert fields == {model: set(names.split()) for model, names in STORED.items()}
    assert {name: design.design_version(task_class(name)) for name in DEFAULT_TASKS} == VERSIONS


@pytest.mark.parametrize("change", [{"memory_new": "A new text."}, {"memory_look": "Look!"}])
def test_a_release_that_adds_or_rewords_a_default_text_keeps_the_live_batch(
    lab, run, tmp_path, monkeypatch, change
):
    (lab.folder / "text.toml").write_text("")
    lab.launch("memory")
    early = lab.join().work()
    for key, text in change.items():
        monkeypatch.setitem(task_text(Memory, VIEWS_3D), key, text)
    lab.edit("chains = 3", "chains = 4")
    lab.launch("memory")
    late = lab.join().work()
    assert late.batch.id == early.batch.id == lab.rows("batches", cohort="live")[-1].id
    assert lab.rows("batches", cohort="live")[0].design["text"] == early.batch.design.text
    assert "2 (2 finished)" in run("export", lab.folder, "--out", tmp_path / "data")


def test_a_release_that_renames_a_setting_opens_the_old_design(lab, run, tmp_path, monkeypatch):
    lab.launch("memory")
    lab.join().work()
    with lab.database.write() as connection:  # as a release with the earlier name stored them
        for batch in connection.execute(tables.batches.select().filter_by(task="memory")).all():
            batch.design["task"]["tolerance"] = batch.design["task"].pop("margin_deg")
            connection.execute(
                tables.batches.update().filter_by(id=batch.id).values(design=batch.design)
            )

    assert "cannot read the settings" in run("status", lab.folder, fails=True)

    def rename(settings):
        settings["margin_deg"] = settings.pop("tolerance")

    monkeypatch.setattr(Memory, "upgrades", (*Memory.upgrades, rename))
    lab.edit("chains = 3", "chains = 4")
    lab.launch("memory")
    run("export", lab.folder, "--out", tmp_path / "data")
    (batch,) = json.loads((tmp_path / "data/study.json").read_text())["batches"]
    assert (batch["design"]["version"], batch["design"]["task"]["margin_deg"]) == (3, 45)
    monkeypatch.setattr(Memory, "upgrades", Memory.upgrades[:-1])
    assert "newer viewchain" in run("status", lab.folder, fails=True)


def test_the_database_itself_allows_one_live_batch_for_a_task_object_and_condition(lab):
    lab.launch("memory")
    twin = lab.rows("batches", cohort="live")[0]._asdict() | {"id": 999}
    with pytest.raises(IntegrityError), lab.database.write() as connection:
        connection.execute(tables.batches.insert(), twin)
    with lab.database.write() as connection:
        connection.execute(tables.batches.insert(), twin | {"condition": "another"})
