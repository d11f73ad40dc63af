"""Comparing conditions and data sets. benchmarks/conditions.py measures the rates in full."""

import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from benchmarks import planted
from benchmarks.conditions import SAME, Change, Design, simulated
from viewchain.experiments.dataset import join_datasets, read_dataset
from viewchain.experiments.dataset.conditions import Group
from viewchain.experiments.files.tables import write_table
from viewchain.models import SO3, Circle, CircleModel
from viewchain.simulations.views import build_model, compare_conditions, fit_views
from viewchain.simulations.views.comparison.results import comparison_numbers
from viewchain.simulations.views.evidence import gather_names
from viewchain.simulations.views.fitting.results import summary
from viewchain.simulations.views.pictures import find_mesh
from viewchain.simulations.workers import Workers

CIRCLE = Design(Circle())
SMALL = replace(CIRCLE, chains=100)
ANALYZE = ("--bootstrap", 100, "--rotations", 100)
SIMULATE = ("--beta", 2, "--sigma-p", 0.01, "--permutations", 0, "--bootstrap", 0)


def compared(data):
    return comparison_numbers(compare_conditions(data))


def save(folder, data, names):
    """Write the chains of each condition, under these names. Ids restart in each."""
    folder.mkdir()
    rows = []
    for memory, condition in zip(data.memory.values(), names, strict=True):
        nodes = memory.nodes
        people = nodes.participants - nodes.participants[nodes.iterations > 0].min()
        for chain, iteration, person, view in zip(
            nodes.chains, nodes.iterations, people, memory.views, strict=True
        ):
            row = {"object": "thing", "condition": condition, "provenance": "simulated"}
            row |= {"chain": chain, "iteration": iteration}
            row |= {"participant": f"p{person}" if iteration else ""}
            rows.append(row | dict(zip(data.space.columns, view, strict=True)))
    write_table(folder / "memory.csv", list(rows[0]), rows)
    return folder


def test_without_a_difference_about_one_data_set_in_twenty_is_rejected():
    results = [simulated(SMALL, [SAME, SAME], seed) for seed in range(200)]
    assert 0.01 <= np.mean([each["any"] for each in results]) <= 0.1
    for interval in ("covers strength", "covers noise"):
        assert np.mean([each[interval] for each in results]) >= 0.9


@pytest.mark.parametrize("design", [Design(), CIRCLE], ids=["3D", "circle"])
@pytest.mark.parametrize(
    ("change", "aspect"),
    [(Change(pull=1.5), "strength"), (Change(turn_deg=10), "place"), (Change(noise=1.5), "noise")],
)
def test_a_planted_difference_is_found_and_is_not_taken_for_another(design, change, aspect):
    results = [simulated(design, [SAME, change], seed) for seed in range(5)]
    found = {name: sum(each[name] for each in results) for name in ("strength", "place", "noise")}
    assert found.pop(aspect) == 5
    assert sum(found.values()) <= 1


def test_strong_and_noisy_biases_that_are_equal_do_not_differ_in_place():
    # Here the margin leaves the narrowest windows, in which a curve can most easily follow noise.
    both = Change(pull=1.4, noise=1.4)
    pairs = [compare_conditions(Design().data([both, both], seed)).pairs[0] for seed in range(15)]
    assert sum(pair.contrast.place.p_value < 0.05 for pair in pairs) <= 2


def test_a_margin_that_cuts_off_much_of_the_noise_does_not_weaken_the_bias():
    design = replace(CIRCLE, noise_deg=11)
    results = [simulated(design, [SAME, Change(noise=2)], seed) for seed in range(20)]
    assert np.mean([each["strength ratio"] for each in results]) == pytest.approx(1, abs=0.1)


def test_people_in_both_conditions_are_compared_with_themselves():
    design = replace(CIRCLE, from_trials=True, within_people=True)
    data = design.data([SAME, Change(noise=1.1)], 0)
    (within,) = compared(data)["comparisons"]
    assert (within["people_in_both"], within["differs_in"]) == (60, ["noise"])

    halves = [replace(data, trials={"object": rows}, groups={}) for rows in data.trials.values()]
    (between,) = compared(join_datasets(*halves, labels=("x", "y")))["comparisons"]
    assert (between["people_in_both"], between["differs_in"]) == (0, [])


def test_a_condition_with_no_bias_differs_in_strength_and_has_no_place():
    (found,) = compared(CIRCLE.data([Change(pull=0), SAME], 0))["comparisons"]
    assert found["differs_in"] == ["strength"]
    assert found["strength"]["ratio"] is None and found["place"]["similarity"] is None
    assert found["strength"]["difference_deg"]["interval"][0] > 0
    json.dumps(found, allow_nan=False)


def test_several_conditions_are_corrected_for_their_number():
    found = compared(SMALL.data([SAME, SAME, Change(noise=2)], 0))["comparisons"]
    assert [each["conditions"] for each in found] == [["a", "b"], ["a", "c"], ["b", "c"]]
    assert [each["differs_in"] for each in found] == [[], ["noise"], ["noise"]]
    surest = min(found, key=lambda each: each["p_value"])
    assert surest["p_adjusted"] / surest["p_value"] == pytest.approx(3)


def test_a_finding_without_participants_says_what_it_cannot_show():
    (found,) = compared(replace(SMALL, people_known=False).data([SAME, SAME], 0))["comparisons"]
    assert not found["over_people"] and not found["differs_in"]
    assert {found["p_value"], found["bias_p_value"], found["noise"]["p_value"]} == {None}
    assert "may only reflect who took part" in found["finding"][1]


def test_conditions_with_too_few_steps_or_other_stimuli_are_not_compared():
    data = replace(CIRCLE, from_trials=True).data([SAME, SAME, SAME], 0)
    angles = {key: rows.stimuli[:, 0] for key, rows in data.trials.items()}
    kept = angles["object/a"] < 170, angles["object/b"] > 180, np.arange(20)
    for (key, rows), keep in zip(data.trials.items(), kept, strict=True):
        columns = ("stimuli", "responses", "participants", "chains")
        data.trials[key] = replace(rows, **{name: getattr(rows, name)[keep] for name in columns})
    found = compared(data)
    assert not found["comparisons"]
    assert "too few memory trials" in found["not_compared"]["object/c"]
    assert "overlap by only" in found["not_compared"]["object, b against a"]


def with_names(data, prototypes):
    names = planted.circle_names(Circle(), np.array(prototypes), np.random.default_rng(0))
    return replace(data, naming=dict.fromkeys(data.memory, names))


def test_conditions_of_one_object_are_not_counted_as_objects():
    data = with_names(replace(SMALL, chains=30).data([SAME, SAME], 0), [0, 90, 180, 270])
    model = CircleModel(betas=(2,), sigma_ps=(0.01,), sigma_ss=(0.05,), naming_variances=(0.0125,))
    options = {"permutations": 0, "bootstrap": 100, "workers": Workers(1)}
    found = summary(fit_views(data, model, **options))
    assert found["across_objects"] is None and not found["across_objects_by_condition"]
    assert "other_naming" in found["objects"]["object/a"]["theories"]["left_out"]
    assert found["objects"]["object/a"]["fitted_together"] == ["object/a"]

    data.groups["other"] = Group("other", "b", "b")
    data.memory["other"] = data.memory["object/a"]
    across = summary(fit_views(data, model, **options))["across_objects_by_condition"]
    assert {name: each["objects"] for name, each in across.items()} == {"b": ["object/b", "other"]}


def test_another_languages_words_do_not_change_nameability():
    alone = planted.dataset(SMALL.data([SAME], 0).memory["object/a"], space=Circle())
    data = join_datasets(
        with_names(alone, [0, 120, 240]), with_names(alone, np.arange(6) * 60), labels=("x", "y")
    )
    sizes = [gather_names(data, key, build_model(data)).lexicon_size for key in data.objects()]
    assert sizes == [3, 6]


@pytest.mark.parametrize("space", [SO3, Circle()], ids=["3D", "circle"])
def test_analyze_reports_the_comparison_first_and_only_the_control_as_one(tmp_path, run, space):
    data = Design(space, chains=150, length=4).data([SAME, Change(noise=0.4)], 0)
    folder = save(tmp_path / "data", data, ["delay", "matching"])
    printed = run("analyze", folder, "--out", tmp_path / "out", "--jobs", 1, *ANALYZE)
    found = json.loads((tmp_path / "out" / "analysis.json").read_text())
    (comparison,) = found["comparisons"]
    assert (comparison["object"], comparison["conditions"]) == ("thing", ["delay", "matching"])
    assert comparison["p_value"] < 0.001
    verdict = "“delay” and “matching” differ in noise"
    assert verdict in printed
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert page.index(verdict) < page.index("thing/delay")
    assert (tmp_path / "out" / "figures" / "thing-comparison-1.pdf").is_file()
    announced = [key for key, each in found["objects"].items() if "matching-control" in str(each)]
    assert announced == ["thing/matching"]


def test_conditions_share_their_objects_mesh(tmp_path):
    folder = save(tmp_path / "data", Design(chains=10).data([SAME, SAME], 0), ["a", "b"])
    (folder / "objects").mkdir()
    shoe = files("viewchain.experiments.stimuli") / "objects" / "shoe.ply"
    (folder / "objects" / "thing.ply").write_bytes(shoe.read_bytes())
    assert find_mesh(read_dataset(folder), "thing/b") is not None


def test_both_commands_compare_two_data_sets_alike_whatever_the_jobs(tmp_path, run):
    folders = [
        save(tmp_path / name, SMALL.data([change], seed), [""])
        for seed, (name, change) in enumerate((("en", SAME), ("de", Change(turn_deg=20))))
    ]
    for folder in folders:
        words = [{"view": n, "angle": 6 * n, "word": f"w{n // 15}"} for n in range(60)]
        rows = [row | {"object": "thing"} for row in words]
        write_table(folder / "naming.csv", list(rows[0]), rows)
    (folders[1] / "participants.csv").write_text("participant,flags\np1,fast\n")
    both = (folders[0], "--against", folders[1])
    run("analyze", *both, "--out", tmp_path / "a", "--jobs", 2, "--no-report", *ANALYZE)
    run("simulate", *both, "--out", tmp_path / "s", "--jobs", 1, "--no-report", *SIMULATE)
    analysis = json.loads((tmp_path / "a" / "analysis.json").read_text())
    fit = json.loads((tmp_path / "s" / "fit.json").read_text())
    assert analysis["comparisons"] == fit["comparisons"]
    assert list(fit["objects"]) == ["thing/de", "thing/en"]
    (found,) = fit["comparisons"]
    assert (found["conditions"], found["differs_in"]) == (["en", "de"], ["place"])
    flags = analysis["flags"]
    assert flags["people"] == 40
    assert flags["by_flag"]["fast"]["participants"] == ["de:p1"]
    assert flags["by_flag"]["fast"]["their_responses"] == 50
