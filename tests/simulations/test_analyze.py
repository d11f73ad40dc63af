import json
import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import calibration, planted
from viewchain.models import SPHERE, InputError, ViewModel
from viewchain.simulations.views import AnalysisOptions, analyze_views, write_analysis
from viewchain.simulations.views.analysis.results import summary
from viewchain.simulations.views.evidence import gather_chains
from viewchain.simulations.workers import Workers

QUICK = AnalysisOptions(bootstrap=100, rotations=200)


def numbers(data, **options):
    return next(iter(summary(analyze_views(data, replace(QUICK, **options)))["objects"].values()))


def converge(bias, seed, **options):
    data = planted.dataset(planted.chains(bias, np.random.default_rng(seed), **options))
    return gather_chains(data, "object", ViewModel()).convergence


def misses(found, centres):
    """Degrees from each centre to the nearest mode."""
    positions = np.array([mode["position"] for mode in found["modes"]])
    return SPHERE.angles_deg(centres[:, None], positions).min(axis=1)


@pytest.mark.parametrize("count", [4, 6, 8])
def test_planted_modes_are_recovered(count):
    rng = np.random.default_rng(count)
    centres = planted.scattered(rng, count)
    data = planted.dataset(planted.chains(planted.toward_positions(centres), rng))
    found = numbers(data, modes=None)
    assert len(found["modes"]) == count and misses(found, centres).max() < 5
    assert not any(mode["roll_modes_deg"] for mode in found["modes"])
    default = numbers(data)
    assert len(default["modes"]) == 6
    assert any(f"--modes {count}" in note for note in default["notes"]) == (count != 6)


def test_the_bots_bias_is_recovered(data):
    found = numbers(data, rotations=1000)
    assert (
        3 <= found["converged_at"] <= 14 and found["pooled_iterations"][0] == found["converged_at"]
    )
    assert misses(found, planted.AXES).max() < 5 and found["best_mode_count"] == 6
    for mode in found["modes"]:
        assert sorted(np.abs(mode["roll_modes_deg"])) == pytest.approx([0, 180], abs=10)
        assert mode["roll_axis"] == ("front" if mode["face"] in ("top", "bottom") else "top")
    assert found["naming_entropy"]["fall"] > 0.1 and found["naming_entropy"]["p_value"] < 0.05
    assert 2 <= found["convergence"]["to_seeds"]["last_significant_change"] <= 10
    assert found["counts"]["memory_participants"] == 100


def test_roll_peaks_keep_their_sign():
    bias = planted.toward_views(planted.AXES[:4], [50])
    found = numbers(planted.dataset(planted.chains(bias, np.random.default_rng(0), 200)), modes=4)
    assert [mode["roll_modes_deg"] for mode in found["modes"]] == [[pytest.approx(50, abs=5)]] * 4


@pytest.mark.parametrize("seed", range(3))
def test_slow_drift_is_not_called_converged(seed):
    calm = planted.People(noise_deg=4)
    assert (
        converge(planted.toward_positions(planted.AXES, 0.04), seed, people=calm).converged_at
        is None
    )
    assert converge(planted.toward_positions(planted.AXES[:1], 0.02), seed).verdict == "drifting"


def test_drift_that_passes_the_divergence_tests_is_not_called_converged():
    bias = planted.toward_positions(planted.AXES[:1], 0.015)
    found = numbers(planted.dataset(planted.chains(bias, np.random.default_rng(0))))
    assert (found["convergence"]["to_seeds"]["last_significant_change"] or 0) < 10
    assert found["converged_at"] is None and "still drifting" in found["notes"][0]


def test_drift_in_roll_alone_is_noted():
    to_faces = planted.toward_positions(planted.AXES, 0.5)
    to_upright = planted.toward_views(planted.AXES, [0], 0.04)
    memory = planted.chains(lambda *at: to_faces(*at) + to_upright(*at), np.random.default_rng(0))
    found = numbers(planted.dataset(memory))
    assert found["converged_at"] and "roll is still drifting" in found["notes"][0]


def test_a_random_walk_has_no_modes():
    memory = planted.chains(
        planted.toward_positions(planted.AXES, 0), np.random.default_rng(0), 200
    )
    found = numbers(planted.dataset(memory))
    assert found["best_mode_count"] is None and "no clear clusters" in found["notes"][-1]


def test_chains_without_a_bias_or_a_plateau_say_so():
    assert converge(planted.toward_positions(planted.AXES, 0), 0).verdict == "unchanged"
    assert converge(planted.toward_positions(planted.AXES, 0.9), 0, length=3).converged_at is None


def test_tests_reject_null_data_at_about_their_rate():
    """A small `benchmarks.calibration`, under the routing that makes people matter most."""
    people = planted.People(trials=40, overlap=0)

    def one(seed):
        return calibration.rejections(calibration.null_data(seed, people, 200), 100)

    results = [one(seed) for seed in range(8)]
    rates = {test: np.mean([each[test] for each in results]) for test in results[0]}
    assert max(rates.values()) <= 0.25 and 0.02 < np.mean(list(rates.values())) < 0.12, rates


def test_canonical_views_are_set_against_the_late_responses(data):
    rng = np.random.default_rng(0)
    at_faces, between = (
        numbers(replace(data, naming={}, canonical={"shoe": planted.typical_views(centres, rng)}))
        for centres in (planted.AXES[[0, 2, 3]], np.array([[0.6, 0.55, 0.6], [-0.6, 0.55, 0.6]]))
    )
    assert at_faces["canonical"]["r"] > 0.5 and at_faces["canonical"]["p_value"] < 0.05
    assert between["canonical"]["r"] < 0 and between["canonical"]["p_value"] > 0.5
    upside_down = at_faces["canonical"]["upside_down"]
    assert upside_down["canonical"]["interval"] == pytest.approx([0, 0.037], abs=1e-3)  # Wilson's
    assert upside_down["memory"]["interval"][0] > 0.25


def test_it_does_what_the_files_allow(data):
    names_only = numbers(replace(data, memory={}))
    assert names_only["modes"] == [] and 0 < names_only["nameability"]["mean_of_views"] < 1
    assert "memory.csv is missing" in names_only["left_out"]["chains"]
    with pytest.raises(InputError, match=r"no rows in memory\.csv, naming"):
        analyze_views(replace(data, memory={}, naming={}))
    with pytest.raises(InputError, match="bootstrap must be from 100"):
        AnalysisOptions(bootstrap=10**6)


def test_results_do_not_depend_on_the_workers_or_other_objects(data):
    both = replace(data, memory=data.memory | {"a": data.memory["shoe"]})
    alone, together = (
        summary(analyze_views(each, QUICK, workers=Workers(n)))["objects"]["shoe"]
        for each, n in ((data, 1), (both, 2))
    )
    assert alone == together


def test_a_report_of_small_odd_data(tmp_path):
    rng, odd = np.random.default_rng(0), "</script><b>a/$x_$"
    memory = planted.chains(planted.toward_positions(planted.AXES), rng, 12, 25)
    naming = planted.names(planted.AXES, rng, views=60)
    naming = replace(naming, words=[f"${word}^<b>" for word in naming.words])
    one_step = planted.chains(planted.toward_positions(planted.AXES), rng, 10, 1)
    data = replace(
        planted.dataset(canonical=planted.typical_views(planted.AXES, rng, 1)),
        memory={odd: memory, "short": one_step},
        naming={odd: naming},
    )
    write_analysis(analyze_views(data, QUICK), tmp_path)
    assert (
        json.loads((tmp_path / "analysis.json").read_text())["objects"][odd]["counts"]["chains"]
        == 12
    )
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Simulated data" in report and "<b>" not in report and "Left out: canonical" in report
    assert {link[0] for link in re.findall(r'(?:src|href)="([^"]*)', report)} == {"d", "#"}
    assert len(list((tmp_path / "figures").glob("*-kdes-from-24.p*"))) == 2
