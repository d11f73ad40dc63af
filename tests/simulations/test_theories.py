from dataclasses import replace

import numpy as np
import pytest
from simulations.views.fitting.theories import THEORIES

from benchmarks import confusion, planted
from experiments.dataset.tables import write_table
from models import InputError, SO3Model, ViewModel
from simulations.views import fit_views, write_results

SMALL = ViewModel((1, 2, 5), (0.005, 0.01), (0.2, 0.8), lattice_points=200, fine_points=600)
COARSE_SO3 = SO3Model((3, 10), (0.0025, 0.01), (0.2,), lattice_points=700, fine_points=700)


@pytest.mark.parametrize("theory", THEORIES)
def test_the_theory_that_generated_the_chains_wins(theory):
    contest = confusion.contest(theory, SMALL, seed=1)
    assert contest.tied[0] == theory
    if theory in ("axes", "frequency"):
        assert contest.numbers()["models"][theory]["minus"]["ib"]["interval"][0] > 0.1
    if theory != "no_bias":
        assert contest.theories[theory].held_out_r < contest.ceiling.mean()


def test_ib_does_not_win_because_words_follow_the_axes():
    assert confusion.contest(confusion.AXES_NAMED, SMALL, seed=1).tied[0] == "axes"


def test_the_interval_of_r_has_the_spread_of_repeated_experiments():
    model = ViewModel((5,), (0.005,), (0.8,), lattice_points=100, fine_points=300)
    rng, alike = np.random.default_rng(0), planted.People(differences=0)
    naming, bias = planted.names(planted.AXES, rng), planted.toward_positions(planted.AXES)
    sets = [planted.dataset(planted.chains(bias, rng, 150, 8, alike), naming) for _ in range(40)]
    r = [fit_views(each, model, permutations=0, bootstrap=0).objects["object"].r for each in sets]
    fits = [fit_views(each, model, permutations=0).objects["object"] for each in sets[:5]]
    assert np.mean([np.ptp(fit.intervals["r"]) for fit in fits]) == pytest.approx(
        3.92 * np.std(r), rel=0.3
    )
    assert set(fits[0].contest.left_out) == {"frequency", "other_naming"}


def test_a_source_draws_the_model_to_it(data, tmp_path):
    def top_share(source, data=data):
        fit = fit_views(
            data, replace(SMALL, betas=(2,)), permutations=0, bootstrap=0, source=source
        )
        shoe = fit.objects["shoe"]
        return shoe.model_kde[-1] @ (shoe.evidence.chains.fine_lattice[:, 1] > 0)

    from_above = planted.typical_views(planted.AXES[4:5], np.random.default_rng(0))
    rows = [
        dict(zip(("qx", "qy", "qz", "qw"), view, strict=True), object="SHOE", weight=2)
        for view in from_above.views
    ]
    rows.append({"object": "shoe", "qx": 0, "qy": 0, "qz": 0, "qw": 1, "weight": 0})
    write_table(tmp_path / "source.csv", list(rows[0]), rows)
    canonical = top_share("canonical", replace(data, canonical={"shoe": from_above}))
    assert top_share(tmp_path / "source.csv") == pytest.approx(canonical)
    assert canonical > top_share("uniform") + 0.1
    with pytest.raises(InputError, match="needs canonical"):
        top_share("canonical")


def test_sampled_percepts_follow_the_seed(data):
    model = replace(SMALL, sampled_percepts=True)
    first, again, other = (
        fit_views(data, model, permutations=0, seed=seed, bootstrap=0).objects["shoe"].r
        for seed in (0, 0, 1)
    )
    assert first == again != other and min(first, other) > 0.6


@pytest.mark.parametrize("roll_words", [0, 1])
def test_so3_predicts_the_roll_peaks_that_words_imply(roll_words, tmp_path):
    rng = np.random.default_rng(0)
    memory = planted.chains(planted.toward_views(planted.AXES, [0, 180]), rng)
    data = planted.dataset(memory, planted.names(planted.AXES, rng, roll_words))
    fit = fit_views(data, COARSE_SO3, permutations=200, bootstrap=100)
    found = fit.objects["object"]
    sides = [each for each in found.rolls.predictions if each.mode.face not in ("top", "bottom")]
    assert len(sides) == 4 and found.p_value < 0.05
    for each in sides:
        if roll_words:
            assert sorted(np.abs(each.peaks_deg)) == pytest.approx([0, 180], abs=20)
        else:
            assert each.peaks_deg == [] and np.ptp(each.density) < 0.1
    if roll_words:
        write_results(fit, tmp_path)
        assert "The words depend on roll" in (tmp_path / "report.html").read_text("utf-8")
