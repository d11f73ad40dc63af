import os
from ctypes.util import find_library
from pathlib import Path

import pytest

from app.cli import main
from tests.experiments.lab import Lab

SHARED = Path(__file__).parents[2] / "shared" / "data"


def lacking(what):
    """Skip for want of a system package. CI installs them all, so there it is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def opengl():
    if not (find_library("OSMesa") and find_library("GL")):
        lacking("OSMesa and libGL (Debian: libosmesa6 libgl1)")


@pytest.fixture
def make_lab(tmp_path):
    labs = []

    def make(**settings):
        labs.append(Lab(tmp_path / f"study{len(labs)}", **settings))
        return labs[-1]

    yield make
    for lab in labs:
        lab.database.close()


@pytest.fixture
def lab(make_lab):
    return make_lab()


@pytest.fixture
def run(capsys):
    """Run a viewchain command, and return what it printed. `fails` expects a user's error."""

    def run(*arguments, fails=False):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        output = "".join(capsys.readouterr())
        assert bool(exit.value.code) == fails, f"{output}{exit.value.code}"
        return f"{output}{exit.value.code or ''}"

    return run
