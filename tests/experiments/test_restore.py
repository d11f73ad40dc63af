import re
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from tests.conftest import sqlite_only
from tests.experiments.lab import (
    PROLIFIC,
    assert_chains_whole,
    everything,
    lose_database,
    prolific_ids,
    rows,
)
from viewchain.app.bot_client import Habits, run_bots
from viewchain.app.server import serving
from viewchain.experiments.database.backups import back_up, new_backup_path
from viewchain.experiments.database.connection import Database, DatabaseUnavailableError

RELIABLE = Habits(dropout=0, patience_s=30)


def answers_in(file):
    with Database.file(Path(file)) as database:
        return sum(bool(trial.response) for trial in rows(database, "trials"))


def test_a_backup_restores_whole_and_work_goes_on(lab, run, empty_database, tmp_path):
    lab.launch()
    person = lab.join()
    trial = person.answer(person.trial())["next"]["trial"]
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    before = everything(lab.database)
    assert "never overwrites" in run("backup", lab.folder, "--out", tmp_path / "b.db", fails=True)

    lose_database(lab, empty_database)
    assert "this study was launched" in run("serve", lab.folder, fails=True)
    assert "since that backup are lost" in run("restore", lab.folder, tmp_path / "b.db")
    assert "and paused" in run("status", lab.folder)
    run("door", lab.folder, "open")
    lab.restart()
    assert everything(lab.database) == before
    assert person.answer(trial)["next"]["outcome"] == "completed"
    lab.fill("memory")
    assert_chains_whole(lab.database)


def test_the_old_database_is_set_aside_whole_and_what_only_it_has_is_told(make_lab, run, tmp_path):
    lab = make_lab(memory={"chains": 20}, recruitment=PROLIFIC)
    lab.launch("memory")
    lab.join(**prolific_ids(1)).work()
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    lab.join(**prolific_ids(2)).work()
    before = everything(lab.database)
    lab.store.close()

    said = run("restore", lab.folder, tmp_path / "b.db")
    assert "alone has 2 answers" in said
    assert prolific_ids(2)["PROLIFIC_PID"] in run("payments", lab.folder, "--all")
    (set_aside,) = lab.folder.glob("backups/*")
    assert "alone has 0 answers" in run("restore", lab.folder, set_aside)
    lab.restart()
    after = everything(lab.database)
    assert all(
        after[name] == before[name] for name in ("people", "participants", "trials", "nodes")
    )


def test_those_whom_a_restore_lost_are_paid_once_like_anyone_else(make_lab, run, tmp_path):
    lab = make_lab(memory={"chains": 20}, recruitment=PROLIFIC)
    lab.now -= 2 * 86400
    lab.launch("memory")
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    finisher, dropout = lab.join(**prolific_ids(1)), lab.join(**prolific_ids(2))
    for person in (finisher, finisher, dropout):
        person.answer(person.trial(), 0)
    lab.store.close()
    run("restore", lab.folder, tmp_path / "b.db")

    for outcome in ("--not-paid", "--paid"):
        run("payments", lab.folder, "--write")
        (file,) = lab.folder.glob("payouts/*")
        assert [line[23:] for line in file.read_text().split()] == ["1,3.50", "2,4.75"]
        run("payments", lab.folder, outcome, file.stem)
    assert "pays: 0.00 USD" in run("payments", lab.folder)
    run("restore", lab.folder, *lab.folder.glob("backups/*"))
    assert "pays: 0.00 USD" in run("payments", lab.folder)


@pytest.mark.parametrize("database_lost", [False, True])
def test_a_backup_from_before_the_launch_opens_no_pilot_to_the_public(
    lab, run, empty_database, tmp_path, database_lost
):
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    lab.launch("memory")
    lose_database(lab, empty_database) if database_lost else lab.store.close()
    said = run("restore", lab.folder, tmp_path / "b.db")
    assert "before a launch" in said and "viewchain door" not in said
    assert run("status", lab.folder).count("and closed") == 5


def test_a_task_closed_since_the_backup_stays_closed(lab, run, tmp_path):
    lab.launch("memory", "naming")
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    run("door", lab.folder, "closed", "--task", "memory")
    lab.store.close()
    assert "open --task naming`" in run("restore", lab.folder, tmp_path / "b.db")


def test_a_study_toml_that_has_lost_its_id_blocks_neither_pausing_nor_pay(lab, run):
    (lab.folder / "study.toml").write_text("")
    assert "memory is paused" in run("door", lab.folder, "paused")
    assert "Owed in all" in run("payments", lab.folder)


@sqlite_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_a_stopped_server_leaves_every_answer_in_the_one_file(make_lab, tmp_path, ending):
    lab = make_lab(memory={"chains": 60, "trials_per_participant": 20})
    lab.store.close()
    command = [sys.executable, "-m", "viewchain", "serve", lab.folder, "--port", "0"]
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as server:
        try:
            url = next(
                found[0] for line in server.stdout if (found := re.search(r"http://[^/]+", line))
            )
            run_bots(url, "memory", 3, habits=RELIABLE)
        finally:
            server.send_signal(getattr(signal, ending))
            server.communicate(timeout=30)
    assert [path.name for path in lab.folder.glob("study.db*")] == ["study.db"]
    assert answers_in((lab.folder / "study.db").rename(tmp_path / "moved.db")) == 60


def test_a_restore_is_refused_while_the_study_is_served(lab, run, tmp_path):
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    lab.store.close()
    with serving(lab.folder):
        assert "is in use" in run("restore", lab.folder, tmp_path / "b.db", fails=True)
        if lab.database.is_sqlite:
            (lab.folder / "study.db").rename(tmp_path / "moved.db")
            assert "is in use" in run("restore", lab.folder, tmp_path / "b.db", fails=True)
            (tmp_path / "moved.db").rename(lab.folder / "study.db")
        else:  # as from another machine
            copy = shutil.copytree(lab.folder, tmp_path / "copy")
            assert "a server is using" in run("restore", copy, tmp_path / "b.db", fails=True)
    run("restore", lab.folder, tmp_path / "b.db")


@sqlite_only
def test_no_answer_is_acknowledged_into_a_file_that_was_moved_away(lab, run, tmp_path):
    person = lab.join()
    trial = person.trial()
    (lab.folder / "study.db").rename(tmp_path / "moved.db")
    with pytest.raises(DatabaseUnavailableError, match="Put it back"):
        person.answer(trial)
    assert "Put it back" in run("status", lab.folder, fails=True)
    (tmp_path / "moved.db").rename(lab.folder / "study.db")
    assert person.answer(trial)["feedback"]["hit"]


@sqlite_only
def test_the_log_of_a_killed_server_is_never_overwritten(lab, run, tmp_path):
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    lab.join().work()
    killed = shutil.copytree(lab.folder, tmp_path / "killed")
    moved = (killed / "study.db").rename(tmp_path / "moved.db")
    assert "db-wal" in run("restore", killed, tmp_path / "b.db")
    (log,) = killed.glob("backups/*")
    log.rename(tmp_path / "moved.db-wal")
    run("restore", killed, moved)
    assert answers_in(killed / "study.db") == 2


@sqlite_only
@pytest.mark.parametrize("start", [0, 20_000])
def test_a_damaged_database_is_set_aside_as_it_is(lab, run, tmp_path, start):
    lab.join().work()
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    lab.store.close()
    content = bytearray((lab.folder / "study.db").read_bytes())
    content[start:] = b"x" * (len(content) - start)
    (lab.folder / "study.db").write_bytes(content)
    assert "It is damaged" in run("status", lab.folder, fails=True)
    run("restore", lab.folder, tmp_path / "b.db")
    assert [path.read_bytes() for path in lab.folder.glob("backups/*")] == [content]
    assert answers_in(lab.folder / "study.db") == 2


def test_a_bad_backup_changes_nothing(lab, run, tmp_path):
    lab.join().work()
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    (tmp_path / "cut.db").write_bytes((tmp_path / "b.db").read_bytes()[:100_000])
    (tmp_path / "empty.db").touch()
    before = everything(lab.database)
    lab.store.close()
    for bad in (tmp_path / "cut.db", tmp_path / "empty.db", lab.folder / "text.toml"):
        assert "cannot be restored" in run("restore", lab.folder, bad, fails=True)
    assert "no such file" in run("restore", lab.folder, tmp_path / "none.db", fails=True)
    lab.restart()
    assert everything(lab.database) == before and not (lab.folder / "backups").exists()


def test_a_backup_amid_writes_is_of_one_moment(make_lab):
    lab = make_lab(memory={"chains": 30, "iterations": 10, "trials_per_participant": 20})
    writer, sizes = threading.Thread(target=lab.fill, args=["memory"]), set()
    writer.start()
    while writer.is_alive():
        with Database.file(back_up(lab.database, new_backup_path(lab.folder))) as copy:
            assert_chains_whole(copy)
            sizes.add(len(rows(copy, "trials")))
    assert len(sizes) > 1
