from dataclasses import replace

import numpy as np
import pytest
import trimesh

from benchmarks import confusion, planted
from benchmarks.worlds import OF_SHAPE, TRUTHS, World
from viewchain import models
from viewchain.experiments.design.creation import BUILT_IN
from viewchain.experiments.files.tables import write_table
from viewchain.experiments.stimuli.appearance import mesh_appearance
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.experiments.stimuli.sketch import sketch
from viewchain.models import SPHERE, InputError, SO3Model, ViewModel
from viewchain.models.rotations import azimuth_elevation
from viewchain.simulations.views import fit_views, write_results
from viewchain.simulations.views.fitting.results import summary
from viewchain.simulations.views.fitting.theories import THEORIES

SMALL = ViewModel(
    (1, 2, 5),
    (0.005, 0.01),
    (0.2, 0.8),
    lattice_points=200,
    fine_points=600,
    naming_variances=(0.2,),
)
STEPS = ViewModel((1, 1.15, 1.4, 2, 3, 5, 10), (0.0025, 0.005, 0.02), naming_variances=(0.05, 0.2))
COARSE_SO3 = SO3Model(
    (3, 10), (0.0025, 0.01), (0.2,), lattice_points=700, fine_points=700, naming_variances=(0.2,)
)


def numbers(data, model=SMALL):
    return summary(fit_views(data, model, permutations=0))


@pytest.mark.parametrize("kind", TRUTHS)
def test_the_theory_that_made_the_steps_wins(kind):
    """Among them: faces that are unequal or tilted, with words that follow them; and one word."""
    world = World(kind, seed=1, model=STEPS)
    contest = world.contest(world.data(500, 0), with_other=kind == "other_naming")
    assert contest.winner == TRUTHS[kind]
    assert list(contest.theories)[:-1] == [name for name in THEORIES if name in contest.theories]
    if kind != "no_bias":
        assert 0.8 < contest.share_of_ceiling(TRUTHS[kind]).value < 1.3


@pytest.mark.parametrize("kind", ["one_word", OF_SHAPE[1], OF_SHAPE[-1]])
def test_a_weak_bias_is_not_won_by_a_richer_theory(kind):
    world = World(kind, seed=2, bias_share=0.03, model=STEPS)
    winners = {world.contest(world.data(200, seed)).winner for seed in range(4)}
    assert max(map(THEORIES.index, winners)) <= THEORIES.index(TRUTHS[kind])


def test_intervals_of_parameters_cover_the_truth():
    some = [World("ib", 3, beta=beta) for beta in (1.3, 2, 4)]
    some += [World(OF_SHAPE[-1], 3, model=STEPS)]
    judged = [confusion.judge(w, w.contest(w.data(300, seed))) for w in some for seed in range(2)]
    pairs = [pair for outcome in judged for pair in outcome.covered]
    assert all(covered for name, covered in pairs if name == "beta")
    assert np.mean([covered for _, covered in pairs]) >= 0.9


def test_a_ridge_is_shown_as_a_ridge_and_a_peak_as_a_peak():
    def beta(kind, **options):
        world = World(kind, seed=1, model=STEPS, **options)
        return world.contest(world.data(500, 0)).theories["ib"].parameters["beta"]

    flat, sharp = beta("ib", beta=8), beta("ib", beta=1.4, bias_share=0.3)
    assert flat.estimate.low < 5 and flat.estimate.high == 10 and flat.on_edge
    assert 1 <= sharp.estimate.low < 1.4 < sharp.estimate.high <= 5 and not sharp.on_edge


def test_words_do_not_win_on_bots_who_know_only_geometry(data):
    found = numbers(data, STEPS)["objects"]["shoe"]
    assert found["theories"]["winner"] == "axes" and found["r"] > 0.75
    assert found["theories"]["held_out"] == "people" and found["counts"]["steps"] == 10_000
    weights = {k: v["value"] for k, v in found["theories"]["models"]["axes"]["parameters"].items()}
    assert min(weights["left"], weights["right"]) > weights["front"] > weights["bottom"]
    assert (
        "are not needed" in found["finding"][0] or "do not show that words" in found["finding"][0]
    )


def test_on_so3_the_bots_pull_toward_upright_and_upside_down_is_found(data):
    contest = numbers(data, replace(COARSE_SO3, lattice_points=1200, fine_points=1200))
    contest = contest["objects"]["shoe"]["theories"]
    axes = contest["models"]["axes"]
    assert contest["tied"] == ["axes"] and axes["gain"]["interval"][0] > 0.15
    low = {name: each["interval"][0] for name, each in axes["parameters"].items()}
    sideways = axes["parameters"]["sideways"]["interval"][1]
    assert low["upright"] > 2 and low["upside_down"] > 1 > sideways


def test_on_so3_no_pull_on_roll_is_found_where_there_is_none():
    memory = planted.chains(planted.toward_positions(planted.AXES), np.random.default_rng(0), 200)
    found = numbers(planted.dataset(memory), COARSE_SO3)["objects"]["object"]
    assert found["theories"]["winner"] == "axes" and "In roll" not in " ".join(found["finding"])
    for roll in ("upright", "sideways", "upside_down"):
        estimate = found["theories"]["models"]["axes"]["parameters"][roll]
        assert estimate["value"] == pytest.approx(1, abs=0.25)
        assert estimate["interval"][0] < 1 < estimate["interval"][1]


def test_the_silhouette_of_a_box_is_its_projected_area():
    box = trimesh.creation.box([1.6, 0.9, 0.6])
    mesh = Mesh(box.vertices, box.vertex_normals, np.full(8, 0.6), box.faces)
    positions = SPHERE.lattice(40)
    expected = np.abs(positions) @ [0.9 * 0.6, 1.6 * 0.6, 1.6 * 0.9]
    assert np.corrcoef(np.exp(mesh_appearance(mesh, positions)["area"]), expected)[0, 1] > 0.98


def test_shape_wins_when_memory_is_drawn_to_large_silhouettes(tmp_path):
    mesh, lattice = Mesh.read(BUILT_IN / "teapot.ply"), SPHERE.lattice(324)
    (tmp_path / "objects").mkdir()
    (tmp_path / "objects" / "object.ply").write_bytes(mesh.to_ply())
    # The areas come from the other renderer, with its perspective.
    views = models.views_at(*azimuth_elevation(lattice))
    areas = np.array(
        [np.asarray(sketch(mesh, view, Display(), 24))[..., 3].sum() for view in views]
    )
    bias = planted.observer(lattice, (areas / areas.mean()) ** 6)
    data = replace(planted.dataset(planted.chains(bias, np.random.default_rng(0))), folder=tmp_path)
    found = numbers(data)["objects"]["object"]
    assert found["theories"]["best"] == "shape" and found["r"] is None
    assert found["theories"]["models"]["shape"]["parameters"]["area"]["interval"][0] > 0.5
    assert "no names" in found["finding"][0] and "ib" in found["theories"]["left_out"]


def test_theories_are_compared_across_objects():
    each = {f"object {seed}": World("nameability", seed, 0.02).data(100, 0) for seed in range(5)}
    data = replace(
        planted.dataset(),
        memory={name: one.memory["object"] for name, one in each.items()},
        naming={name: one.naming["object"] for name, one in each.items()},
    )
    found = numbers(data)
    these, new = (found["across_objects"][key] for key in ("these_objects", "new_objects"))
    gains = [one["theories"]["models"]["nameability"]["gain"] for one in found["objects"].values()]
    pooled = these["models"]["nameability"]["gain"]
    assert these["winner"] == "nameability" and "other_naming" not in these["tied"]
    assert pooled["value"] == pytest.approx(np.mean([gain["value"] for gain in gains]))
    assert np.ptp(pooled["interval"]) < 0.6 * np.mean([np.ptp(gain["interval"]) for gain in gains])
    assert np.ptp(new["models"]["nameability"]["gain"]["interval"]) > np.ptp(pooled["interval"])


def test_the_interval_of_r_has_the_spread_of_repeated_experiments():
    model = ViewModel((5,), (0.005,), (0.8,), lattice_points=100, fine_points=300)
    rng, alike = np.random.default_rng(0), planted.People(differences=0)
    naming, bias = planted.names(planted.AXES, rng), planted.toward_positions(planted.AXES)
    sets = [planted.dataset(planted.chains(bias, rng, 150, 8, alike), naming) for _ in range(40)]
    fits = [fit_views(each, model, permutations=0, bootstrap=0).objects["object"] for each in sets]
    widths = [fit.densities.r_estimate.high - fit.densities.r_estimate.low for fit in fits[:5]]
    assert np.mean(widths) == pytest.approx(3.92 * np.std([fit.r for fit in fits]), rel=0.3)


def test_a_source_draws_the_model_to_it(data, tmp_path):
    def top_share(source, data=data):
        fit = fit_views(
            data, replace(SMALL, betas=(2,)), permutations=0, bootstrap=0, source=source
        )
        shoe = fit.objects["shoe"].densities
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
    found = fit.objects["object"].densities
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
