"""A study's router without HTTP, on a clock that the test turns."""

import secrets
import time
from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation
from sqlalchemy import select

from app.web import create_app
from app.web.site import Site
from experiments import tables
from experiments.admission import Admission, Entry
from experiments.bots import Bot
from experiments.completion import complete
from experiments.launch import launch, open_pilot
from experiments.refusals import Refused
from experiments.roster import roster
from experiments.router import Router
from experiments.storage import open_database
from experiments.study import create_study, load_study


class Lab:
    def __init__(self, folder, objects=("shoe",), memory=(), naming=(), **changes):
        memory = {"chains": 3, "iterations": 2, "trials_per_participant": 2, **dict(memory)}
        naming = {"views": 4, "names_per_view": 2, "trials_per_participant": 2, **dict(naming)}
        for task in (memory, naming):
            task.setdefault("practice_trials", 0)
        changes.setdefault("learning", {"chains": 1})
        create_study(folder, list(objects), memory=memory, naming=naming, **changes)
        (folder / "consent.md").write_text("The approved text.")
        self.folder, self.now, self.rng = folder, time.time(), np.random.default_rng(0)
        self.database = None
        self.restart()

    def restart(self):
        if self.database:
            self.database.close()
        self.study = load_study(self.folder)
        self.database = open_database(self.study)
        self.pilot = open_pilot(self.study, self.database, self.rng)
        self.admission = Admission(self.database, self.pilot, 300, self.rng, lambda: self.now)
        self.router = Router(self.database, 300, self.rng, lambda: self.now)

    def launch(self, *tasks):
        return launch(
            load_study(self.folder),
            self.database,
            list(tasks or ["memory", "naming"]),
            rng=self.rng,
        )

    def app(self):
        return create_app(Site(self.study, self.database, self.admission, self.router))

    def edit(self, old, new, file="study.toml"):
        path = self.folder / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
        self.restart()

    def join(self, task="memory", browser=None, bot=False, device=None, **query):
        token, browser = secrets.token_hex(16), browser or secrets.token_hex(16)
        entry = Entry(task=task, browser=browser, bot=bot, device=device, query=query)
        self.admission.join(entry, token)
        return Person(self, token, entry)

    def fill(self, task, **options):
        """Send simulated people, one after another, until the task is full."""
        while True:
            try:
                self.join(task, **options).work()
            except Refused as refusal:
                if refusal.reason != "busy":
                    return
                self.now += 301

    def rows(self, table, **columns):
        return rows(self.database, table, **columns)


class Person:
    def __init__(self, lab, token, entry):
        self.lab, self.token, self.entry = lab, token, entry
        self.reload()

    def reload(self):
        self.page = secrets.token_hex(4)
        self.batch, self.setup, progress = self.lab.router.resume(self.token, self.page)
        return progress

    def assign(self):
        return self.lab.router.assign(self.token, self.page)

    def trial(self):
        return self.assign()["trial"]

    def send(self, trial, response):
        return self.lab.router.answer(self.token, self.page, trial["number"], response)

    def answer(self, trial, off_by_deg=10):
        return self.send(trial, reproduction(trial, off_by_deg))

    def work(self):
        """Do every trial as a bot would."""
        bot, state = Bot.draw(self.lab.rng), self.assign()
        while trial := state.get("trial"):
            self.lab.now += 15
            state = self.send(trial, self.batch.task.simulate(bot, trial["stimulus"]))["next"]
        return self

    def complete(self, answers=None):
        with self.lab.router.visit(self.token) as visit:
            return complete(visit, answers)

    @property
    def session(self):
        with self.lab.router.visit(self.token) as visit:
            number = visit.participant.id
        with self.lab.database.read() as connection:
            return next(each for each in roster(connection) if each.row.id == number)


def prolific_ids(person, submission=None, study=1):
    """The parameters of a Prolific link."""
    numbers = {"PROLIFIC_PID": person, "SESSION_ID": submission or person, "STUDY_ID": study}
    return {name: f"{'abc'[at]}{n:023x}" for at, (name, n) in enumerate(numbers.items())}


PROLIFIC = {
    "recruiter": "prolific",
    "memory": {"completion_code": "MEMORY1", "max_participants": 1000},
    "naming": {"completion_code": "NAMING1", "max_participants": 1000},
}


def reproduction(trial, off_by_deg=10):
    turn = Rotation.from_euler("x", off_by_deg, degrees=True)
    return {
        "view": (turn * Rotation.from_quat(trial["stimulus"]["view"])).as_quat().tolist(),
        "exposure_ms": 4000,
        "exposure_frames": 240,
        "blank_ms": 1000,
        "response_ms": 5000,
        "input": "mouse",
    }


def rows(database, table, **columns):
    table = getattr(tables, table)
    with database.read() as connection:
        return connection.execute(
            select(table).filter_by(**columns).order_by(*table.primary_key)
        ).all()


def assert_chains_whole(database):
    """Check every rule of routing from the stored rows alone."""
    trials = {trial.id: trial for trial in rows(database, "trials")}
    live_nodes = rows(database, "nodes", failed_reason=None)
    nodes = {(node.chain_id, node.iteration): node for node in live_nodes}
    assert len(nodes) == len(live_nodes), "a chain forks"
    held = Counter(t.chain_id for t in trials.values() if t.status == "live")
    sizes = Counter(node.chain_id for node in live_nodes)
    for chain in rows(database, "chains"):
        assert sizes[chain.id] == chain.depth + 1 <= chain.length + 1
        assert held[chain.id] <= 1
        assert chain.free == (chain.depth < chain.length and not held[chain.id])
        for iteration in range(1, chain.depth + 1):
            node = nodes[chain.id, iteration]
            trial = trials[node.trial_id]
            assert (trial.status, trial.chain_id) == ("accepted", chain.id)
            assert trial.stimulus["view"] == nodes[chain.id, iteration - 1].payload["view"]
            assert node.payload.items() <= (trial.stimulus | trial.response).items()

    passed_on = {node.trial_id for node in rows(database, "nodes")} - {None}
    assert passed_on == {t.id for t in trials.values() if t.status == "accepted" and t.chain_id}
    visits = Counter((t.participant_id, t.chain_id) for t in trials.values() if t.chain_id)
    assert set(visits.values()) <= {1}, "someone met a chain twice"
    earned = Counter()
    for trial in trials.values():
        earned[trial.participant_id] += trial.bonus
    assert all(person.bonus == earned[person.id] for person in rows(database, "participants"))
