"""Data on a circle, and steps without chains, through the commands."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import planted
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.files.tables import write_table
from viewchain.models import Circle, CircleModel, InputError, ViewModel, views_at
from viewchain.simulations.views import AnalysisOptions, analyze_views, fit_views
from viewchain.simulations.views.analysis.results import summary

QUICK = "--permutations", 200, "--beta", 1, "--beta", 2, "--beta", 6, "--no-report"


def result(folder, file, name="hue"):
    return json.loads((folder / file).read_text("utf-8"))["objects"][name]


def write_steps(folder, period, bias, *, people=20, each=150, angles=None):
    """An ordinary memory experiment, with no chains."""
    rng = np.random.default_rng(0)
    stimuli = rng.uniform(0, period, people * each)
    if angles is not None:
        stimuli = rng.choice(angles, len(stimuli))
    responses = (stimuli + bias(stimuli) + rng.normal(0, period / 30, len(stimuli))) % period
    rows = [
        {"object": "line", "participant": n % people, "stimulus_angle": s, "response_angle": r}
        for n, (s, r) in enumerate(zip(stimuli, responses, strict=True))
    ]
    write_table(folder / "trials.csv", list(rows[0]), rows)


def to_the_obliques(angles):
    return 3 * np.sin(np.radians(4 * angles))


def test_peoples_memory_for_hue_is_fitted_with_default_options(shared, run, tmp_path):
    printed = run("simulate", shared / "hue", "--out", tmp_path, "--no-report")
    found = result(tmp_path, "fit.json")
    contest = found["theories"]
    gains = {name: each["gain"]["value"] for name, each in contest["models"].items()}
    # Those of a plain prototype of the step likelihood.
    floors = {
        "free": 0.07,
        "ib": 0.035,
        "categories": 0.018,
        "nameability": 0.014,
        "one_word": 0.008,
    }
    assert all(gains[name] >= floor for name, floor in floors.items()), gains
    assert max(gains, key=gains.get) == "free" and gains["ib"] > gains["one_word"]
    assert contest["models"]["ib"]["share_of_ceiling"]["interval"][0] > 0.5
    assert gains["shape"] > 0.03
    assert (contest["steps"], contest["units"], contest["held_out"]) == (24_600, 35, "people")
    assert found["provenance"] == ["human"] and found["r"] > 0.4 and found["finding"][0] in printed


def test_peoples_chains_of_hues_are_analysed_with_default_options(shared, run, tmp_path):
    printed = run("analyze", shared / "hue", "--out", tmp_path, "--no-report")
    found = result(tmp_path, "analysis.json")
    assert not found["mixing"]["mixed"] and "within one person" in printed and "roll" not in printed
    # The mean error falls through zero near these angles.
    angles = sorted(mode["angle_deg"] for mode in found["modes"])
    assert angles == pytest.approx([60, 170, 340], abs=15)
    assert not found["prior"]["observer_fits"] and "cannot give the prior's weights" in printed
    assert sum(mode["prior_weight"]["value"] for mode in found["modes"]) == pytest.approx(1)


def test_steps_alone_are_fitted_on_a_circle_of_any_period(run, tmp_path):
    write_steps(tmp_path, 180, to_the_obliques)
    assert "--period 180" in run("simulate", tmp_path, "--out", tmp_path / "o", fails=True)
    run("simulate", tmp_path, "--out", tmp_path / "o", "--period", 180, *QUICK)
    found = result(tmp_path / "o", "fit.json", "line")
    assert found["r"] is None and "memory.csv is missing" in found["left_out"]["the paper's fit"]
    assert found["theories"]["winner"] == "axes"
    assert found["attractors_deg"] == pytest.approx([45, 135], abs=4)
    parameters = found["theories"]["models"]["axes"]["parameters"]
    assert parameters["noise_deg"]["value"] == pytest.approx(6, abs=0.4)

    (tmp_path / "study.json").write_text('{"period": 180}')
    run("analyze", tmp_path, "--out", tmp_path / "a", "--no-report")
    modes = result(tmp_path / "a", "analysis.json", "line")["modes"]
    assert sorted(mode["angle_deg"] for mode in modes) == pytest.approx([45, 135], abs=5)
    assert all(low < 0.5 < high for low, high in (m["prior_weight"]["interval"] for m in modes))


def test_steps_without_a_bias_are_said_to_have_none(run, tmp_path):
    write_steps(tmp_path, 360, np.zeros_like)
    assert "no reliable pull" in run("simulate", tmp_path, "--out", tmp_path / "o", *QUICK)
    assert "no place" in run("analyze", tmp_path, "--out", tmp_path / "a", "--no-report")


@pytest.mark.parametrize(
    "angles", [None, np.arange(0, 360, 45), np.arange(100, 190)], ids=["all", "eight", "a quarter"]
)
def test_a_constant_offset_is_named_and_is_no_pull(run, tmp_path, angles):
    write_steps(tmp_path, 360, lambda stimuli: -5, angles=angles)
    options = "--period", 360, "--no-report"
    fitted = run("simulate", tmp_path, "--out", tmp_path / "o", *options)
    analysed = run("analyze", tmp_path, "--out", tmp_path / "a", *options)
    assert "no reliable pull" in fitted and "no place" in analysed
    for printed in (fitted, analysed):
        assert re.search(r"moved by (4\.[5-9]|5\.[0-5])° toward smaller angles", printed)
        assert ("come near only" in printed) == (angles is not None)


def test_a_small_study_says_how_large_a_pull_it_could_miss(run, tmp_path):
    write_steps(tmp_path, 360, np.zeros_like, people=6, each=10)
    printed = run("simulate", tmp_path, "--out", tmp_path / "o", *QUICK)
    assert float(re.search(r"under about ([\d.]+)°", printed)[1]) > 10


def test_chains_from_one_seed_are_not_said_to_drift_or_converge():
    rng = np.random.default_rng(0)
    memory = planted.circle_chains(
        Circle(), np.zeros_like, rng, 300, 20, planted.People(noise_deg=6)
    )
    walks = memory.views.reshape(300, 21)
    memory = replace(memory, views=(walks - walks[:, :1] + 100).reshape(-1, 1))
    analysis = analyze_views(
        planted.dataset(memory, space=Circle()), AnalysisOptions(bootstrap=100)
    )
    found = summary(analysis)["objects"]["object"]
    assert found["converged_at"] is None and not found["mixing"]["mixed"]
    assert "only be where they began" in found["finding"][0] and not found["prior"]["peaks"]


def test_the_period_changes_nothing_but_the_unit():
    def fitted(period):
        rng, circle, scale = np.random.default_rng(0), Circle(period), period / 360
        people = planted.People(noise_deg=9 * scale)
        memory = planted.circle_chains(
            circle, lambda s: scale * to_the_obliques(s / scale), rng, 60, 10, people
        )
        naming = planted.circle_names(circle, scale * np.array([45, 135, 225, 315]), rng)
        model = CircleModel((1, 3), (0.04,), (0.05,), naming_variances=(0.0125,))
        data = planted.dataset(memory, naming, space=circle)
        return fit_views(data, model, permutations=100).objects["object"]

    whole, half = fitted(360), fitted(180)
    assert (half.r, half.p_value) == pytest.approx((whole.r, whole.p_value), abs=1e-4)
    gains = [fit.contest.ranking.gain("categories").value for fit in (whole, half)]
    assert gains[0] > 0.01 and gains[1] == pytest.approx(gains[0], abs=1e-4)


def write_azimuths(folder):
    """Chains on a circle, written as 3D views whose elevation and roll are 0."""
    memory = planted.circle_chains(Circle(), to_the_obliques, np.random.default_rng(0), 300)
    nodes = memory.nodes
    rows = [
        {"object": "hue", "chain": chain, "iteration": iteration, "participant": who}
        | dict(zip(("qx", "qy", "qz", "qw"), views_at(angle, 0), strict=True))
        for chain, iteration, who, angle in zip(
            nodes.chains, nodes.iterations, nodes.participants, memory.views[:, 0], strict=True
        )
    ]
    write_table(folder / "memory.csv", list(rows[0]), rows)


def test_views_that_never_roll_get_no_word_about_roll(run, tmp_path):
    write_azimuths(tmp_path)
    printed = run("analyze", tmp_path, "--out", tmp_path / "a", "--bootstrap", 100)
    assert "roll" not in printed.lower().replace(str(tmp_path).lower(), "")
    found = result(tmp_path / "a", "analysis.json")
    assert not found["convergence"]["roll_drifts"]
    assert not any(mode["roll_modes_deg"] for mode in found["modes"])
    assert "column called angle" in found["left_out"]["the prior"]
    assert "column called angle" in run("simulate", tmp_path, "--out", tmp_path / "o", fails=True)


def test_angles_are_not_fitted_on_the_sphere(run, tmp_path):
    write_steps(tmp_path, 360, np.zeros_like)
    assert "holds angles" in run(
        "simulate", tmp_path, "--out", tmp_path / "o", "--space", "so3", fails=True
    )
    with pytest.raises(InputError, match="give a CircleModel"):
        fit_views(read_dataset(tmp_path), ViewModel())
