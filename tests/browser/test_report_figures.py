"""The figures of both reports in every space: legible, and captioned for that space."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import planted
from tests.browser.phone import assert_readable_on_a_phone
from tests.browser.reading import finding
from tests.simulations.legible import assert_no_small_text
from tests.simulations.small_data import of_3d_views, on_a_circle
from viewchain.experiments.design.creation import BUILT_IN
from viewchain.models import SO3, Circle
from viewchain.simulations.reporting import figures
from viewchain.simulations.views import (
    AnalysisOptions,
    analyze_views,
    fit_views,
    write_analysis,
    write_results,
)
from viewchain.simulations.views.evidence import model_for
from viewchain.simulations.workers import Workers

SIZES = {"lattice_points": 100, "fine_points": 360}
OF_ROLL = r"\b(roll|upright|upside|sideways)\b"
OF_3D = r"\b(faces?|sphere|map|azimuth|elevation|front|silhouette)\b"


@pytest.fixture
def drawn(monkeypatch):
    """All text of the figures that are saved, each of which is checked for small text."""
    texts = []
    cut_for_page = figures.cut_for_page

    def check(figure, pixels):
        assert_no_small_text(figure)
        texts.extend(each.get_text() for each in figure.findobj(lambda a: hasattr(a, "get_text")))
        return cut_for_page(figure, pixels)

    monkeypatch.setattr(figures, "cut_for_page", check)
    return texts


def analyze(data, out):
    options = AnalysisOptions(bootstrap=100, rotations=100, **SIZES)
    write_analysis(analyze_views(data, options), out, workers=Workers(1))


def fit(data, out, **changes):
    model = replace(
        model_for(data),
        betas=(2, 5),
        sigma_ps=(0.01,),
        sigma_ss=(0.1,),
        naming_variances=(0.05,),
        **SIZES,
    )
    found = fit_views(data, replace(model, **changes), permutations=20, bootstrap=100)
    write_results(found, out, workers=Workers(1))


def read(visitor, out, drawn):
    """Return the page, and all that its figures, their captions and its tables say."""
    page = visitor(offline=True).page
    page.goto((out / "report.html").as_uri())
    assert_readable_on_a_phone(page, may_scroll=0)
    assert page.locator("figure").count() == len(list(out.glob("figures/*.png"))) >= 8
    said = page.locator("figcaption, table:not(.facts)").all_text_contents()
    # These chains do not mix, so only the estimate from single trials may be called a prior.
    other_figures = page.locator("figure").filter(has_not=page.get_by_alt_text("The prior"))
    labels = [text for text in drawn if text not in ("The prior, estimated from steps", "prior")]
    captions = " ".join(other_figures.locator("figcaption").all_text_contents() + labels)
    assert not re.search("prior|prefer", captions, re.IGNORECASE)
    finding(page)
    return page, " ".join(said + drawn).lower()


@pytest.mark.parametrize("write", [analyze, fit])
@pytest.mark.parametrize("period", [360, 180])
def test_a_report_on_a_circle(visitor, tmp_path, drawn, write, period):
    if period == 360:
        (tmp_path / "colors.csv").write_text("angle,srgb\n0,#FF0000\n")
    write(on_a_circle(tmp_path, period=period), tmp_path / "out")
    page, said = read(visitor, tmp_path / "out", drawn)
    assert not re.search(f"{OF_ROLL}|{OF_3D}", said)
    assert page.locator("#explorer").count() == 0
    assert ("360" in drawn) == (period == 360) and "180" in drawn
    assert ("the strip under it" in said) == (period == 360)
    assert not re.search(f"{OF_ROLL}|3d views", page.inner_text("body").lower())


@pytest.mark.parametrize("write", [analyze, fit])
@pytest.mark.parametrize("with_roll", [True, False])
def test_a_report_of_3d_views(visitor, tmp_path, drawn, write, with_roll):
    (tmp_path / "objects").mkdir()
    shutil.copy(BUILT_IN / "van.ply", tmp_path / "objects" / "object.ply")
    (tmp_path / "words.csv").write_text("participant,word\n1,side\n2,side\n2,$top\n")
    data = replace(of_3d_views(with_roll=with_roll), folder=tmp_path)
    if write is fit:
        fit(data, tmp_path / "out", space=SO3, lattice_points=500, fine_points=500)
    else:
        analyze(data, tmp_path / "out")
    page, said = read(visitor, tmp_path / "out", drawn)
    assert bool(re.search(OF_ROLL, said)) == with_roll
    assert ("Roll of the stimulus, degrees" in drawn) == (with_roll and write is fit)
    assert "Late responses" in drawn
    if write is analyze:
        shares = page.locator("table", has_text="Share of views")
        assert shares.locator("th").all_text_contents()[1:] == [
            "Canonical",
            "Seeds",
            "Late responses",
        ]


def test_without_participants_the_caption_promises_no_test(visitor, tmp_path, drawn):
    data = on_a_circle(tmp_path)
    memory = data.memory["line"]
    nodes = replace(memory.nodes, participants=np.full_like(memory.nodes.participants, -1))
    analyze(replace(data, memory={"line": replace(memory, nodes=nodes)}), tmp_path / "out")
    _, said = read(visitor, tmp_path / "out", drawn)
    assert "no step is tested" in said and "bonferroni" not in said


def test_a_fit_answers_its_title_and_explains_each_theory_before_using_it(visitor, tmp_path, drawn):
    fit(on_a_circle(tmp_path), tmp_path / "out")
    page, _ = read(visitor, tmp_path / "out", drawn)
    assert re.match("(Words|These data do not show that words) ", finding(page))
    assert re.search(r"gains 0\.\d+ bits a trial .*95% interval.* drawn to \d+°", finding(page))
    theories = page.locator("table", has_text="Share of the ceiling").locator("td:first-child")
    explained = page.locator(".terms").first.locator("dt").all_inner_texts()
    assert theories.count() == 7 and set(theories.all_inner_texts()) < set(explained)
    body = page.inner_text("body")
    assert body[body.index("β") - 9 :].startswith("A higher β gives")
    assert sum("and measured" in text for text in set(drawn)) == 6


def test_several_objects_and_steps_alone_each_get_a_finding(visitor, tmp_path, drawn):
    trials = on_a_circle(tmp_path).trials["line"]
    data = replace(planted.dataset(space=Circle()), trials={"<b>a": trials, "b": trials})
    for write in (fit, analyze):
        write(data, tmp_path / write.__name__)
        page = visitor(offline=True).page
        page.goto((tmp_path / write.__name__ / "report.html").as_uri())
        assert_readable_on_a_phone(page, may_scroll=0)
        assert page.locator("h2 + .finding").count() == 2 and page.locator("b").count() == 0
        assert ("Over these 2 objects together: Axes wins" in page.inner_text("body")) == (
            write is fit
        )
