"""viewchain as users install it, and the checkers that must see it the same way."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import viewchain
from tests.conftest import lacking

ROOT = Path(__file__).parents[1]
FOLDERS = ["app", "experiments", "migrations", "models", "simulations", "static"]
NOT_SOURCE = shutil.ignore_patterns("__pycache__")


def test_the_wheel_has_one_top_level_name_and_every_file(installed_wheel):
    names = zipfile.ZipFile(*installed_wheel.parent.glob("*.whl")).namelist()
    tops = {name.split("/")[0] for name in names}
    assert tops == {"viewchain", f"viewchain-{viewchain.__version__}.dist-info"}
    sources = {
        f"viewchain/{path.relative_to(ROOT).as_posix()}"
        for folder in FOLDERS
        for path in (ROOT / folder).rglob("[!.]*.*")
        if "__pycache__" not in path.parts
    }
    assert sources - set(names) == set() and "viewchain/py.typed" in names


def test_the_few_names_of_a_notebook_and_the_version(run):
    assert all(getattr(viewchain, name) for name in dir(viewchain))
    assert not hasattr(viewchain, "nothing")
    assert run("--version") == f"viewchain {viewchain.__version__}\n"


@pytest.fixture
def tree(tmp_path):
    """As `make` links it, but a copy, in which an error can be planted."""
    if not (ROOT / ".tree").is_dir():
        lacking("the folder .tree, which `make lint` links")
    shutil.copytree(ROOT / ".tree", tmp_path, dirs_exist_ok=True, ignore=NOT_SOURCE)
    return tmp_path


def complaint(tool, tree):
    finished = subprocess.run(
        [Path(sys.executable).with_name(tool)], cwd=tree, capture_output=True, text=True
    )
    assert finished.returncode == 1
    return finished.stdout


def test_mypy_and_import_linter_catch_an_error_that_crosses_the_folders(tree):
    (tree / "viewchain/models/planted.py").write_text(
        "from viewchain.experiments.money import cents\n\nname: str = cents('3')\n"
    )
    assert 'Argument 1 to "cents" has incompatible type' in complaint("mypy", tree)
    assert "viewchain.models is not allowed to import" in complaint("lint-imports", tree)
