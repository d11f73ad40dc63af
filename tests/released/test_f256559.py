"""What users stored with the release f256559 opens whole. make_f256559.py made the archives."""

import json
import os
import shutil
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import MetaData, select
from werkzeug.security import check_password_hash

from tests.conftest import csv_rows, sqlite_only
from tests.experiments.lab import (
    Lab,
    Person,
    assert_chains_whole,
    files_holding,
    lose_database,
    prolific_ids,
)
from tests.experiments.test_admission import refusal
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.design.creation import edit_settings
from viewchain.experiments.store.logins import get_password_hash
from viewchain.experiments.store.opening import connect

LEAVERS_TRACES = ["words-of-the-leaver", "reason-for-the-leaver", prolific_ids(2)["PROLIFIC_PID"]]


def unpack(name, root):
    shutil.unpack_archive(Path(__file__).with_name(f"f256559-{name}.zip"), root)
    return json.loads((root / "notes.json").read_text())


@pytest.fixture
def released(tmp_path, empty_database):
    """The notes on the study in ``tmp_path``, which this version has not yet opened."""
    empty_database()
    if "DATABASE_URL" not in os.environ:
        return unpack("sqlite", tmp_path)
    notes = unpack("postgresql", tmp_path)
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        connection.execute((tmp_path / "database.sql").read_text())
    return notes


@pytest.fixture
def open_lab(tmp_path):
    labs = []
    yield lambda: labs.append(Lab.existing(tmp_path / "study")) or labs[-1]
    for lab in labs:
        lab.store.close()


def stored_rows(folder):
    with connect(folder) as database, database.read() as connection:
        tables = MetaData()
        tables.reflect(connection)
        return {
            name: [dict(row) for row in connection.execute(select(table)).mappings()]
            for name, table in tables.tables.items()
        }


def is_in(table, row):
    """A later release may have more columns."""
    return any(row.items() <= other.items() for other in table)


def owed(lab):
    return {account.payee[-1:]: str(account.owed) for account in lab.ledger().accounts()}


def test_every_row_is_kept(released, tmp_path, run):
    before = stored_rows(tmp_path / "study")
    assert "Your edits" not in run("status", tmp_path / "study")
    after = stored_rows(tmp_path / "study")

    def without(row, *columns):
        return {name: value for name, value in row.items() if name not in columns}

    # Claims are salted, the person who withdrew loses their last traces, and the password moves.
    leaver = next(person["id"] for person in before["people"] if person["withdrawn_at"])
    for table in before.keys() - {"alembic_version", "facts"}:
        assert len(after[table]) == len(before[table]), table
        for row in before[table]:
            is_leavers = row.get("id" if table == "people" else "person_id") == leaver
            kept = without(row, "claim", *(["code", "excluded_reason"] if is_leavers else []))
            assert any(kept.items() <= other.items() for other in after[table]), (table, row)
    assert len(before["trials"]) > 20 and len(before["payments"]) == 3


def test_it_is_continued_relaunched_paid_and_exported(released, open_lab, tmp_path, run):
    lab = open_lab()
    with lab.database.read() as connection:
        assert check_password_hash(get_password_hash(connection), released["password"])
    assert not files_holding(lab, *LEAVERS_TRACES, released["leavers_claim"])
    assert refusal(lab, **prolific_ids(2)) == "taken"
    # As that release said, but that the fifth, who is not yet paid, now gets pay for practice.
    assert "Owed in all, beyond what approval pays: 3.46" in released["payments"]
    nothing = dict.fromkeys(["1", "", "3", "6", "7", "8"], "0.00")
    assert owed(lab) == nothing | {"4": "2.63", "5": "0.90"}

    midway = Person(lab, released["midway_token"], entry=None)
    for _ in range(3):
        midway.answer(midway.trial(), 9)
    assert midway.complete({})["code"] == "MEMORY1"
    assert lab.join(**prolific_ids(3)).assign()["outcome"] == "left"

    relaunch = ["launch", lab.folder, "--task", "memory", "--yes"]
    assert "raise base_pay to 4.00" in run(*relaunch, fails=True)
    edit_settings(lab.folder, memory={"chains": 8}, recruitment={"memory": {"base_pay": 6}})
    run(*relaunch)
    assert len(lab.rows("batches", task="memory", cohort="live")) == 1
    newcomer = lab.join(**prolific_ids(9))
    for _ in range(5):
        newcomer.answer(newcomer.trial(), 0)
    assert_chains_whole(lab.database)

    run("payments", lab.folder, "--write")
    (file,) = lab.folder.glob("payouts/*")
    assert [line[23:] for line in file.read_text().split()] == ["4,2.63", "5,2.80", "9,3.50"]
    run("payments", lab.folder, "--paid", file.stem)
    assert set(owed(lab).values()) == {"0.00"}

    run("export", lab.folder, "--out", tmp_path / "again")
    for name, added in [("memory", 2 + 3 + 4), ("naming", 0), ("canonical", 1), ("questions", 0)]:
        old, new = (csv_rows(tmp_path / data / f"{name}.csv") for data in ("data", "again"))
        assert old and all(is_in(new, row) for row in old) and len(new) == len(old) + added, name
    old, new = (csv_rows(tmp_path / data / "trials.csv") for data in ("data", "again"))
    assert all(is_in(new, row) for row in old if row["answered_at"])


@pytest.mark.parametrize("database_lost", [False, True])
def test_its_backup_restores_with_the_payouts_and_the_withdrawal_since(
    released, open_lab, empty_database, tmp_path, run, database_lost
):
    folder = tmp_path / "study"
    backup = shutil.copy(*folder.glob("backups/*"), tmp_path / "elsewhere.db")
    if database_lost:  # before this version ever opened it
        for path in folder.glob("study.db*"):
            path.unlink()
        empty_database()
    run("restore", folder, backup)
    run("door", folder, "open")
    lab = open_lab()
    still_owed = {who: amount for who, amount in owed(lab).items() if amount != "0.00"}
    assert still_owed == ({} if database_lost else {"4": "2.63", "5": "0.90"})
    assert "trial" not in lab.join(**prolific_ids(1)).assign()
    assert refusal(lab, **prolific_ids(2)) == "withdrawn"
    assert refusal(lab, **prolific_ids(3)) == "taken"
    assert not files_holding(lab, *LEAVERS_TRACES, released["leavers_claim"])


@sqlite_only
def test_files_in_a_code_page_hold_up_nothing_but_serving(released, tmp_path, run):
    folder = tmp_path / "study"
    settings = "# Rückseite\n" + (folder / "study.toml").read_text("utf-8")
    (folder / "study.toml").write_text(settings, "cp1252", errors="replace")
    run("export", folder, "--out", tmp_path / "again")
    assert "Owed in all" in run("payments", folder, "--write")
    assert "save it as UTF-8" in run("serve", folder, fails=True)


@sqlite_only
@pytest.mark.parametrize("restored", [False, True])
def test_a_sona_study_pays_nobody_again(open_lab, empty_database, tmp_path, run, restored):
    notes = unpack("sona", tmp_path)
    lab = open_lab()
    assert not files_holding(lab, notes["leavers_claim"], "words-of-the-leaver")
    if restored:
        lose_database(lab, empty_database)
        run("restore", lab.folder, min(lab.folder.glob("backups/*")))
        run("door", lab.folder, "open")
        lab.restart()
        assert refusal(lab, survey_code="41003") == "taken"
    assert refusal(lab, survey_code="41002") in ("taken", "withdrawn")
    assert owed(lab)["1"] == "0.00" and owed(lab).get("3", "0.00") == "0.00"
    assert "overpaid" not in run("payments", lab.folder)


def test_its_data_set_is_read_whole_and_fitted(tmp_path, run):
    unpack("sqlite", tmp_path)
    folder = tmp_path / "data"
    data = read_dataset(folder)
    assert len(data.memory["wedge"].views) == len(csv_rows(folder / "memory.csv"))
    assert data.naming["wedge"].counts.sum() == len(csv_rows(folder / "naming.csv"))
    assert data.canonical["wedge"].participants == len(csv_rows(folder / "canonical.csv"))
    run("analyze", folder, "--out", tmp_path / "analysis", "--no-report")
    assert "wedge" in json.loads((tmp_path / "analysis/analysis.json").read_text())["objects"]
