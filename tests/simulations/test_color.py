import csv
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from viewchain.experiments.dataset import wcs
from viewchain.experiments.dataset.domains import read_languages, read_source
from viewchain.models import InputError, gnid, mutual_information
from viewchain.models.arrays import normalize
from viewchain.models.naming_systems import complexity_accuracy
from viewchain.simulations.color import ColorOptions, evaluate_color
from viewchain.simulations.efficiency import EvaluationOptions

QUICK = EvaluationOptions(folds=1, betas=30, restarts=5, major_items=10, min_responses=5)
# Zaslavsky, Kemp, Regier and Tishby (2018), Table S2: ε, gNID, NID and β.
PAPER = {
    "li": {
        "ib": (0.18, 0.18, 0.31, 1.03),
        "ib_c": (0.18, 0.21, 0.31, 1.04),
        "rkk": (0.70, 0.47, 0.32, None),
    },
    "uniform": {
        "ib": (0.24, 0.39, 0.56, 1.06),
        "ib_c": (0.24, 0.40, 0.56, 1.07),
        "rkk": (0.95, 0.65, 0.50, None),
    },
}
EXCLUDED = (
    "Amuzgo, Camsa, Candoshi, Carib, Central Tarahumara, Chayahuita, Chiquitano, Eastern Cree, "
    "Ifugao, Micmac, Náhuatl, Papago, Slave, Tacana, W. Tarahumara"
)


@pytest.fixture(scope="module")
def survey(shared):
    return wcs.read_wcs(shared / "wcs")


def test_one_command_gives_the_papers_tables(run, shared, tmp_path):
    run(
        "color",
        "evaluate",
        "--wcs",
        shared / "wcs",
        "--out",
        tmp_path,
        "--no-report",
        "--gaussians",
        30,
    )
    summary, details = (
        json.loads((tmp_path / f"{n}.json").read_text()) for n in ("summary", "details")
    )
    for source, models in PAPER.items():
        for model, expected in models.items():
            found = [summary[source][model][key] for key in ("epsilon", "gnid", "nid", "beta")]
            assert found == pytest.approx(expected, abs=0.03), (source, model)
    assert ", ".join(sorted(details["excluded"])) == EXCLUDED and details["folds"] == 5
    li, uniform = details["sources"].values()
    assert [each["better_than_all_rotations"] for each in (li, uniform)] == pytest.approx(
        [0.93, 0.98], abs=0.02
    )
    assert [li["random_gaussians"][key] for key in ("epsilon", "gnid", "nid")] == pytest.approx(
        [0.33, 0.39, 0.44], abs=0.03
    )

    with (
        (tmp_path / "sources.csv").open() as ours,
        (shared / "color/published-source.csv").open() as theirs,
    ):
        pairs = [
            (a["li"], b["probability"])
            for a, b in zip(*map(csv.DictReader, (ours, theirs)), strict=True)
        ]
    assert np.corrcoef(np.array(pairs, float).T)[0, 1] > 0.999
    with (tmp_path / "languages.csv").open(encoding="utf-8") as file:
        rows = [
            row for row in csv.DictReader(file) if row["role"] == "counted" and row["model"] == "ib"
        ]
    assert all(
        (row["epsilon"] != row["held_out_epsilon"]) == (row["source"] == "li") for row in rows
    )


def test_the_survey_is_read_whole(survey):
    assert len(survey.languages) == 110
    assert sum("NA" in language.words for language in survey.languages) == 16
    assert not any({"*", "?"} & set(language.words) for language in survey.languages)
    chips = survey.chips
    assert (chips.places[0], chips.lab[140].tolist()) == ("E29", [96, -0.06, 0.06])
    moved = np.array(chips.places)[chips.hue_rotation(2)]
    assert [moved[chips.places.index(place)] for place in ("F3", "F1", "F0")] == ["F1", "F39", "F0"]


def test_english_has_the_reference_figures(survey, shared):
    items, meanings = wcs.chip_items(survey.chips), ColorOptions().meanings(survey.chips)
    source = read_source(shared / "color/published-source.csv", items)
    people, model = (
        normalize(read_languages(shared / f"color/english-{n}.csv", items)[0].counts)
        for n in ("people", "gpt4")
    )
    found = [
        *complexity_accuracy(source, meanings, people),
        *complexity_accuracy(source, meanings, model),
    ]
    found += [gnid(source, people, model), mutual_information(source[:, None] * meanings)]
    assert found == pytest.approx([2.6689, 2.1934, 3.2752, 2.4541, 0.3028, 4.3712], abs=1e-4)


def test_an_added_language_changes_no_mean_and_salience_makes_a_source(survey, shared, tmp_path):
    few, options = wcs.Survey(survey.chips, survey.languages[:4], {}), ColorOptions(gaussians=0)
    (tmp_path / "s.csv").write_text("chip,salience\nF1,4\nF17,1\nf29,2\n141,0.5\n")
    plain = evaluate_color(few, options, QUICK).evaluation
    more = evaluate_color(
        few, options, QUICK, [shared / "color/english-gpt4.csv"], salience=tmp_path / "s.csv"
    ).evaluation
    assert more.by_source["li"].means() == plain.by_source["li"].means()
    own = dict(zip(survey.chips.places, more.by_source["own"].frontier.source, strict=True))
    assert [own[place] / own["F17"] for place in ("F1", "F29", "A0")] == pytest.approx([4, 2, 0.5])


def test_naming_files_name_the_chip_that_is_wrong(survey, tmp_path):
    def read(rows):
        (tmp_path / "n.csv").write_text("\n".join(["chip,word", *rows]))
        return read_languages(tmp_path / "n.csv", wcs.chip_items(survey.chips))[0]

    rows = [f"{chip}.0,{['na', 'None', '1'][chip % 3]}" for chip in range(1, 331)]
    assert sorted(read(rows).words) == ["1", "None", "na"] and read(rows).counts.sum() == 330
    with pytest.raises(InputError, match="no answer for chip 3, 6,"):
        read([row.replace("na", "NA") for row in rows])
    with pytest.raises(InputError, match="line 332: there is no chip '331'"):
        read([*rows, "331,red"])
    with pytest.raises(InputError, match="no answer for chip 1, 2;"):
        read(["2,*", *rows[2:]])


def test_a_speakers_rows_pasted_twice_are_refused(shared, tmp_path):
    for name in wcs.FILES:
        lines = (shared / "wcs" / name).read_bytes().splitlines(keepends=True)[:660]
        pasted = lines[:2] if name == "term.txt" else []
        (tmp_path / name).write_bytes(b"".join(lines + pasted))
    with pytest.raises(InputError, match=r"term\.txt, line 661: the row is the same as line 1,"):
        wcs.read_wcs(tmp_path)


def test_the_files_are_downloaded_once_and_checked(shared, run, tmp_path, monkeypatch):
    site, asked = tmp_path / "site", []
    for name, (place, _) in wcs.FILES.items():
        (site / place).mkdir(parents=True, exist_ok=True)
        (site / place / name).write_bytes((shared / "wcs" / name).read_bytes())

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("VIEWCHAIN_WCS_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("VIEWCHAIN_CACHE", str(tmp_path / "cache"))
    terms = site / "20021219/txt/term.txt"
    whole = terms.read_bytes()
    terms.write_bytes(whole[:-9])
    said = run("color", "evaluate", "--out", tmp_path / "o", fails=True)
    assert "term.txt is not the published file" in said and str(tmp_path / "cache" / "wcs") in said
    assert f"{wcs.URL}cnum-maps/cnum-vhcm-lab-new.txt" in said

    terms.write_bytes(whole)
    assert (wcs.download_wcs() / "term.txt").read_bytes() == whole and len(asked) == 5
    server.shutdown()
    server.server_close()
    (wcs.download_wcs() / "lang.txt").unlink()
    assert "lang.txt could not be fetched" in run(
        "color", "evaluate", "--out", tmp_path / "o", fails=True
    )
