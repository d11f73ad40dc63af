import csv
import json

import numpy as np
import pytest
from scipy.special import softmax

NAMES = [f"Cup {n}" for n in range(12)]
SIZES = np.arange(12.0)


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def naming(tmp_path):
    """One language groups neighbours; the other ignores size."""
    rows = [("tidy", name, f"w{n // 4}") for n, name in enumerate(NAMES)]
    rows += [("wild", name.upper(), f"w{n % 3}") for n, name in enumerate(NAMES)]
    return write(tmp_path / "naming.csv", ["language", "item", "word"], rows)


def test_features_distances_and_meanings_give_the_same_scores(run, naming, tmp_path):
    gaps = np.abs(SIZES[:, None] - SIZES)
    tables = {
        "features": (["size"], SIZES[:, None]),
        "distances": (NAMES[::-1], gaps[:, ::-1]),
        "meanings": (NAMES, 5 * softmax(-(gaps**2) / 4, axis=1)),
    }
    found = []
    for kind, (header, values) in tables.items():
        path = write(
            tmp_path / f"{kind}.csv",
            ["" if kind == "distances" else "item", *header],
            [[n, *row] for n, row in zip(NAMES, values, strict=True)],
        )
        run(
            "efficiency",
            "domain",
            f"--{kind}",
            path,
            "--variance",
            2,
            "--naming",
            naming,
            "--betas",
            200,
            "--out",
            tmp_path / kind,
        )
        with (tmp_path / kind / "languages.csv").open() as file:
            found.append(
                {
                    (r["language"], r["source"], r["model"]): float(r["epsilon"])
                    for r in csv.DictReader(file)
                }
            )
    assert found[1] == pytest.approx(found[0], abs=1e-4) and found[2] == pytest.approx(
        found[0], abs=1e-4
    )
    assert found[0]["tidy", "uniform", "rkk"] == pytest.approx(0, abs=0.02)
    assert found[0]["tidy", "li", "ib"] < 0.25 and found[0]["wild", "li", "ib"] > 1
    assert "wild" in (tmp_path / "meanings" / "report.html").read_text("utf-8")


def test_mistakes_in_a_domain_get_a_message(run, naming, tmp_path):
    def said(kind, header, rows, *more):
        path = write(tmp_path / "t.csv", ["item", *header], rows)
        return run(
            "efficiency",
            "domain",
            kind,
            path,
            "--naming",
            naming,
            "--out",
            tmp_path / "o",
            *more,
            fails=True,
        )

    sizes = list(zip(NAMES, SIZES, strict=True))
    assert "give --variance" in said("--features", ["size"], sizes)
    assert "no item 'Cup 11'" in said("--features", ["size"], sizes[:-1], "--variance", 1)
    assert "Cup 0 is there twice" in said(
        "--features", ["size"], [*sizes, sizes[0]], "--variance", 1
    )
    assert "no column for item Cup 0" in said("--distances", ["size"], sizes, "--variance", 1)
    alike = [[name, *row] for name, row in zip(NAMES, np.eye(12), strict=True)]
    assert "not similarities" in said("--distances", NAMES, alike, "--variance", 1)
    assert "no distribution" in said("--meanings", ["size"], sizes)
    write(naming, ["item", "word", "count"], [(name, "cup", "1,200") for name in NAMES])
    assert "thousands separator" in said("--features", ["size"], sizes, "--variance", 1)
    assert not (tmp_path / "o").exists()


def test_view_names_are_placed_on_their_own_plane(run, data, tmp_path):
    run("efficiency", "views", data.folder, "--out", tmp_path, "--betas", 40)
    scores = json.loads((tmp_path / "shoe" / "summary.json").read_text())["uniform"]["ib"]
    assert 0 < scores["epsilon"] < 0.5 and scores["beta"] > 1
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Simulated data" in page
    assert "one language gives no interval" in page and "favours those words" in page
