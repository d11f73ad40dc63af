import csv
import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from viewchain.experiments.design.study import load_study

ROOT = Path(__file__).parents[2]


def test_the_demo_goes_from_bots_to_a_report(run, tmp_path):
    assert "report.html" in run("demo", tmp_path, "--no-serve")
    fit = json.loads((tmp_path / "results" / "fit.json").read_text())["objects"]["shoe"]
    assert fit["provenance"] == ["simulated"] and fit["counts"]["chains_at_last_iteration"] == 200
    assert fit["p_value"] < 0.01 and fit["beta"] > 1
    analysis = json.loads((tmp_path / "analysis" / "analysis.json").read_text())
    assert not analysis["left_out"] and not analysis["objects"]["shoe"]["left_out"]
    assert "frequency" in fit["theories"]["models"]
    assert "4,000 of 4,000" in run("status", tmp_path)

    grid = ["--beta", "3", "--sigma-p", "0.005", "--permutations", "0", "--no-report"]
    script = [sys.executable, ROOT / "simulate_chains.py", tmp_path, "--out", tmp_path / "again"]
    subprocess.run([*script, *grid], check=True, capture_output=True)
    assert json.loads((tmp_path / "again" / "fit.json").read_text())["objects"]["shoe"]["beta"] == 3


def test_add_object_draws_a_preview_and_warns_of_symmetry(run, tmp_path):
    trimesh.creation.cone(1, 3).export(tmp_path / "party hat.stl")
    run("init", tmp_path / "s")
    said = run("add-object", tmp_path / "s", tmp_path / "party hat.stl")
    assert "symmetric" in said and "--up=+z --front=-y" in said
    assert Image.open(tmp_path / "s/objects/party hat.png").convert("L").getextrema()[0] < 200
    assert "Replaced" in run("add-object", tmp_path / "s", tmp_path / "party hat.stl", "--up", "-z")
    assert load_study(tmp_path / "s").objects == ["party hat"]


@pytest.mark.usefixtures("opengl")
def test_render_draws_the_views_that_people_name(run, lab, tmp_path):
    run("render", lab.folder, "--object", "shoe", "--out", tmp_path / "r", "--views", 3)
    with (tmp_path / "r" / "views.csv").open() as file:
        rows = list(csv.DictReader(file))
    batch = lab.join("naming").batch.id
    for row, chain in zip(rows, lab.rows("chains", batch_id=batch)[:3], strict=True):
        seed = lab.rows("nodes", chain_id=chain.id)[0]
        assert [float(row[f"q{part}"]) for part in "xyzw"] == seed.payload["view"]
        assert 0.02 < (np.array(Image.open(tmp_path / "r" / row["file"])) < 250).mean() < 0.5


def test_render_without_gl_says_what_to_install(run, lab, tmp_path, monkeypatch):
    monkeypatch.setenv("PYOPENGL_PLATFORM", "none")
    said = run("render", lab.folder, "--object", "shoe", "--out", tmp_path / "r", fails=True)
    assert "libosmesa6" in said


def test_mistakes_get_a_message(run, lab, tmp_path):
    assert "choose from: camera, clock" in run(
        "init", tmp_path / "x", "--object", "sofa", fails=True
    )
    assert not (tmp_path / "x").exists()
    assert "has no study.toml" in run("status", tmp_path, fails=True)
    assert "no collected data" in run("export", lab.folder, "--out", tmp_path / "d", fails=True)
    assert "no rows in memory.csv" in run("simulate", tmp_path, "--out", tmp_path, fails=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "try another --port" in run("serve", lab.folder, "--port", port, fails=True)
    assert "holds another study" in run("demo", lab.folder, fails=True)


def test_a_bad_output_folder_is_refused_before_the_work(run, tmp_path):
    (tmp_path / "report.html").touch()
    assert "was not written by" in run("simulate", "nowhere", "--out", tmp_path, fails=True)
    assert "is a file" in run("analyze", "nowhere", "--out", tmp_path / "report.html/x", fails=True)


def test_quick_commands_import_nothing_heavy(lab):
    probe = (
        "import atexit, sys; from viewchain.app.cli import main; "
        "atexit.register(lambda: print(*sys.modules, sep='\\n')); main(sys.argv[1:])"
    )
    heavy = {"alembic", "flask", "joblib", "matplotlib", "scipy", "sklearn", "torch"}
    for command, more in ((["--help"], {"sqlalchemy"}), (["status", lab.folder], set())):
        said = subprocess.check_output([sys.executable, "-c", probe, *command], text=True).split()
        assert "typer" in said and not (heavy | more) & set(said)
