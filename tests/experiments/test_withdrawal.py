import gzip
import hashlib
import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest

from tests.conftest import sqlite_only
from tests.experiments.lab import (
    assert_chains_whole,
    files_holding,
    lose_database,
    prolific_ids,
)
from tests.experiments.test_admission import refusal
from tests.experiments.test_export import table
from tests.experiments.test_quality import iterations
from viewchain.experiments.database import connection as database
from viewchain.experiments.refusals import Refused
from viewchain.experiments.running.export import export

SONA = {"recruiter": "sona", "memory": {"completion_url": "https://x.test/?credit_token=t"}}
CODE = {"survey_code": "4815162342"}


@pytest.fixture
def lab(make_lab):
    """Someone has finished and commented."""
    lab = make_lab(memory={"chains": 20}, recruitment=SONA)
    lab.launch("memory")
    lab.leaver = lab.join(**CODE).work()
    lab.leaver.complete({"comments": "my-own-words"})
    return lab


def traces_of_the_leaver(lab):
    return files_holding(lab, CODE["survey_code"], "my-own-words")


@pytest.mark.parametrize(("who", "left"), [(1, [0, 1, 3, 4]), (2, [0, 1, 2])])
def test_withdrawal_erases_everything_of_that_person(chain_of_three, run, tmp_path, who, left):
    lab, people, in_flight = chain_of_three
    person = people[who].work()
    person.complete({"comments": "my-own-words"})
    row = person.session.row
    run("exclude", lab.folder, row.pseudonym, "--reason", "wrote-to-us-as-sam")
    run("backup", lab.folder)
    view = lab.rows("trials", participant_id=row.id)[0].response["view"]
    ids = list(prolific_ids(who + 1).values())[:2]
    traces = ["my-own-words", "wrote-to-us-as-sam", repr(view[0]), row.code, *ids]

    assert all(len(files_holding(lab, trace)) >= 2 for trace in traces)
    assert "not yet paid" in run("withdraw", lab.folder, ids[0], typed="y\n")
    run("exclude", lab.folder, row.pseudonym, "--reason", "wrote-to-us-as-sam")
    assert files_holding(lab, *traces) == []

    assert float(people[3].answer(in_flight)["feedback"]["bonus"]) > 0
    data = tmp_path / "data"
    assert iterations(lab, data) == left and len(table(data / "participants.csv")) == 3
    lab.fill("memory")
    assert iterations(lab, data)[-1] == 6
    assert_chains_whole(lab.database)


def test_no_quick_hash_of_a_short_id_is_kept(lab, run):
    run("payments", lab.folder, "--write")
    run("payments", lab.folder, "--paid", lab.rows("payouts")[0].id)
    run("withdraw", lab.folder, CODE["survey_code"], "--yes")
    texts = [CODE["survey_code"], f"{CODE['survey_code']} memory shoe"]
    assert not files_holding(lab, *(hashlib.sha256(text.encode()).hexdigest() for text in texts))
    salt = f"viewchain {lab.study.settings.id}".encode()
    slow = hashlib.scrypt(texts[0].encode(), salt=salt, n=2**15, r=8, p=1, maxmem=2**26, dklen=32)
    assert [each.fingerprint for each in lab.rows("withdrawals")] == [slow.hex()]


def test_they_are_told_mid_trial_and_cannot_come_again(lab, run):
    person = lab.join(survey_code="77")
    trial = person.trial()
    run("withdraw", lab.folder, "77", "--yes")
    for request in (lambda: person.answer(trial), person.reload):
        with pytest.raises(Refused, match="withdrawn"):
            request()
    run("door", lab.folder, "open", "--task", "naming")
    assert {refusal(lab, task, survey_code="77") for task in ("memory", "naming")} == {"withdrawn"}
    assert lab.join(survey_code="78")


@contextmanager
def another_reader(lab):
    if lab.database.is_sqlite:
        with closing(sqlite3.connect(lab.folder / "study.db", isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM facts").fetchall()
            yield
    else:
        address = lab.database.url.set(drivername="postgresql").render_as_string(False)
        with psycopg.connect(address) as reader:
            reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            reader.execute("SELECT * FROM facts").fetchall()
            yield


@pytest.mark.parametrize("next_command", ["withdraw", "status"])
def test_with_another_reader_it_does_not_claim_to_have_erased(lab, run, monkeypatch, next_command):
    monkeypatch.setattr(database, "PATIENCE_S", 0.5)
    with another_reader(lab):
        said = run("withdraw", lab.folder, CODE["survey_code"], "--yes", fails=True)
        assert "another program is reading" in said and "Erased" not in said
        assert traces_of_the_leaver(lab)
    monkeypatch.setattr(database, "PATIENCE_S", 20)
    if next_command == "withdraw":
        assert "withdrawn already" in run("withdraw", lab.folder, CODE["survey_code"])
    else:
        run("status", lab.folder)
    assert not traces_of_the_leaver(lab)


def test_the_studys_backups_lose_them_and_keep_everyone_else(lab, run, empty_database):
    stayer = lab.join(survey_code="2").work().session.row
    run("backup", lab.folder)
    run("withdraw", lab.folder, CODE["survey_code"], "--yes")
    assert not traces_of_the_leaver(lab)
    lose_database(lab, empty_database)
    run("restore", lab.folder, *lab.folder.glob("backups/*"))
    lab.restart()
    assert {trial.participant_id for trial in lab.rows("trials")} == {stayer.id}


def test_a_backup_kept_elsewhere_does_not_bring_them_back(lab, run, empty_database, tmp_path):
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    run("withdraw", lab.folder, CODE["survey_code"], "--yes")
    lose_database(lab, empty_database)
    run("restore", lab.folder, tmp_path / "b.db")
    lab.restart()
    assert not lab.rows("trials") and not traces_of_the_leaver(lab)


@pytest.mark.parametrize("came_again", [False, True])
def test_someone_whom_a_restore_lost_is_erased_from_every_copy(lab, run, tmp_path, came_again):
    run("backup", lab.folder, "--out", tmp_path / "without.db")
    lab.join(survey_code="5550001").trial()
    run("backup", lab.folder, "--out", tmp_path / "with.db")
    lab.store.close()
    run("restore", lab.folder, tmp_path / "without.db")
    run("door", lab.folder, "open")
    lab.restart()
    if came_again:  # under another pseudonym
        lab.join(survey_code="5550001").work()
    assert files_holding(lab, "5550001")
    run("withdraw", lab.folder, "5550001", "--yes")
    assert not files_holding(lab, "5550001")


def test_nor_does_one_that_knows_them_under_another_pseudonym(lab, run, empty_database, tmp_path):
    run("backup", lab.folder, "--out", tmp_path / "without.db")
    lab.join(survey_code="5550001").trial()
    run("backup", lab.folder, "--out", tmp_path / "with.db")
    lose_database(lab, empty_database)
    run("restore", lab.folder, tmp_path / "without.db")
    run("door", lab.folder, "open")
    lab.restart()
    lab.join(survey_code="5550001").work()
    run("withdraw", lab.folder, "5550001", "--yes")
    lab.store.close()
    run("restore", lab.folder, tmp_path / "with.db")
    lab.restart()
    assert not files_holding(lab, "5550001")


@sqlite_only
def test_what_it_cannot_erase_is_named(lab, run):
    export(lab.database, lab.folder / "data")
    run("backup", lab.folder)
    (backup,) = lab.folder.glob("backups/*")
    backup.write_bytes(b"damaged" + backup.read_bytes())
    assert backup.name in run("withdraw", lab.folder, CODE["survey_code"], "--yes", fails=True)
    backup.unlink()
    assert "data still has their answers" in run("withdraw", lab.folder, CODE["survey_code"])


def test_backups_are_erased_from_whatever_they_are_called(lab, run):
    for name in ("backups/monday.bak", "backups/tuesday", "mine.db"):
        run("backup", lab.folder, "--out", lab.folder / name)
    (lab.folder / "backups/old.db.gz").write_bytes(gzip.compress(b"a backup"))
    said = run("withdraw", lab.folder, CODE["survey_code"], "--yes")
    assert traces_of_the_leaver(lab) == []
    assert said.count("may still hold them") == 1 and "old.db.gz" in said
