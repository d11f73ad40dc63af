"""Opening a study's database: the right one, at this revision, whatever state the folder is in."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from sqlalchemy import Column, MetaData, Text, inspect

from tests.conftest import csv_rows, lacking, sqlite_only
from tests.experiments.lab import assert_chains_whole, everything, lose_database
from viewchain.experiments.database import schema, tables
from viewchain.experiments.database.connection import Database
from viewchain.experiments.design.creation import create_study
from viewchain.experiments.store.opening import open_store
from viewchain.migrations.__main__ import draft_revision
from viewchain.models import InputError


@pytest.fixture
def later_release(tmp_path, monkeypatch):
    """Call it to have a release whose drafted migration rebuilds tables that others point to."""

    def install():
        later = shutil.copytree(schema.MIGRATIONS, tmp_path / "later")
        metadata = MetaData(naming_convention=tables.metadata.naming_convention)
        for table in tables.metadata.sorted_tables:
            table.to_metadata(metadata)
        metadata.tables["people"].append_column(Column("extra", Text))
        metadata.tables["participants"].c.setup.nullable = True
        metadata.tables["trials"].c.stimulus.nullable = True
        monkeypatch.setattr(schema, "MIGRATIONS", later)
        with monkeypatch.context() as patch:
            patch.setattr(tables, "metadata", metadata)
            draft_revision("Relax two columns")
        return max(later.glob("versions/0*.py"))

    return install


def columns(database, table):
    return [column["name"] for column in inspect(database.engine).get_columns(table)]


def test_a_drafted_migration_rebuilds_full_tables_after_a_backup_that_restores(
    lab, run, empty_database, later_release, monkeypatch
):
    lab.fill("memory")
    before, today = everything(lab.database), schema.MIGRATIONS
    assert later_release().name == f"{int(schema.newest_revision()):04}_relax_two_columns.py"
    lab.restart()
    assert everything(lab.database) == before and "extra" in columns(lab.database, "people")
    lab.fill("naming")
    assert_chains_whole(lab.database)

    (backup,) = (lab.folder / "backups").iterdir()
    with Database.file(backup) as old:
        assert everything(old) == before and "extra" not in columns(old, "people")
    lose_database(lab, empty_database)
    run("restore", lab.folder, backup)
    monkeypatch.setattr(schema, "MIGRATIONS", today)
    with pytest.raises(InputError, match="newer viewchain"):
        open_store(lab.folder)


@sqlite_only
def test_a_migration_that_breaks_a_foreign_key_is_undone(lab, later_release):
    lab.fill("memory")
    before = everything(lab.database)
    with later_release().open("a") as revision:
        revision.write('\n    op.execute("DELETE FROM people")\n')
    with pytest.raises(InputError, match="broke the table participants"):
        open_store(lab.folder)
    assert everything(lab.database) == before and "extra" not in columns(lab.database, "people")


def test_data_never_land_in_the_wrong_database(lab, run, tmp_path, monkeypatch):
    other = create_study(tmp_path / "other", ["van"])
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    if lab.database.is_sqlite:
        shutil.copy(tmp_path / "b.db", other.folder / "study.db")
    assert "belongs to the study" in run("status", other.folder, fails=True)
    if not lab.database.is_sqlite:
        monkeypatch.delenv("DATABASE_URL")
        assert "set DATABASE_URL" in run("status", lab.folder, fails=True)
    assert "belongs to the study" in run("restore", other.folder, tmp_path / "b.db", fails=True)

    (other.folder / "study.db").unlink(missing_ok=True)
    shutil.copy(lab.folder / "records.json", other.folder)
    assert "records.json belongs to the study" in run("status", other.folder, fails=True)
    monkeypatch.setenv("DATABASE_URL", "postgresql://nobody@127.0.0.1/none")
    assert "DATABASE_URL is set, but" in run("status", other.folder, fails=True)


@pytest.mark.parametrize("breakage", ["[memory", "chanes = 5"])
def test_a_broken_study_toml_blocks_nothing_that_does_not_need_it(lab, run, tmp_path, breakage):
    who = lab.join().work().session.row.pseudonym
    with (lab.folder / "study.toml").open("a") as settings:
        settings.write(breakage)
    run("door", lab.folder, "paused")
    run("backup", lab.folder), run("password", lab.folder), run("exclude", lab.folder, who)
    run("export", lab.folder, "--out", tmp_path / "data")
    assert who in run("payments", lab.folder)
    said = run("status", lab.folder, fails=True)
    assert "(1 finished)" in said and "study.toml" in said
    assert {gate.door for gate in lab.rows("gates")} == {"paused"}


def test_lost_records_are_written_again_and_damaged_ones_are_refused(lab, run):
    lab.join().work()
    run("payments", lab.folder, "--write")
    path = lab.folder / "records.json"
    whole = path.read_text()
    for damaged in (whole[:200], "[]", whole.replace('"cents"', '"dollars"')):
        path.write_text(damaged)
        assert "not as viewchain wrote it" in run("payments", lab.folder, fails=True)
    path.unlink()
    run("status", lab.folder)
    assert path.read_text() == whole and json.loads(whole)["payments"]


def test_an_older_copy_of_the_records_undoes_nothing(lab, run):
    run("password", lab.folder)
    older = (lab.folder / "records.json").read_text()
    run("password", lab.folder)
    newest = lab.rows("passwords")
    (lab.folder / "records.json").write_text(older)
    run("status", lab.folder)
    assert lab.rows("passwords") == newest


@pytest.mark.parametrize("still_open", [False, True])
def test_a_read_only_study_can_be_exported(lab, tmp_path, still_open):
    lab.join().work()
    if not still_open:
        lab.store.close()
    command = [sys.executable, "-m", "viewchain"]
    if os.name != "posix":
        pytest.skip("needs POSIX permissions")
    if os.geteuid() == 0:  # Permissions mean nothing to root until it gives up overriding them.
        setpriv = shutil.which("setpriv") or lacking("setpriv (Debian: util-linux)")
        command = [setpriv, "--bounding-set=-dac_override", "--inh-caps=-dac_override", *command]
    before = sorted(lab.folder.rglob("*"))
    subprocess.run(["chmod", "-R", "a-w", lab.folder], check=True)
    try:
        subprocess.run([*command, "export", lab.folder, "--out", tmp_path / "data"], check=True)
        door = subprocess.run([*command, "door", lab.folder, "paused"], capture_output=True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", lab.folder], check=True)
    assert len(csv_rows(tmp_path / "data/trials.csv")) == 2
    assert b"is read-only" in door.stderr and sorted(lab.folder.rglob("*")) == before
