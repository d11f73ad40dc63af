"""A study behind PgBouncer in transaction mode, which many hosts put in front of PostgreSQL.

Each transaction may run on another of the server's connections. So nothing may be left on a
connection between transactions, such as a prepared statement.
"""

import os
import shutil
import socket
import subprocess
import time

import pytest
import urllib3
from sqlalchemy import make_url

from benchmarks.processes import free_port
from tests.conftest import lacking
from tests.experiments.lab import assert_chains_whole
from viewchain.app.bot_client import Habits, run_bots
from viewchain.app.server import serving

pytestmark = pytest.mark.parametrize("empty_database", ["postgresql"], indirect=True)

CHAINS, ITERATIONS = 12, 5
# With fewer connections than the study's server has threads, those must share them.
SETTINGS = """
[databases]
{database} = {target}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
"""


class PgBouncer:
    """A PgBouncer on loopback, in front of the database at ``direct_url``."""

    def __init__(self, folder, direct_url):
        # Debian puts it in /usr/sbin, which is not on an ordinary user's PATH.
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        self.program = program or lacking("PgBouncer (Debian: pgbouncer)")
        self.settings = folder / "pgbouncer.ini"
        self.log = folder / "pgbouncer.log"
        self.port = free_port()
        self.url = direct_url.set(host="127.0.0.1", port=self.port, query={})

        parts = direct_url.translate_connect_args(database="dbname", username="user")
        target = " ".join(f"{key}='{value}'" for key, value in parts.items())
        self.settings.write_text(
            SETTINGS.format(database=direct_url.database, target=target, port=self.port)
        )

    def start(self):
        command = [self.program, self.settings]
        if os.geteuid() == 0:  # It refuses to run as root.
            command += ["--user", "nobody"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stderr=log)
        deadline = time.monotonic() + 30
        while not self.is_listening():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                pytest.fail(f"PgBouncer did not start:\n{self.log.read_text()}")
            time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def lab(make_lab):
    return make_lab(
        memory={"chains": CHAINS, "iterations": ITERATIONS, "trials_per_participant": 6}
    )


@pytest.fixture
def pgbouncer(lab, tmp_path, monkeypatch):
    """Points DATABASE_URL at a PgBouncer. ``lab.database`` stays connected directly."""
    pooler = PgBouncer(tmp_path, make_url(os.environ["DATABASE_URL"]))
    pooler.start()
    monkeypatch.setenv("DATABASE_URL", pooler.url.render_as_string(hide_password=False))
    yield pooler
    pooler.kill()


def test_bots_fill_a_task_through_transaction_pooling(lab, pgbouncer, capfd):
    with serving(lab.folder, workers=2) as server:
        run_bots(server.url, "memory", participants=100, habits=Habits(dropout=0))

    assert_chains_whole(lab.database)
    batch_id = lab.rows("participants")[0].batch_id
    depths = [chain.depth for chain in lab.rows("chains", batch_id=batch_id)]
    assert depths == [ITERATIONS] * CHAINS
    assert "login attempt" in pgbouncer.log.read_text(), "the server went round PgBouncer"
    # Bots try a failed request again, which could hide an error.
    assert "ERROR" not in capfd.readouterr().err


def test_a_page_opens_after_every_connection_was_dropped(lab, pgbouncer):
    with serving(lab.folder, workers=1) as server:

        def open_page():
            return urllib3.request("GET", f"{server.url}/memory", retries=False, timeout=60)

        before = open_page()
        assert before.status == 200
        pgbouncer.kill()
        pgbouncer.start()
        after = open_page()

    assert after.status == 200, after.data
    assert after.headers["Content-Type"].startswith("text/html")
    assert after.data == before.data
