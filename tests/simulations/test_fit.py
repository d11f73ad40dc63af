import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from viewchain.models import InputError, ViewModel, fibonacci_lattice
from viewchain.models.projection import project, unproject
from viewchain.simulations.views import fit_views, write_results
from viewchain.simulations.views.fitting.results import summary
from viewchain.simulations.workers import Workers

SMALL = ViewModel((1, 2, 5), (0.0025, 0.01), (0.05, 0.4), lattice_points=120, fine_points=600)


def changed(data, name="shoe", nodes=slice(None), views=slice(None), turn=None, **naming_changes):
    """The data under another name, with only some rows, or with the chains turned."""
    memory, naming = data.memory["shoe"], data.naming["shoe"]
    turned = (Rotation.from_quat(memory.views) * turn).as_quat() if turn else memory.views
    memory = replace(memory, nodes=memory.nodes[nodes], views=turned[nodes])
    naming = replace(naming, views=naming.views[views], counts=naming.counts[views])
    return replace(data, memory={name: memory}, naming={name: replace(naming, **naming_changes)})


def joined(first, second):
    return replace(first, memory=first.memory | second.memory, naming=first.naming | second.naming)


def test_the_fit_finds_the_bots_bias(data):
    fit = fit_views(data, bootstrap=0).objects["shoe"].densities
    assert fit.p_value < 0.001 and len(fit.null) == 10_000
    assert fit.parameters["beta"] > 1 and not fit.one_word
    assert fit.r > 0.75 and fit.r > fit.one_word_r + 0.1


def test_a_bias_unrelated_to_the_naming_is_not_found(data):
    turns = Rotation.random(20, rng=0)
    unrelated = [changed(data, turn=turn) for turn in turns]
    p = [
        fit_views(each, SMALL, permutations=200, bootstrap=0).objects["shoe"].densities.p_value
        for each in unrelated
    ]
    assert sum(value < 0.05 for value in p) <= 3 and 0.3 < np.mean(p) < 0.7
    assert (
        fit_views(unrelated[0], permutations=1000, bootstrap=0).objects["shoe"].densities.p_value
        > 0.05
    )


def test_results_do_not_depend_on_the_workers(data):
    one, two = (fit_views(data, SMALL, (), 300, 7, Workers(n)).objects["shoe"] for n in (1, 2))
    assert np.array_equal(one.densities.surface, two.densities.surface)
    assert np.array_equal(one.densities.null, two.densities.null)
    assert one.contest.numbers() == two.contest.numbers()
    assert not np.array_equal(
        one.densities.null, fit_views(data, SMALL, (), 300, 8).objects["shoe"].densities.null
    )


def test_objects_share_the_sigma_s_with_the_best_mean(data):
    both = joined(data, changed(data, "van", turn=Rotation.random(rng=1)))
    alone = [
        fit_views(both, SMALL, [name], 0, bootstrap=0).objects[name].densities
        for name in ("shoe", "van")
    ]
    assert len({fit.parameters["sigma_s"] for fit in alone}) == 2
    best = SMALL.sigma_ss[sum(fit.surface.max(axis=(0, 1)) for fit in alone).argmax()]
    together = fit_views(both, SMALL, permutations=0, bootstrap=0).objects.values()
    assert [fit.parameters["sigma_s"] for fit in together] == [best, best]


def test_thin_last_iterations_do_not_spoil_the_fit(data, tmp_path):
    memory = data.memory["shoe"]
    unfinished = changed(data, nodes=(memory.nodes.iterations < 18) | (memory.nodes.chains < 2))
    fit = fit_views(unfinished, SMALL, permutations=0, bootstrap=0)
    whole = fit_views(data, SMALL, permutations=0, bootstrap=0).objects["shoe"].densities
    assert fit.objects["shoe"].densities.r == pytest.approx(whole.r, abs=0.05)
    write_results(fit, tmp_path, report=False)
    assert "20 is reached by 2 of 500" in (tmp_path / "fit.json").read_text()


def test_one_deep_chain_does_not_decide_what_counts_as_converged(data):
    memory = data.memory["shoe"]
    shallow, with_one_deep = (
        fit_views(
            changed(data, nodes=nodes),
            ViewModel((2,), (0.005,), (0.4,)),
            permutations=0,
            bootstrap=0,
        )
        for nodes in (
            memory.nodes.iterations <= 8,
            (memory.nodes.iterations <= 8) | (memory.nodes.chains == 0),
        )
    )
    assert with_one_deep.objects["shoe"].densities.jsd == pytest.approx(
        shallow.objects["shoe"].densities.jsd, abs=0.005
    )


def test_holes_and_a_word_that_may_mean_no_answer_are_noted(data):
    words = ["NA", *data.naming["shoe"].words[1:]]
    holed = changed(data, nodes=np.arange(10_500) != 3, words=words)
    notes = " ".join(
        summary(fit_views(holed, SMALL, permutations=0, bootstrap=0))["objects"]["shoe"]["notes"]
    )
    assert "exclusion: 1." in notes and "NA was taken as a word" in notes


def test_a_beta_below_one_is_one_word_unless_stopped_early(data, tmp_path):
    model = replace(SMALL, betas=(0.2, 0.6))
    write_results(fit_views(data, model, permutations=0, bootstrap=0), tmp_path, report=False)
    numbers = json.loads((tmp_path / "fit.json").read_text())["objects"]["shoe"]
    assert numbers["r"] == pytest.approx(numbers["one_word_r"]) and numbers["p_value"] is None
    assert "single word" in numbers["notes"][0]
    assert (
        not fit_views(data, replace(model, ib_steps=1), permutations=0, bootstrap=0)
        .objects["shoe"]
        .densities.one_word
    )


def test_data_too_thin_to_fit_are_named(data):
    memory, naming = data.memory["shoe"], data.naming["shoe"]
    from_the_front = Rotation.from_quat(naming.views).inv().apply([0, 0, 1])[:, 2] > 0
    for thin, message in [
        (changed(data, nodes=memory.nodes.iterations == 0), "0 chain"),
        (changed(data, nodes=memory.nodes.iterations > 0), "no iteration 0"),
        (changed(data, nodes=memory.nodes.iterations != 3), "no iteration 3"),
        (changed(data, views=slice(5)), "5 named view"),
        (changed(data, views=from_the_front), "do not cover the sphere"),
        (changed(data, counts=np.ones((1944, 1))), "the same words"),
        (replace(data, memory={}), "memory.csv is missing"),
    ]:
        with pytest.raises(InputError, match=message):
            fit_views(thin, SMALL)
    with pytest.raises(InputError, match=r"naming\.csv is missing"):
        fit_views(replace(data, naming={}), SMALL, bootstrap=0)


def test_the_output_folder(data, tmp_path):
    odd = "<b>a/$x_$"
    words = [f"${word}^" for word in data.naming["shoe"].words]
    both = joined(changed(data, odd, words=words), changed(data, "thin", views=slice(5)))
    model = replace(SMALL, lattice_points=324, fine_points=1600)
    write_results(fit_views(both, model, permutations=50), tmp_path)

    numbers = json.loads((tmp_path / "fit.json").read_text())
    assert numbers["fitted_together"] == [odd] and list(numbers["left_out"]) == ["thin"]
    assert numbers["input_sha256"] == data.hashes
    (path,) = tmp_path.glob("*.npz")
    with np.load(path) as arrays:
        assert arrays["viewspace"].shape == (324, 324) and arrays["lattice"].shape == (324, 3)
        for kde in (arrays["memory_kde"], arrays["model_kde"]):
            assert kde.shape == (21, 1600) and kde.sum(axis=1) == pytest.approx(1)
        r = np.corrcoef(arrays["memory_kde"].ravel(), arrays["model_kde"].ravel())[0, 1]
    assert numbers["objects"][odd]["r"] == pytest.approx(r, abs=1e-5)

    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Simulated data" in report and "Not fitted: thin" in report and "<b>" not in report
    assert f"{r:.3f}" in report and "edge of its grid" in report
    assert {link[0] for link in re.findall(r'(?:src|href)="([^"]*)', report)} == {"d"}
    assert (
        sorted(path.suffix for path in (tmp_path / "figures").iterdir())
        == [".pdf"] * 11 + [".png"] * 11
    )


def test_the_map_puts_a_point_where_it_reads_it():
    points = fibonacci_lattice(200)
    assert unproject(*project(points)) == pytest.approx(points)
