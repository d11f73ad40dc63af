import json
import statistics

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import normalized_mutual_info_score
from sklearn.neighbors import KNeighborsClassifier

from tests.conftest import csv_rows
from viewchain.experiments.dataset.learning import read_learning
from viewchain.experiments.dataset.wcs import read_wcs
from viewchain.experiments.stimuli.chips import srgb
from viewchain.models import InputError
from viewchain.models.iterated_learning import counts_of
from viewchain.simulations.learners import (
    Asker,
    ChainDesign,
    color_domain,
    open_learner,
    run_chains,
)
from viewchain.simulations.learners.chain_results import score_chains, write_chains
from viewchain.simulations.learners.measures import score


@pytest.fixture(scope="module")
def colors(shared):
    files = shared / "color/english-people.csv", shared / "color/published-source.csv"
    return color_domain(read_wcs(shared / "wcs"), None, *files)


def test_gpt4_and_people_have_the_published_figures(run, shared, endpoint, tmp_path):
    color = shared / "color"
    run(
        *("learn", "name", "--wcs", shared / "wcs", "--out", tmp_path, "--repeats", 2),
        *("--naming", color / "english-gpt4.csv", "--english", color / "english-people.csv"),
        *("--source", color / "published-source.csv"),
        *("--learner", "openai:<b>$x$", "--base-url", endpoint.url),
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    gpt4, people = summary["learners"]["english-gpt4"], summary["english"]
    found = people["complexity"], people["accuracy"], gpt4["complexity"], gpt4["accuracy"]
    assert (*found, gpt4["english_gnid"]) == pytest.approx(
        (2.6689, 2.1934, 3.2752, 2.4541, 0.3028), abs=1e-4
    )
    assert (gpt4["provenance"], people["provenance"]) == ("model-labelled", "human")
    rows = [row for row in csv_rows(tmp_path / "colors.csv") if row["language"] != "english-gpt4"]
    assert sum(int(row["count"]) for row in rows) == 660 and len({r["word"] for r in rows}) == 14
    page = (tmp_path / "report.html").read_text()
    assert "Model-labelled data" in page and "<b>" not in page


def test_the_human_shepard_chains_match_their_authors_statistics(run, shared, tmp_path):
    file = shared / "shepard/carr2020_exp2_chains.json"
    run("learn", "analyze", file, "--provenance", "human", "--out", tmp_path)
    ours = {
        (int(r["chain"]) + 1, int(r["generation"])): r
        for r in csv_rows(tmp_path / "generations.csv")
    }
    theirs = csv_rows(shared / "shepard/carr2020_exp2_stats.csv")
    assert len(theirs) == 120
    assert [ours[int(r["chain"]), int(r["generation"])]["words"] for r in theirs] == [
        r["expressivity"] for r in theirs
    ]
    for chain in json.loads(file.read_text())["chains"]:
        for before, after in zip(chain["generations"], chain["generations"][1:], strict=False):
            row = ours[chain["chain_id"] + 1, after["generation_number"]]
            assert int(row["words"]) == after["prod_expressivity"]
            assert float(row["stability"]) == pytest.approx(
                normalized_mutual_info_score(
                    before["productions"], after["productions"], average_method="max"
                ),
                abs=1e-9,
            )

    values = [float(row["epsilon"]) for (_, generation), row in ours.items() if generation == 10]
    (mean,) = (
        row
        for row in csv_rows(tmp_path / "means.csv")
        if (row["learner"], row["generation"], row["measure"]) == ("people", "10", "epsilon")
    )
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (float(mean["low"]), float(mean["high"])) == pytest.approx(expected)
    assert len(csv_rows(tmp_path / "baseline.csv")) == len(ours)
    assert "Human data" in (tmp_path / "report.html").read_text()

    header, *rows = (tmp_path / "learning.csv").read_text().splitlines()
    (tmp_path / "sorted.csv").write_text("\n".join([header, *sorted(rows, reverse=True)]))
    run("learn", "analyze", tmp_path / "sorted.csv", "--out", tmp_path / "again", "--no-report")
    for file in ("generations.csv", "baseline.csv"):
        first, again = (
            {(r["chain"], r["generation"]): float(r["epsilon"]) for r in csv_rows(folder / file)}
            for folder in (tmp_path, tmp_path / "again")
        )
        assert again == pytest.approx(first)


def test_the_baseline_is_the_nearest_neighbor_and_grows_efficient(colors, tmp_path):
    data = run_chains(Asker(open_learner("nearest-neighbor")), colors, ChainDesign([3, 6], 3, 6))
    rgb = srgb(colors.chips.lab)
    for chain in data.chains:
        assert np.ptp(np.bincount(chain.generations[0].system)) <= 1
        for number in range(1, 7):
            taught, learnt = chain.generations[number - 1].system, chain.generations[number]
            assert len(set(learnt.trained)) == 6 * chain.terms
            reference = KNeighborsClassifier(1).fit(rgb[learnt.trained], taught[learnt.trained])
            assert np.array_equal(reference.predict(rgb), learnt.system)

    found = write_chains(score_chains("nearest-neighbor", data, colors), colors, tmp_path)[
        "learners"
    ]
    first, last, rotations, by_terms = found["nearest-neighbor"].values()
    assert last["epsilon"]["high"] < first["epsilon"]["low"]
    for measure in ("ib_alignment", "wcs_alignment", "english_alignment"):
        assert last[measure]["low"] > first[measure]["high"]
    assert rotations["wcs_alignment"]["mean"] > 0 and rotations["epsilon"]["chains"] == 6
    assert [each["first"]["words"]["mean"] for each in by_terms.values()] == [3, 6]
    stems = {path.stem for path in (tmp_path / "figures").glob("*.pdf")}
    assert stems == {"plane", "generations", "rotations", "maps-1", "maps-2"} | {
        f"generations-{k}-terms" for k in (3, 6)
    }


def test_alignments_against_scikit_learn_and_unanswered_items(colors):
    """scikit-learn has no weights, so each chip is repeated in proportion to the source."""
    system, times = (
        colors.language_modes[7].copy(),
        (colors.frontier.source * 3e4).round().astype(int),
    )

    def alignment(other):
        return normalized_mutual_info_score(
            system.repeat(times), other.repeat(times), average_method="max"
        )

    whole = score(colors, counts_of(system))
    assert whole["closest_language"] == colors.languages[7].name
    assert whole["english_alignment"] == pytest.approx(
        alignment(colors.english.counts.argmax(1)), abs=1e-3
    )
    assert whole["wcs_alignment"] == pytest.approx(
        statistics.mean(map(alignment, colors.language_modes)), abs=1e-3
    )
    system[::11], times[::11] = -1, 0
    partial = score(colors, counts_of(system))
    assert (partial["unanswered"], partial["words"]) == (30, whole["words"])
    assert partial["complexity"] < whole["complexity"] and partial["accuracy"] < whole["accuracy"]
    assert partial["english_alignment"] == pytest.approx(
        alignment(colors.english.counts.argmax(1)), abs=1e-3
    )


def test_a_table_of_chains_is_checked(tmp_path):
    path = tmp_path / "learning.csv"
    rows = [f"a,{generation},{item},w{item % 3}" for generation in (0, 2) for item in range(1, 65)]

    def read(rows, domain="shepard"):
        path.write_text("\n".join(["chain,generation,item,word", *rows]))
        return read_learning(path, domain)

    (chain,) = read([*rows[:-2], "a,2,63,NA"]).chains
    assert list(chain.generations) == [0, 2] and chain.terms == 3
    assert [chain.words[w] for w in chain.generations[2].system[:3]] == ["w1", "w2", "w0"]
    assert chain.generations[2].system[-2:].tolist() == [-1, -1]
    for bad, domain, problem in (
        (rows, None, "needs one domain"),
        (rows[:-7], "shepard", "no word for 7 of the 64"),
        ([*rows, rows[3]], "shepard", "line 130: generation 0 of chain a has item 4 twice"),
        ([*rows, "a,1,0,w1"], "shepard", "there is no item '0'"),
        ([], "shepard", "has no rows"),
    ):
        with pytest.raises(InputError, match=problem):
            read(bad, domain)


def test_mistakes_get_a_message(run, tmp_path):
    iterate = "learn", "iterate", "--domain", "shepard", "--out", tmp_path, "--learner"
    assert "give hf:MODEL" in run(*iterate, "gpt-4", fails=True)
    assert "OPENAI_API_KEY is not set" in run(*iterate, "openai:x", fails=True)
    assert "only 64 items" in run(*iterate, "nearest-neighbor", "--terms", 14, fails=True)
    assert "the limit is" in run(*iterate, "nearest-neighbor", "--chains", 10**6, fails=True)
    assert "must look like" in run(*iterate, "openai:x", "--base-url", "http://a:1x/v1", fails=True)
    run(*iterate, "nearest-neighbor", "--no-report")
    (other := tmp_path / "other").mkdir()
    (other / "learning.csv").write_bytes((tmp_path / "learning.csv").read_bytes())
    assert "was not written by" in run("learn", "analyze", other, "--out", tmp_path, fails=True)
    assert "JSON object" in run(*iterate, "nearest-neighbor", "--request", "[1]", fails=True)
