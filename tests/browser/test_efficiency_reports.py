"""The reports on a domain's efficiency, on color naming by models, and on iterated learning."""

import numpy as np
import pytest
from scipy import stats

from tests.browser.phone import assert_readable_on_a_phone
from tests.browser.reading import assert_explained_before_use, finding
from tests.simulations.legible import checking_text_sizes
from viewchain.experiments.dataset.domains import Items, Language, read_languages
from viewchain.experiments.dataset.learning import read_learning
from viewchain.experiments.dataset.wcs import chip_items, read_wcs
from viewchain.models.naming_systems import gaussian_meanings
from viewchain.simulations.efficiency import EvaluationOptions, evaluate
from viewchain.simulations.efficiency.domains import Domain, write_domains
from viewchain.simulations.learners import (
    Asker,
    ChainDesign,
    color_domain,
    open_learner,
    run_chains,
)
from viewchain.simulations.learners.chain_results import score_chains, write_chains
from viewchain.simulations.learners.domains import shepard_domain
from viewchain.simulations.learners.figures import by_generation
from viewchain.simulations.learners.findings import learning_finding, naming_finding
from viewchain.simulations.learners.naming_results import write_color_naming


@pytest.fixture
def open_report(visitor):
    def open_report(folder):
        page = visitor(offline=True).page
        page.goto((folder / "report.html").as_uri())
        return page

    return open_report


@pytest.fixture(scope="module")
def colors(shared):
    files = shared / "color/english-people.csv", shared / "color/published-source.csv"
    return color_domain(read_wcs(shared / "wcs"), None, *files)


def circle_chains(folder, lengths):
    """Write chains that start at random, and then name the circles in two stripes."""
    rng, rows = np.random.default_rng(0), ["chain,generation,item,word,provenance"]
    for chain, length in enumerate(lengths):
        for generation in range(length + 1):
            words = np.arange(64) < 24 + 8 * chain if generation else rng.integers(2, size=64)
            rows += [
                f"{chain},{generation},{n},w{w:d},simulated"
                for n, w in enumerate(words.tolist(), 1)
            ]
    (folder / "chains.csv").write_text("\n".join(rows))
    return folder / "chains.csv"


def scored_circles(folder, lengths):
    data = read_learning(circle_chains(folder, lengths), "shepard")
    return score_chains("bots", data, shepard_domain())


def test_the_efficiency_report(open_report, tmp_path):
    sizes = np.arange(12)
    meanings = gaussian_meanings((sizes[:, None] - sizes) ** 2, 2)
    languages = [
        Language(name, ["a", "b", "c"], np.eye(3)[words], frozenset({"simulated"}))
        for name, words in (("<b>wild", sizes % 3), ("tidy", sizes // 4))
    ]
    items = Items("item", [str(size) for size in sizes])
    with checking_text_sizes() as workers:
        evaluation = evaluate(meanings, languages, EvaluationOptions(betas=50), workers=workers)
        write_domains([Domain("", items, evaluation)], tmp_path, workers=workers)
    page = open_report(tmp_path)
    said = finding(page)
    assert said.index("for tidy") < said.index("for <b>wild")
    assert "95% interval" in said and "No chance systems" in said
    assert_explained_before_use(page, ["IB", "β", "ε", "NID", "gNID", "IB-C", "RKK+"])
    assert_readable_on_a_phone(page, may_scroll=0)


def test_the_color_naming_report(open_report, colors, shared, tmp_path):
    (gpt4,) = read_languages(shared / "color/english-gpt4.csv", chip_items(colors.chips))
    mute = Language("a model with a very long name " * 3, ["x"], np.ones((330, 1)), gpt4.provenance)
    with checking_text_sizes() as workers:
        write_color_naming([mute, gpt4], colors, tmp_path, workers=workers)
    page = open_report(tmp_path)
    said = finding(page)
    assert said.startswith("english-gpt4 uses 15 words, and falls 0.70 bits short")
    assert "English falls 0.40" in said and "no intervals" in said
    assert_explained_before_use(page, ["IB", "ε", "NID", "gNID", "WCS", "Alignment"])
    assert_readable_on_a_phone(page, may_scroll=0)


def test_one_word_is_not_called_efficient_naming():
    assert "say nothing" in naming_finding([{"words": 1, "epsilon": 0}], None)[0]


def test_the_report_on_learning_colors(open_report, colors, tmp_path):
    data = run_chains(Asker(open_learner("nearest-neighbor")), colors, ChainDesign([3, 5], 2, 2))
    scored = score_chains("bots", data, colors)
    with checking_text_sizes() as workers:
        write_chains(scored, colors, tmp_path, workers=workers)
    page = open_report(tmp_path)
    said = finding(page)
    assert "In 4 chains of bots, naming became more efficient" in said
    own, baseline = ([row["epsilon"] for row in each.last_generations] for each in scored)
    low, high = stats.ttest_rel(own, baseline).confidence_interval()
    assert f"{low:.2f} to {high:.2f}".replace("-", "−") in said
    assert "cannot be told apart from a simulated" in learning_finding([scored[0]] * 2)[1]
    assert_explained_before_use(page, ["IB", "β", "ε", "NID", "WCS", "Alignment"])
    assert_readable_on_a_phone(page, may_scroll=0)


def test_each_mean_of_learning_says_how_many_chains_it_rests_on(open_report, run, tmp_path):
    lengths = [2, 2, 1] + [0] * 7
    scored = scored_circles(tmp_path, lengths)
    with checking_text_sizes() as workers:
        write_chains(scored, shepard_domain(), tmp_path / "out", workers=workers)
    page = open_report(tmp_path / "out")
    assert "In 3 chains" in finding(page) and "only 3 of the 10 chains" in finding(page)
    row = page.locator("tr", has_text="Efficiency loss").first
    counts = row.locator("small", has_text="chain").all_inner_texts()
    assert counts == ["10 chains", "3 chains", "3 chains"]
    assert "over 10 chains" not in page.inner_text("body")
    assert_readable_on_a_phone(page, may_scroll=0)

    counts_panel = by_generation(list(scored[0].means())).axes[-1]
    assert [bar.get_height() for bar in counts_panel.patches] == [10, 3, 2]

    options = "--domain", "shepard", "--out", tmp_path / "again", "--no-report"
    printed = run("learn", "analyze", tmp_path / "chains.csv", *options)
    assert [line.split()[-1] for line in printed.splitlines()[:4]] == ["chains", "10", "3", "3"]
    assert "2 of 10 at generation 2" in printed


@pytest.mark.parametrize(
    ("lengths", "words"),
    [([0, 0], "No chain has gone beyond"), ([2], "one chain gives no interval")],
)
def test_too_few_chains_give_no_verdict(lengths, words, tmp_path):
    scored = scored_circles(tmp_path, lengths)
    said = " ".join(learning_finding(scored))
    assert words in said and "more efficient" not in said
    with checking_text_sizes() as workers:
        write_chains(scored, shepard_domain(), tmp_path / "out", workers=workers)
