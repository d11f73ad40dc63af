"""Which tasks a study hosts, and tasks from other packages."""

import sys
from importlib.metadata import EntryPoint

import pytest

from tests.conftest import csv_rows, sqlite_only
from tests.experiments.test_admission import refusal
from viewchain.experiments.design.creation import create_study, edit_settings
from viewchain.experiments.design.study import load_study
from viewchain.experiments.tasks import registry
from viewchain.experiments.tasks.learning import task as learning
from viewchain.models import InputError


@sqlite_only
def test_a_study_hosts_only_the_tasks_that_it_lists(lab, run):
    edit_settings(lab.folder, tasks=["Naming"], memory={"chains": 0})
    lab.restart()
    client = lab.app().test_client()
    pages = ["/naming", "/tasks/naming/task.js", "/memory", "/tasks/memory/task.js"]
    assert [client.get(page).status_code for page in pages] == [200, 200, 404, 404]
    assert "memory" not in (client.get("/").text + run("status", lab.folder)).lower()
    assert refusal(lab) == "missing"
    assert "no task listed" in run("launch", lab.folder, "--task", "memory", fails=True)


@sqlite_only
@pytest.mark.parametrize("file", ["../task.py", "../text.toml", "%2e%2e/task.py"])
def test_only_a_tasks_static_files_are_served(lab, file):
    assert lab.app().test_client().get(f"/tasks/memory/{file}").status_code == 404


def test_without_the_key_it_hosts_the_usual_five(tmp_path):
    create_study(tmp_path, ["shoe"], tasks=["words"])
    assert "memory" not in (tmp_path / "text.toml").read_text("utf-8")
    (tmp_path / "study.toml").write_text("")
    assert list(load_study(tmp_path).tasks) == [
        "memory",
        "naming",
        "canonical",
        "words",
        "learning",
    ]


def test_a_task_that_is_not_installed_is_named_before_its_table(tmp_path):
    create_study(tmp_path, ["shoe"])
    edit_settings(tmp_path, tasks=["memory", "smell"], smell={"chains": 3})
    with pytest.raises(InputError, match="no task called 'smell'; install the package"):
        load_study(tmp_path)


def test_loading_a_study_downloads_nothing(tmp_path, monkeypatch, run, shared):
    fetched = []
    monkeypatch.setattr(learning, "download_wcs", lambda: fetched.append(1) or shared / "wcs")
    study = create_study(tmp_path, ["shoe"], learning={"domain": "color"})
    run("status", tmp_path)
    assert not fetched
    assert len(study.task("learning").with_downloads().colors) == 330


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes the class `Mine` of some source a task, as a package would. Returns its folder."""

    def install(name, source):
        imports = (
            "import numpy as np\n"
            "from viewchain.experiments.tasks import *\n"
            "from viewchain.experiments.tasks.words import Words\n"
        )
        (tmp_path / "my_task.py").write_text(imports + source)
        monkeypatch.syspath_prepend(tmp_path)
        found = {name: [EntryPoint(name, "my_task:Mine", registry.GROUP)]}
        found |= registry._entry_points()
        monkeypatch.setattr(registry, "_entry_points", lambda: found)
        return tmp_path

    yield install
    sys.modules.pop("my_task", None)
    registry.task_class.cache_clear()


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("mine", "class Mine: ...", "is not a subclass"),
        ("mine", "class Mine(Task):\n name = 'other'", 'needs name = "mine"'),
        ("trials", "class Mine(Task):\n name = 'trials'", "needs another name"),
        ("mine", "class Mine(ChainedTask):\n name = 'mine'", "lacks judge, random_payload, simul"),
        ("mine", "class Mine(Words):\n name = 'mine'", "lacks .*text.toml"),
    ],
)
def test_an_unsound_task_is_explained(install, name, source, message):
    install(name, source)
    with pytest.raises(InputError, match=message):
        registry.task_class(name)


RATING = """
class Rating(Response):
    rating: int

class Mine(OneTrialTask):
    name = "rate"
    payload_keys = ("rating",)

    def judge(self, stimulus, response):
        checked = Rating.model_validate(response)
        rating = np.int64(checked.rating)
        return Verdict(checked.model_dump(), {"rating": rating}, rating - 4, {"twice": 2 * rating})

    def simulate(self, bot, stimulus):
        return {"rating": bot.rng.integers(1, 8), **bot.timing(3000)}
"""


def test_a_task_of_one_question_with_no_stimulus_is_judged_paid_and_exported(
    install, make_lab, run, tmp_path
):
    folder = install("rate", RATING)
    (folder / "static").mkdir()
    (folder / "static/task.js").touch()
    (folder / "codebook.md").touch()
    (folder / "text.toml").write_text('rate_instructions = "Rate."\nadvert_rate = "Rate."')
    lab = make_lab(tasks=["rate"], rate={"max_bonus": 1})
    client = lab.app().test_client()
    for rating in (1, 7):
        person = lab.join("rate")
        response = {"rating": rating, "response_ms": 2500, "input": "mouse"}
        reply = client.post(
            f"/api/trials/{person.trial()['number']}/answer",
            json={"page": person.page, "response": response},
            headers={"Authorization": f"Bearer {person.token}"},
        )
        assert reply.json["feedback"]["twice"] == 2 * rating

    run("export", lab.folder, "--out", tmp_path / "data")
    assert sorted(row["rating"] for row in csv_rows(tmp_path / "data/rate.csv")) == ["1", "7"]
    # Its credits of -3 and 3 are held to no bonus, and the largest.
    trials = csv_rows(tmp_path / "data/trials.csv")
    cells = [(float(row["bonus"]), row["response_ms"], row["input"]) for row in trials]
    assert cells == [(0, "2500.0", "mouse"), (1, "2500.0", "mouse")]
