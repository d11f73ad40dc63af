"""Bots against real servers, over HTTP."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from benchmarks.processes import ServerProcess
from tests.experiments.lab import assert_chains_whole
from viewchain.app.bot_client import Client, Habits, run_bots
from viewchain.app.server import serving
from viewchain.experiments.database.fingerprints import digest

UNRELIABLE = Habits(dropout=0.3, silent=0.5, repeats=0.2, patience_s=60)


def endure(lab, task, bots, kills):
    """Fill a task while servers are killed: two workers on SQLite, two servers on PostgreSQL."""
    servers = [
        ServerProcess.viewchain(lab.folder, workers)
        for workers in ([2] if lab.database.is_sqlite else [1, 1])
    ]
    acknowledged, design = {}, lab.study.task(task)

    def note(token, number, response):
        acknowledged[digest(token), number] = response["response_ms"]

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        for server in servers:
            stack.enter_context(server)
        runs = [
            pool.submit(
                run_bots, server.url, task, 10**5, bots // len(servers), seed, UNRELIABLE, note
            )
            for seed, server in enumerate(servers)
        ]
        for kill in range(1, kills + 1):
            due = kill * design.chain_count * design.chain_length / (kills + 2)
            while len(acknowledged) < due and not runs[0].done():
                time.sleep(0.01)
            assert not runs[0].done(), runs[0].result()
            servers[kill % len(servers)].kill()
            servers[kill % len(servers)].start()
        outcomes = sum((run.result() for run in runs), Counter())

    assert_chains_whole(lab.database)
    people, trials = lab.rows("participants"), lab.rows("trials")
    depths = [chain.depth for chain in lab.rows("chains", batch_id=people[0].batch_id)]
    assert Counter(depths) == {design.chain_length: design.chain_count}
    tokens = {row.participant_id: row.sha256 for row in lab.rows("tokens")}
    assert acknowledged == {
        (tokens[trial.participant_id], trial.number): trial.response["response_ms"]
        for trial in trials
        if trial.response
    }
    assert {"expired", "interrupted"} <= {trial.status for trial in trials}
    assert sum(bool(person.finished_at) for person in people) == outcomes["finished"]
    assert "Traceback" not in (lab.folder / "server.log").read_text()
    spans = [(person.consented_at, person.seen_at) for person in people]
    at_once = max(sum(start <= moment <= end for start, end in spans) for moment, _ in spans)
    assert at_once >= 0.9 * bots
    print(f"\n{len(acknowledged)} answers from {len(people)} bots, {at_once} at once")
    print(Counter(trial.status for trial in trials))


@pytest.mark.parametrize(
    ("empty_database", "task"),
    [("sqlite", "memory"), ("postgresql", "memory"), ("postgresql", "naming")],
    indirect=["empty_database"],
)
def test_fifty_unreliable_bots_and_a_kill_leave_every_chain_whole(make_lab, task):
    lab = make_lab(
        memory={"chains": 50, "iterations": 20, "trials_per_participant": 12, "practice_trials": 1},
        naming={"views": 80, "names_per_view": 9, "trials_per_participant": 8},
        lease_minutes=0.05,
    )
    endure(lab, task, bots=50, kills=1)


@pytest.mark.endurance
def test_two_hundred_bots_and_twelve_kills_at_the_papers_size(make_lab):
    # Fewer trials each than in the paper, or there would not be work for 200 at once.
    memory = {"chains": 500, "iterations": 20, "trials_per_participant": 30, "practice_trials": 3}
    endure(make_lab(memory=memory, lease_minutes=0.15), "memory", bots=200, kills=12)


@pytest.mark.fault("Dallinger 9809, 5417")
def test_a_hundred_join_at_once_among_submissions_and_expiries(make_lab):
    lab = make_lab(
        memory={"chains": 300, "iterations": 20, "trials_per_participant": 10}, lease_minutes=0.02
    )
    together, busy = threading.Barrier(100), threading.Event()

    def join_and_vanish(url):
        client = Client(url)
        together.wait()
        client.post("join", task="memory", browser=client.token, bot=True)
        client.post("resume", page="a")
        return client.post("trials", page="a")["trial"]["number"]

    with serving(lab.folder, workers=2) as server, ThreadPoolExecutor(101) as pool:
        others = pool.submit(
            run_bots, server.url, "memory", 100, 8, 0, UNRELIABLE, lambda *_: busy.set()
        )
        assert busy.wait(60)
        assert list(pool.map(join_and_vanish, [server.url] * 100, timeout=120)) == [1] * 100
        assert others.result().total() == 100
    assert_chains_whole(lab.database)
    assert lab.rows("trials", status="expired")


def test_the_cap_holds_when_many_join_at_once(make_lab):
    lab = make_lab(memory={"chains": 300}, recruitment={"memory": {"max_participants": 7}})
    lab.launch("memory")

    def join(url):
        client = Client(url)
        return client.post("join", task="memory", browser=client.token).get("refused")

    with serving(lab.folder, workers=2) as server, ThreadPoolExecutor(40) as pool:
        assert Counter(pool.map(join, [server.url] * 40)) == {None: 7, "busy": 33}
