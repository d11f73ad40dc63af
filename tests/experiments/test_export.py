import csv
import json

import numpy as np
import pytest

from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.design.creation import BUILT_IN
from viewchain.experiments.running.export import export
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import InputError, angle_between, views_at


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def view(row, prefix=""):
    return [float(row[f"{prefix}q{part}"]) for part in "xyzw"]


def test_every_trial_is_exported_and_the_tables_agree(lab, tmp_path):
    quitter, misser = lab.join(), lab.join()
    quitter.trial()
    misser.answer(misser.trial(), 90)
    lab.now += 301
    lab.join().work().complete({"comments": "Fun."})
    lab.fill("memory")
    lab.fill("naming")
    export(lab.database, tmp_path)

    trials, memory = table(tmp_path / "trials.csv"), table(tmp_path / "memory.csv")
    assert len(trials) == len(lab.rows("trials"))
    assert {trial["status"] for trial in trials} == {"accepted", "rejected", "expired"}
    passed = {
        (t["chain"], t["iteration"]): t
        for t in trials
        if (t["task"], t["kind"], t["status"]) == ("memory", "chain", "accepted")
    }
    assert len(memory) == 9
    for before, node in zip([None, *memory], memory, strict=False):
        angles = (float(node[key]) for key in ("azimuth", "elevation", "roll"))
        assert angle_between(view(node), views_at(*angles)) < 0.01
        if node["iteration"] == "0":
            assert node["participant"] == ""
        else:
            trial = passed[node["chain"], node["iteration"]]
            assert (view(trial, "stimulus_"), view(trial, "response_")) == (
                view(before),
                view(node),
            )
            assert trial["participant"] == node["participant"]
    data = read_dataset(tmp_path)
    assert data.naming["shoe"].counts.sum(axis=1).tolist() == [2, 2, 2, 2]
    assert data.memory["shoe"].provenance == {"human"}
    assert np.array_equal(
        Mesh.read(tmp_path / "objects/shoe.ply").faces, lab.study.mesh("shoe").faces
    )

    codebook = (tmp_path / "codebook.md").read_text("utf-8")
    for path in tmp_path.glob("*.csv"):
        header = path.read_text("utf-8").splitlines()[0].split(",")
        assert [column for column in header if f"`{column}`" not in codebook] == []


def test_cohorts_never_share_a_data_set(lab, tmp_path):
    lab.fill("memory", bot=True)
    person = lab.join()
    person.answer(person.trial())
    written, left_out = export(lab.database, tmp_path)
    assert [each.batch.cohort for each in written + left_out] == ["simulated", "pilot"]
    assert {row["provenance"] for row in table(tmp_path / "memory.csv")} == {"simulated"}

    export(lab.database, tmp_path, Cohort.PILOT)
    assert [row["provenance"] for row in table(tmp_path / "participants.csv")] == ["human"]
    with pytest.raises(InputError, match="different cohorts"):
        export(lab.database, tmp_path, batch_ids=[each.batch.id for each in written + left_out])
    assert json.loads((tmp_path / "study.json").read_text())["cohort"] == "pilot"


def test_an_earlier_design_can_still_be_exported(lab, tmp_path):
    lab.fill("memory")
    lab.now += 10
    lab.edit("exposure_ms = 4000", "exposure_ms = 1000")
    lab.fill("memory")
    (new,), (old,) = export(lab.database, tmp_path)
    assert (old.batch.task.exposure_ms, new.batch.task.exposure_ms) == (4000, 1000)
    export(lab.database, tmp_path, batch_ids=[old.batch.id])
    assert {row["exposure_ms"] for row in table(tmp_path / "trials.csv")} == {"4000.0"}


def test_tasks_that_showed_different_meshes_are_not_joined(lab, tmp_path):
    lab.fill("memory")
    lab.study.add_object("shoe", Mesh.read(BUILT_IN / "van.ply"))
    lab.restart()
    lab.fill("naming")
    with pytest.raises(InputError, match="different meshes of shoe"):
        export(lab.database, tmp_path)


def test_someone_elses_file_is_not_overwritten(lab, tmp_path):
    lab.fill("memory")
    (tmp_path / "memory.csv").write_text("precious")
    with pytest.raises(InputError, match="was not written by `viewchain export`"):
        export(lab.database, tmp_path)
    assert (tmp_path / "memory.csv").read_text() == "precious"
    assert not (tmp_path / "trials.csv").exists()
