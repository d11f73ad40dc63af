import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.participant import Participant
from tests.conftest import lacking
from tests.experiments.lab import rows
from viewchain.app.server import serving
from viewchain.experiments.database.connection import Database
from viewchain.experiments.design.creation import create_study

FLAGS = ["--disable-background-networking", "--disable-quic", "--enable-unsafe-swiftshader"]
QUICK = {"exposure_ms": 400, "blank_ms": 200, "practice_trials": 0, "trials_per_participant": 1}


def chromium():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return next(found, None) or lacking("Chromium on the PATH (Debian: chromium)")


@pytest.fixture(scope="session")
def browser():
    path = chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def serve(tmp_path):
    """Serve a small study, with the given changes to study.toml, from `tmp_path`."""
    with ExitStack() as stack:

        def start(memory=(), naming=(), edit=lambda folder: None, objects=("shoe",), **changes):
            memory = {**QUICK, "chains": 5, **dict(memory)}
            naming = {"views": 12, "practice_trials": 0, **dict(naming)}
            changes.setdefault("questions", [])
            create_study(tmp_path, objects, memory=memory, naming=naming, **changes)
            edit(tmp_path)
            return stack.enter_context(serving(tmp_path)).url

        yield start


@pytest.fixture
def visitor(browser):
    """Makes a participant, each in a browser of their own. None may meet a script error."""
    people = []

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        context.set_default_timeout(15_000)
        people.append(Participant(context.new_page()))
        return people[-1]

    yield make
    for person in people:
        person.page.context.close()
    assert [error for person in people for error in person.errors] == []


@pytest.fixture
def stored(tmp_path):
    """Reads a table of the served study."""

    def stored(table):
        with closing(Database.file(tmp_path / "study.db")) as database:
            return rows(database, table)

    return stored


@pytest.fixture
def trials(stored):
    return lambda: stored("trials")
