"""Runs what the manual shows, on small data.

A word in capitals stands for something of the reader's. An option in brackets is left out, but
must exist.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import trimesh
from distributed import LocalCluster

from benchmarks.processes import ServerProcess
from benchmarks.simulated import write_dataset
from tests.experiments.lab import PROLIFIC, Lab, prolific_ids
from tests.experiments.payments.mock_prolific import MockProlific
from tests.simulations.test_circle import to_the_obliques, write_steps
from viewchain.experiments.design.creation import edit_settings
from viewchain.experiments.tasks.memory import Memory
from viewchain.experiments.tasks.naming import Naming
from viewchain.models import even_views
from viewchain.models.rotations import matrices

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = {
    "memory": {"chains": 12, "iterations": 4, "trials_per_participant": 12},
    "naming": {"views": 40, "names_per_view": 2, "trials_per_participant": 20},
    "learning": {"chains": 2, "generations": 1},
    "words": {"responses": 4},
}
# Other tests run each of these in full.
QUICK = {
    "analyze": "--no-report --bootstrap 100 --rotations 100",
    "simulate": "--no-report --beta 2 --sigma-p 0.01 --permutations 0 --bootstrap 0",
    "color": "--no-report --wcs wcs --betas 10 --folds 1 --restarts 1 --gaussians 0",
    "efficiency": "--betas 10",
    "learn": "--no-report --wcs wcs",
    "render": "--views 1",
}


def blocks(page, language):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text("utf-8"))
    return [text for kind, text in found if kind == language]


def commands(page):
    return re.findall(r"(?m)^viewchain (.*)", "".join(blocks(page, "")))


@pytest.fixture
def workspace(tmp_path, monkeypatch, shared):
    """A folder with the files that the pages mention. Its survey has one language."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wcs").mkdir()
    for path in (shared / "wcs").iterdir():
        lines = path.read_bytes().splitlines(keepends=True)
        (tmp_path / "wcs" / path.name).write_bytes(b"".join(lines[: 330 * 25]))
    shutil.copyfile(shared / "color/english-people.csv", "people.csv")
    trimesh.creation.cone(1, 3, 5).export("chair.obj")
    Path("cups.csv").write_text("item,size\n1,1\n2,2\n3,5\n")
    Path("names.csv").write_text("item,word\n1,cup\n2,cup\n3,mug\n")
    Path("foreign").mkdir()
    header = "object," + ",".join(f"r{row}{column}" for row in "123" for column in "123")
    rows = (",".join(map(str, ["cup", *each.flat])) for each in matrices(even_views(30)))
    Path("foreign/canonical.csv").write_text("\n".join([header, *rows]))
    tasks = Memory(chains=15, iterations=4), Naming(views=60, names_per_view=2)
    write_dataset(tmp_path / "data", 0, {"shoe": tasks})
    Path("orientations").mkdir()
    write_steps(Path("orientations"), 180, to_the_obliques, people=6, each=30)
    return tmp_path


class Reader:
    """Supplies what each word in capitals stands for, once a page needs it."""

    def __init__(self, stack, monkeypatch, endpoint):
        self.stack, self.monkeypatch, self.endpoint, self.lab = stack, monkeypatch, endpoint, None
        self.words = {
            "DATA": "data",
            "FOREIGN": "foreign",
            "NAMED": "named",
            "MESH": "chair.obj",
            "L": "nearest-neighbor",
            "D": "shepard",
            "K": "3",
            "G": "2",
            "TASK": "memory",
            "STUDY": prolific_ids(1)["STUDY_ID"],
            "WHO": prolific_ids(1)["PROLIFIC_PID"],
            "DIR": "lab",
            "HOST": "lab.test",
            "MODEL": "mock",
        }

    def prepare(self, line):
        if "DIR" in line and not self.lab:
            self.open_lab()
        if "openai:" in line:
            self.monkeypatch.setenv("OPENAI_BASE_URL", self.endpoint.url)
        if line.startswith("export"):
            shutil.rmtree("data")
        if line.startswith("restore"):
            self.words["FILE"] = str(next(Path("lab/backups").iterdir()))
            self.lab.store.close()
        if "PAYOUT" in line:
            self.words["PAYOUT"] = self.lab.rows("payouts")[0].id
        if "--scheduler" in line:
            cluster = LocalCluster(
                n_workers=1,
                processes=False,
                protocol="tcp",
                host="127.0.0.1",
                dashboard_address=None,
            )
            line = line.replace(
                "tcp://127.0.0.1:8786", self.stack.enter_context(cluster).scheduler_address
            )
        if line.startswith("learn name --learner hf"):  # Local models have their own tests.
            self.monkeypatch.setenv("OPENAI_BASE_URL", self.endpoint.url)
            line = line.replace("hf:", "openai:")
        self.words |= {"N": "shoe" if "--object N" in line else "2", "OUT": f"out{len(line)}"}
        self.words |= {"FOLDER": "pictures", "REVISION": "old"}
        line = re.sub(r"\b[A-Z]+\b", lambda word: self.words[word[0]], line.replace("...", ""))
        return line.replace("http://127.0.0.1:8000", self.words.get("URL", ""))

    def open_lab(self):
        self.lab = Lab(Path("lab"), recruitment=PROLIFIC, **SMALL)
        self.mock = self.stack.enter_context(MockProlific().serving(self.monkeypatch))
        self.lab.fill("learning")
        self.lab.launch("memory")
        self.lab.join(**prolific_ids(1)).work()
        self.mock.submit(prolific_ids(1), "AWAITING REVIEW")
        self.stack.callback(self.lab.store.close)

    def serve(self, folder):
        if not Path(folder, "study.db").exists():
            edit_settings(Path(folder), **SMALL)
        self.words["URL"] = self.stack.enter_context(
            ServerProcess.viewchain(Path(folder).resolve())
        ).url


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.stem)
def test_the_commands_run(page, workspace, run, endpoint, monkeypatch, request):
    with ExitStack() as stack:
        reader, lines = Reader(stack, monkeypatch, endpoint), commands(page)
        if page.stem in ("collecting", "lexicon"):  # They begin with a study that is there.
            reader.words["DIR"], reader.lab = "study", run("init", "study", "--object", "shoe")
        for line in lines:
            name = [word for word in line.split()[:2] if word.islower()]
            name = name if name[0] in ("color", "efficiency", "learn") else name[:1]
            for option in re.findall(r"\[(--[\w-]+)", line):
                assert re.search(rf"{option}\b", run(*name, "--help")), line
            line = reader.prepare(re.sub(r" \[.*?\]", "", line))
            if name == ["serve"]:
                reader.serve(line.split()[1])
                continue
            if name == ["lexicon"]:
                run("bots", reader.words["URL"], "--task", "words", "--participants", 9)
            if name == ["render"]:
                request.getfixturevalue("opengl")
            quick = QUICK.get(name[0], "").replace(
                " --wcs wcs", "" if "--study" in line else " --wcs wcs"
            )
            if line.startswith("learn analyze data"):
                shutil.copy("chains/learning.csv", "data")
            run(*shlex.split(f"{line} {quick}"), typed="y\n")


def test_the_python_runs_from_a_wheel_beside_a_users_own_modules(workspace, installed_wheel):
    for name in ("app", "experiments", "migrations", "models", "simulations", "static"):
        Path(f"{name}.py").write_text("raise SystemExit('This is not part of viewchain')")
    code = "".join(blocks(ROOT / "docs" / "python.md", "python"))
    # Drawing has its own tests, and would take most of the time.
    code = re.sub(r'(?m)^((viewchain\.)?write_.*")\)$', r"\1, report=False)", code)
    Path("notebook.py").write_text(f"{code}\nimport viewchain.models as m\nprint(m)", "utf-8")
    environment = os.environ | {"PYTHONPATH": str(installed_wheel)}
    said = subprocess.check_output([sys.executable, "notebook.py"], env=environment, text=True)
    assert {"color", "results", "analysis", "first-label"} < {p.name for p in workspace.iterdir()}
    assert "shoe {'beta'" in said and str(installed_wheel) in said


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.is_file(), (page.name, file)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles]
                assert anchor in slugs, (page.name, file, anchor)
