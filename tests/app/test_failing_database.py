"""A locked database and a full disk, as the server and the commands meet them."""

import os
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psycopg
import pytest
import urllib3

from tests.conftest import lacking
from tests.experiments.lab import Lab, files_holding
from viewchain.app.server import serving
from viewchain.experiments.database import connection as database


@contextmanager
def locked(lab):
    if lab.database.is_sqlite:
        with closing(sqlite3.connect(lab.folder / "study.db", isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            yield
    else:
        with psycopg.connect(os.environ["DATABASE_URL"]) as other:
            other.execute("LOCK TABLE participants IN EXCLUSIVE MODE")
            yield


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        lacking("the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def filled(disk, *, leaving=0):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        filler.write(bytes(shutil.disk_usage(disk).free - leaving))
    yield
    (disk / "filler").unlink()


def test_health_answers_on_a_locked_database_even_amid_waiting_pages(lab):
    http = urllib3.PoolManager(retries=False, timeout=30, maxsize=30)

    def ask_for_a_trial(url):
        headers = {"Authorization": f"Bearer {'0' * 32}"}
        return http.request("POST", f"{url}/api/trials", json={"page": "a"}, headers=headers).status

    with serving(lab.folder, workers=1) as server, ThreadPoolExecutor(24) as pool:
        assert http.request("GET", f"{server.url}/health").json() == {"status": "ok"}
        with locked(lab):
            pages = pool.map(ask_for_a_trial, [server.url] * 24)
            time.sleep(0.2)
            assert http.request("GET", f"{server.url}/health").status == 503
            assert set(pages) == {503}
        assert http.request("GET", f"{server.url}/health").status == 200


def test_commands_on_a_locked_database_work_or_say_why_not(lab, run, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_S", 0.3)
    with locked(lab):
        assert "another program has locked it" in run("door", lab.folder, "paused", fails=True)
        run("backup", lab.folder), run("status", lab.folder)


def test_a_participant_gets_a_page_that_tries_again(lab, monkeypatch):
    client = lab.app().test_client()
    gone = database.Database(lab.database.url.set(database=str(lab.folder / "no" / "where")))
    monkeypatch.setattr(lab.database, "engine", gone.engine)
    for path in ("/", "/memory"):
        reply = client.get(path)
        assert (reply.status_code, reply.mimetype) == (503, "text/html")
        assert "it will go on by itself" in reply.text and 'http-equiv="refresh"' in reply.text
    assert client.get("/health").status_code == 503


def test_on_a_full_disk_health_fails_and_commands_say_so(small_disk, run):
    lab = Lab(small_disk / "study")
    client = lab.app().test_client()
    assert client.get("/health").status_code == 200
    with filled(small_disk):
        assert client.get("/health").status_code == 503
        assert "disk" in run("backup", lab.folder, fails=True)
        lab.store.close()
    with filled(small_disk):
        assert "Make room on the disk" in run("door", lab.folder, "paused", fails=True)
    assert not list(lab.folder.glob("backups/*"))
    run("door", lab.folder, "paused")


@pytest.mark.parametrize("bytes_left", [0, 40_000, 100_000, 250_000])
def test_a_withdrawal_on_a_nearly_full_disk_is_finished_by_a_retry(small_disk, run, bytes_left):
    lab = Lab(small_disk / "study", recruitment={"recruiter": "sona"})
    lab.join(survey_code="4815162342").work().complete({"comments": "my-own-words"})
    run("backup", lab.folder)
    lab.store.close()
    withdraw = ["withdraw", lab.folder, "4815162342", "--yes"]
    with filled(small_disk, leaving=bytes_left):
        assert "Erased" not in run(*withdraw, fails=True)
    assert "Erased" in run(*withdraw)
    assert not files_holding(lab, "4815162342", "my-own-words")
