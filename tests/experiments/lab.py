"""A study's router without HTTP, on a clock that the test turns."""

import secrets
from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation
from sqlalchemy import select

from experiments import tables
from experiments.admission import Admission
from experiments.bots import Bot
from experiments.database import Database
from experiments.refusals import Refused
from experiments.router import Router
from experiments.study import create_study, load_study


class Lab:
    def __init__(self, folder, objects=("shoe",), memory=(), naming=(), **changes):
        memory = {"chains": 3, "iterations": 2, "trials_per_participant": 2, **dict(memory)}
        naming = {"views": 4, "names_per_view": 2, "trials_per_participant": 2, **dict(naming)}
        for task in (memory, naming):
            task.setdefault("practice_trials", 0)
        create_study(folder, list(objects), memory=memory, naming=naming, **changes)
        self.folder, self.now, self.rng = folder, 1_800_000_000.0, np.random.default_rng(0)
        self.database = Database(folder)
        self.restart()

    def restart(self):
        self.study = load_study(self.folder)
        self.admission = Admission(self.study, self.database, self.rng, lambda: self.now)
        self.router = Router(self.database, 300, self.rng, lambda: self.now)

    def edit(self, old, new):
        path = self.folder / "study.toml"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
        self.restart()

    def join(self, task="memory", **options):
        token = secrets.token_hex(16)
        self.admission.join(task, token, **options)
        return Person(self, token)

    def fill(self, task, **options):
        """Send simulated people, one after another, until the task is full."""
        while True:
            try:
                person = self.join(task, **options)
            except Refused:
                return
            bot, state = Bot.draw(self.rng), person.assign()
            while trial := state.get("trial"):
                state = person.send(trial, person.batch.task.simulate(bot, trial["stimulus"]))[
                    "next"
                ]

    def rows(self, table, **columns):
        return rows(self.database, table, **columns)


class Person:
    def __init__(self, lab, token):
        self.lab, self.token = lab, token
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
        return connection.execute(select(table).filter_by(**columns).order_by(table.c.id)).all()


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
