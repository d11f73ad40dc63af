"""Studies of hue and of orientation."""

import numpy as np
import pytest
from PIL import ImageColor
from skimage.color import rgb2lab

from tests.conftest import csv_rows, sqlite_only
from tests.experiments.lab import assert_chains_whole, reproduction_of
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.design.creation import create_study, edit_settings
from viewchain.experiments.design.study import load_study
from viewchain.experiments.refusals import Refused
from viewchain.experiments.stimuli.hues import wheel_colors
from viewchain.models import InputError


def test_the_wheel_has_one_lightness_and_chroma_and_no_color_is_clipped():
    wheel = wheel_colors()
    rgb = np.array([ImageColor.getrgb(color) for color in wheel.values()])
    assert rgb.min() > 0 and rgb.max() < 255
    lightness, a, b = rgb2lab(rgb / 255).T
    assert np.abs(lightness - 70).max() < 0.3 and np.abs(np.hypot(a, b) - 38).max() < 0.6
    off = (np.degrees(np.arctan2(b, a)) - list(wheel) + 180) % 360 - 180
    assert np.abs(off).max() < 1


@sqlite_only
def test_the_wheel_is_turned_at_random_on_each_trial(make_lab):
    lab = make_lab(objects=["hue"], memory={"chains": 200, "trials_per_participant": 200})
    lab.join(bot=True).work()
    turns = [trial.stimulus["wheel_deg"] for trial in lab.rows("trials")]
    assert len(set(turns)) == 200 and np.histogram(turns, 4, (0, 360))[0].min() > 30


@sqlite_only
@pytest.mark.parametrize(("name", "period", "margin"), [("hue", 360, 30), ("orientation", 180, 15)])
def test_errors_are_measured_the_short_way_round(make_lab, name, period, margin):
    person = make_lab(objects=[name]).join()
    task = person.batch.task

    def judge(shown, given):
        verdict = task.judge({"view": [shown]}, reproduction_of([given]))
        return verdict.feedback["error_deg"], verdict.hit

    assert judge(period - 4, 6) == judge(6, period - 4) == (10, True)
    assert judge(0, margin + 1) == (margin + 1, False)
    trial = person.trial()
    for view in ([0, 0, 0, 1], [], [-1], [period + 1]):
        with pytest.raises(Refused, match="one angle"):
            person.send(trial, reproduction_of(view))


@pytest.mark.parametrize(("name", "period"), [("hue", 360), ("orientation", 180)])
def test_a_circles_export_is_read_with_its_period(make_lab, run, tmp_path, name, period):
    lab = make_lab(objects=[name])
    lab.launch()
    lab.fill("memory")
    lab.fill("naming")
    assert_chains_whole(lab.database)
    run("export", lab.folder, "--out", tmp_path)
    data = read_dataset(tmp_path)
    assert data.space.period == period and data.objects() == [name]
    assert data.memory[name].views.shape == (9, 1)
    assert data.naming[name].views[:, 0].tolist() == [period * n / 4 for n in range(4)]
    assert (data.colors is not None) == (name == "hue")

    codebook = (tmp_path / "codebook.md").read_text("utf-8")
    assert "quaternion" not in codebook
    for path in tmp_path.glob("*.csv"):
        header = path.read_text("utf-8").splitlines()[0].split(",")
        assert [column for column in header if f"`{column}`" not in codebook] == []
    assert {row["condition"] for row in csv_rows(tmp_path / "memory.csv")} == {"memory"}


@pytest.mark.parametrize("name", ["hue", "orientation"])
def test_a_circles_defaults_hold_without_their_keys_and_speak_of_no_object(tmp_path, name):
    written = create_study(tmp_path, [name])
    (tmp_path / "study.toml").write_text(f'stimulus = "{name}"\ntasks = ["memory", "naming"]')
    (tmp_path / "text.toml").unlink()
    bare = load_study(tmp_path)
    assert (bare.tasks, bare.text) == (written.tasks, written.text)
    assert [key for key, text in bare.text.items() if "object" in text] == ["no_webgl"]


def test_what_needs_a_mesh_is_refused_by_name(run, tmp_path):
    assert "a study of its own" in run(
        "init", tmp_path, "--object", "hue", "--object", "shoe", fails=True
    )
    run("init", tmp_path, "--object", "Hue")
    assert "is a study of colors" in run("add-object", tmp_path, "chair.obj", fails=True)
    render = ["render", tmp_path, "--object", "hue", "--out", tmp_path / "out"]
    assert "is a study of colors" in run(*render, fails=True)
    edit_settings(tmp_path, tasks=["canonical"])
    with pytest.raises(InputError, match="canonical cannot run on colors"):
        load_study(tmp_path)
