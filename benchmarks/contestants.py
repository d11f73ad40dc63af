"""Each server under test: how to start it, and how a participant does trials on it."""

import itertools
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
import urllib3
from sqlalchemy import make_url

from benchmarks.processes import ServerProcess, free_port
from viewchain.app.bot_client import Client
from viewchain.experiments.design.creation import create_study

TRIALS_EACH = 105
RESPONSE = {
    "view": [0.0, 0.0, 0.0, 1.0],
    "exposure_ms": 4000,
    "exposure_frames": 240,
    "blank_ms": 1000,
    "response_ms": 9000,
    "input": "simulated",
}
_ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Contestant:
    server: ServerProcess
    # Joins, then does a trial for each item taken. An item is False if there was no stimulus.
    participant: Callable[[], Iterator[bool]]


@contextmanager
def _workspace(postgresql: str | None) -> Iterator[tuple[Path, dict[str, str]]]:
    """A scratch folder, and an environment that names an empty database if one is wanted."""
    env = {key: value for key, value in os.environ.items() if key != "DATABASE_URL"}
    env["PYTHONPATH"] = str(_ROOT)
    with tempfile.TemporaryDirectory() as folder:
        if not postgresql:
            yield Path(folder), env
            return
        name = f"viewchain_benchmark_{secrets.token_hex(4)}"
        url = make_url(postgresql).set(database=name).render_as_string(False)
        with psycopg.connect(postgresql, autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
            try:
                yield Path(folder), env | {"DATABASE_URL": url}
            finally:
                server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def viewchain(postgresql: str | None, chains: int) -> Iterator[Contestant]:
    def participant() -> Iterator[bool]:
        client = Client(server.url)
        if "refused" in client.post("join", task="memory", browser=client.token, bot=True):
            raise RuntimeError("the chains ran out; measure for fewer --seconds")
        client.post("resume", page="a")
        state = client.post("trials", page="a")
        while trial := state.get("trial"):
            response = RESPONSE | {"view": trial["stimulus"]["view"]}
            state = client.post(f"trials/{trial['number']}/answer", page="a", response=response)[
                "next"
            ]
            yield True

    with _workspace(postgresql) as (folder, env):
        # Chains long enough that the clients cannot finish them, and be given cheaper fillers.
        create_study(
            folder, ["shoe"], memory={"chains": chains, "iterations": 200, "practice_trials": 0}
        )
        with ServerProcess.viewchain(folder, env=env) as server:
            yield Contestant(server, participant)


@contextmanager
def floor(postgresql: str | None) -> Iterator[Contestant]:
    chains = itertools.count()

    def participant() -> Iterator[bool]:
        http = urllib3.PoolManager()
        for _ in range(TRIALS_EACH):
            yield "depth" in _call(
                http, "POST", f"{server.url}/trial/{next(chains) % 500}", json=RESPONSE
            )

    port = free_port()
    command = [sys.executable, "-m", "benchmarks.peers.floor", str(port)]
    with (
        _workspace(postgresql) as (folder, env),
        ServerProcess(command, port, folder, env) as server,
    ):
        yield Contestant(server, participant)


@contextmanager
def dallinger(postgresql: str, environment: Path) -> Iterator[Contestant]:
    """``environment`` is a virtual environment with the packages dallinger and six."""

    def participant() -> Iterator[bool]:
        http, who = urllib3.PoolManager(), secrets.token_hex(8)
        joined = _call(
            http, "POST", f"{server.url}/participant/{who}/hit/{who}/debug?recruiter=hotair"
        )
        for _ in range(TRIALS_EACH):
            node = _call(http, "POST", f"{server.url}/node/{joined['participant']['id']}")["node"][
                "id"
            ]
            shown = _call(http, "GET", f"{server.url}/node/{node}/received_infos")["infos"]
            _call(
                http, "POST", f"{server.url}/info/{node}", fields={"contents": json.dumps(RESPONSE)}
            )
            yield bool(shown)

    port, redis_port, programs = free_port(), free_port(), environment.resolve() / "bin"
    with _workspace(postgresql) as (folder, env):
        shutil.copy(_ROOT / "benchmarks/peers/dallinger_experiment.py", folder / "experiment.py")
        (folder / "config.txt").write_text(
            "[Experiment]\nmode = debug\nrecruiter = hotair\nauto_recruit = false\n"
            "host = 127.0.0.1\nid = benchmark\nloglevel = 2\n"
            "dashboard_user = admin\ndashboard_password = unused\n"
        )
        env |= {"PORT": str(port), "REDIS_URL": f"redis://127.0.0.1:{redis_port}", "PYTHONPATH": ""}
        env |= {"FLASK_SECRET_KEY": secrets.token_hex(16), "HOME": str(folder)}
        redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
        with subprocess.Popen(redis, cwd=folder, stdout=subprocess.DEVNULL) as cache:
            try:
                tables = "from dallinger import db; db.init_db()"
                subprocess.run([programs / "python", "-c", tables], cwd=folder, env=env, check=True)
                with ServerProcess(
                    [programs / "dallinger_heroku_web"], port, folder, env
                ) as server:
                    _call(urllib3.PoolManager(), "POST", f"{server.url}/launch")
                    yield Contestant(server, participant)
            finally:
                cache.terminate()


def _call(http: urllib3.PoolManager, method: str, url: str, **body: Any) -> Any:
    reply = http.request(method, url, timeout=300, **body)
    if reply.status != 200:
        raise RuntimeError(f"{url}: {reply.status} {reply.data[:2000]!r}")
    return reply.json()
