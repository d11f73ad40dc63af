import csv
import io
import os
import secrets
import shutil
import subprocess
import sys
import threading
from ctypes.util import find_library
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

from tests.experiments.lab import Lab
from tests.mock_endpoint import MockEndpoint
from viewchain.app.cli import main

SHARED = Path(__file__).parents[2] / "shared" / "data"


# For a long test whose point does not turn on the database.
sqlite_only = pytest.mark.parametrize("empty_database", ["sqlite"], indirect=True)


def pytest_collection_modifyitems(items):
    """The quick ones go last, so that no process is left to finish a long one alone."""
    items.sort(key=lambda item: item.nodeid.startswith(("tests/experiments", "tests/models")))


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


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


@pytest.fixture(scope="session")
def installed_wheel(tmp_path_factory):
    """A folder into which a wheel of this clone is installed. The wheel is beside it."""
    work = tmp_path_factory.mktemp("wheel")
    unneeded = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info", "tests")
    shutil.copytree(Path(__file__).parents[1], work / "source", ignore=unneeded)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "-w", work, work / "source"], check=True)
    (wheel,) = work.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", work / "site", wheel], check=True)
    return work / "site"


@pytest.fixture(autouse=True)
def _nothing_real(monkeypatch):
    """No test may reach the developer's own database or accounts."""
    for name in (
        "DATABASE_URL",
        "PROLIFIC_TOKEN",
        "PROLIFIC_API_URL",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_database(request, monkeypatch):
    """Points DATABASE_URL at a new, empty database, on each call. On SQLite it does nothing."""
    if request.param == "sqlite":
        yield lambda: None
        return
    if not os.environ.get("TEST_DATABASE_URL"):
        lacking("a PostgreSQL server in TEST_DATABASE_URL, on which it may create databases")
    url, names = make_url(os.environ["TEST_DATABASE_URL"]), []

    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as server:

        def create():
            names.append(f"viewchain_test_{secrets.token_hex(6)}")
            server.execute(f"CREATE DATABASE {names[-1]}")
            monkeypatch.setenv("DATABASE_URL", url.set(database=names[-1]).render_as_string(False))

        yield create
        for name in names:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def make_lab(tmp_path, empty_database):
    labs = []

    def make(**settings):
        empty_database()
        labs.append(Lab(tmp_path / f"study{len(labs)}", **settings))
        return labs[-1]

    yield make
    for lab in labs:
        lab.store.close()


@pytest.fixture
def lab(make_lab):
    return make_lab()


@pytest.fixture
def run(capsys, monkeypatch):
    """Run a viewchain command, and return what it printed. `fails` expects a user's error."""

    def run(*arguments, fails=False, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        output = "".join(capsys.readouterr())
        assert bool(exit.value.code) == fails, f"{output}{exit.value.code}"
        return f"{output}{exit.value.code or ''}"

    return run


@pytest.fixture
def endpoint():
    with MockEndpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
