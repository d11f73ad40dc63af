"""A study's router without HTTP, on a clock that the test turns."""

import secrets
import subprocess
import sys
import time
from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation
from sqlalchemy import select

from viewchain.app.web import create_app
from viewchain.app.web.site import Site
from viewchain.experiments.database import tables
from viewchain.experiments.database.fingerprints import digest
from viewchain.experiments.design.creation import create_study
from viewchain.experiments.design.study import load_study
from viewchain.experiments.people.ledger import Ledger
from viewchain.experiments.people.roster import roster
from viewchain.experiments.refusals import Refused
from viewchain.experiments.running.launch import launch
from viewchain.experiments.session.admission import Admission, Entry
from viewchain.experiments.session.completion import complete
from viewchain.experiments.session.pilot import open_pilot
from viewchain.experiments.session.router import Router
from viewchain.experiments.store.opening import open_store
from viewchain.experiments.tasks.bot import Bot


class Lab:
    def __init__(self, folder, objects=("shoe",), memory=(), naming=(), **changes):
        memory = {"chains": 3, "iterations": 2, "trials_per_participant": 2, **dict(memory)}
        naming = {"views": 4, "names_per_view": 2, "trials_per_participant": 2, **dict(naming)}
        for task in (memory, naming):
            task.setdefault("practice_trials", 0)
        changes.setdefault("learning", {"chains": 1})
        create_study(folder, list(objects), memory=memory, naming=naming, **changes)
        (folder / "consent.md").write_text("The approved text.")
        self._open(folder)

    @classmethod
    def existing(cls, folder):
        lab = cls.__new__(cls)
        lab._open(folder)
        return lab

    def _open(self, folder):
        self.folder, self.now, self.rng = folder, time.time(), np.random.default_rng(0)
        self.store = None
        self.restart()

    def restart(self):
        if self.store:
            self.store.close()
        self.study = load_study(self.folder)
        self.store = open_store(self.folder)
        self.database = self.store.database
        self.pilot = open_pilot(self.study, self.database, self.rng)
        self.admission = Admission(self.database, self.pilot, 300, self.rng, lambda: self.now)
        self.router = Router(self.database, 300, self.rng, lambda: self.now)

    def launch(self, *tasks):
        return launch(
            load_study(self.folder),
            self.store,
            list(tasks or ["memory", "naming"]),
            rng=self.rng,
        )

    def serve_for(self, seconds):
        """Let time pass with the server up. Turning `now` alone is an outage."""
        stretch = {"id": secrets.token_hex(8), "since": self.now, "until": self.now + seconds}
        with self.database.write() as connection:
            connection.execute(tables.uptimes.insert(), stretch | {"running": False})
        self.now += seconds

    def ledger(self):
        return Ledger(self.store, lambda: self.now)

    def app(self):
        return create_app(Site(self.study, self.store, self.admission, self.router))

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
        self.lab.now += 7
        return self.send(trial, reproduction(trial, off_by_deg))

    def work(self):
        """Do every trial as a bot would."""
        bot, state = Bot.draw(self.lab.rng), self.assign()
        while trial := state.get("trial"):
            self.lab.now += max(15, self.batch.task.shortest_trial_ms / 500)
            state = self.send(trial, self.batch.task.simulate(bot, trial["stimulus"]))["next"]
        return self

    def complete(self, answers=None):
        with self.lab.router.visit(self.token) as visit:
            return complete(visit, answers)

    @property
    def session(self):
        (number,) = (t.participant_id for t in self.lab.rows("tokens", sha256=digest(self.token)))
        with self.lab.database.read() as connection:
            sessions = roster(connection)
        return next(each for each in sessions if each.row.id == number)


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
    return reproduction_of(
        (turn * Rotation.from_quat(trial["stimulus"]["view"])).as_quat().tolist()
    )


def reproduction_of(view):
    return {
        "view": view,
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
        assert sizes[chain.id] + chain.gaps == chain.depth + 1 <= chain.length + 1
        assert held[chain.id] <= 1
        assert chain.free == (chain.depth < chain.length and not held[chain.id])
        for iteration in range(1, chain.depth + 1):
            node, parent = nodes.get((chain.id, iteration)), nodes.get((chain.id, iteration - 1))
            if not node:  # erased, and counted among the gaps
                continue
            trial = trials[node.trial_id]
            assert (trial.status, trial.chain_id) == ("accepted", chain.id)
            assert trial.stimulus.get("view") == (parent.payload.get("view") if parent else None)
            assert node.payload.items() <= (trial.stimulus | trial.response).items()

    passed_on = {node.trial_id for node in rows(database, "nodes")} - {None}
    assert passed_on == {t.id for t in trials.values() if t.status == "accepted" and t.chain_id}
    visits = Counter((t.participant_id, t.chain_id) for t in trials.values() if t.chain_id)
    assert set(visits.values()) <= {1}, "someone met a chain twice"
    earned = Counter()
    for trial in trials.values():
        earned[trial.participant_id] += trial.bonus
    withdrawn = {person.id for person in rows(database, "people") if person.withdrawn_at}
    for session in rows(database, "participants"):
        assert earned[session.id] == (0 if session.person_id in withdrawn else session.bonus)


def everything(database):
    return {name: rows(database, name) for name in tables.metadata.tables}


def lose_database(lab, empty_database):
    lab.store.close()
    for path in lab.folder.glob("study.db*"):
        path.unlink()
    empty_database()


_SEARCH = """
import pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.is_file() and any(trace.encode() in path.read_bytes() for trace in sys.argv[2:]):
        print(path.name)
"""


def files_holding(lab, *traces):
    """The study's files, and the tables of a PostgreSQL database, that have any of these texts.

    Another process reads them, since closing a file here would drop SQLite's locks on it.
    """
    command = [sys.executable, "-S", "-c", _SEARCH, lab.folder, *traces]
    names = subprocess.check_output(command, text=True).splitlines()
    if not lab.database.is_sqlite:
        with lab.database.outside_transaction() as connection:
            connection.exec_driver_sql("CHECKPOINT")
            for table in ("people", "participants", "trials", "nodes"):
                read = f"SELECT pg_read_binary_file(pg_relation_filepath('{table}'))"
                content = connection.exec_driver_sql(read).scalar()
                names += [table] if any(trace.encode() in content for trace in traces) else []
    return names
