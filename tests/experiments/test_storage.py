import os
import shutil
import threading

import pytest
from sqlalchemy import inspect

from experiments import storage, tables
from experiments.database import Database
from experiments.study import create_study
from models import InputError
from tests.experiments.lab import assert_chains_whole, rows


def everything(database):
    return {name: rows(database, name) for name in tables.metadata.tables}


def lose_database(lab, empty_database):
    lab.database.close()
    for path in lab.folder.glob("study.db*"):
        path.unlink()
    empty_database()


def test_a_backup_restores_whole_and_work_goes_on(lab, run, empty_database, tmp_path):
    lab.launch()
    person = lab.join()
    trial = person.answer(person.trial())["next"]["trial"]
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    before = everything(lab.database)
    assert "never overwrites" in run("backup", lab.folder, "--out", tmp_path / "b.db", fails=True)
    assert "never overwrites" in run("restore", lab.folder, tmp_path / "b.db", fails=True)

    lose_database(lab, empty_database)
    assert "this study was launched" in run("serve", lab.folder, fails=True)
    run("restore", lab.folder, tmp_path / "b.db")
    assert "and paused" in run("status", lab.folder)
    run("door", lab.folder, "open")
    lab.database = storage.open_database(lab.study)
    assert everything(lab.database) == before
    lab.restart()
    assert person.answer(trial)["next"]["outcome"] == "completed"
    lab.fill("memory")
    assert_chains_whole(lab.database)


def test_a_restore_does_not_bring_back_someone_who_withdrew(lab, run, empty_database, tmp_path):
    leaver, stayer = (lab.join().work().session.row for _ in range(2))
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    run("withdraw", lab.folder, leaver.pseudonym, "--yes")
    lose_database(lab, empty_database)
    run("restore", lab.folder, tmp_path / "b.db")
    lab.restart()
    assert {trial.participant_id for trial in lab.rows("trials")} == {stayer.id}


def test_a_backup_amid_writes_is_of_one_moment(make_lab):
    lab = make_lab(memory={"chains": 30, "iterations": 10, "trials_per_participant": 20})
    writer, sizes = threading.Thread(target=lab.fill, args=["memory"]), set()
    writer.start()
    while writer.is_alive():
        with lab.database.read() as connection:
            copy = Database.file(storage.back_up(connection, lab.study))
        assert_chains_whole(copy)
        sizes.add(len(rows(copy, "trials")))
        copy.close()
    assert len(sizes) > 1


def test_a_migration_is_preceded_by_a_backup_that_restores(
    lab, run, empty_database, tmp_path, monkeypatch
):
    lab.fill("memory")
    before = everything(lab.database)
    later = shutil.copytree(storage.MIGRATIONS, tmp_path / "later")
    newest = max(path.name[:4] for path in later.glob("versions/*.py"))
    (later / "versions" / "9999_next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9999', '{newest}'\n"
        "def upgrade(): op.execute('ALTER TABLE people ADD COLUMN extra TEXT')"
    )
    with monkeypatch.context() as patch:
        patch.setattr(storage, "MIGRATIONS", later)
        storage.open_database(lab.study).close()
        (backup,) = (lab.folder / "backups").iterdir()
        old = Database.file(backup)
        assert everything(old) == before
        assert "extra" not in [
            column["name"] for column in inspect(old.engine).get_columns("people")
        ]
        old.close()
        lose_database(lab, empty_database)
        run("restore", lab.folder, backup)
    with pytest.raises(InputError, match="newer viewchain"):
        storage.open_database(lab.study)


def test_data_never_land_in_the_wrong_database(lab, run, tmp_path, monkeypatch):
    other = create_study(tmp_path / "other", ["van"])
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    if "DATABASE_URL" in os.environ:
        assert "belongs to the study" in run("status", other.folder, fails=True)
        monkeypatch.delenv("DATABASE_URL")
        assert "set DATABASE_URL" in run("status", lab.folder, fails=True)
    assert "belongs to the study" in run("restore", other.folder, tmp_path / "b.db", fails=True)
    assert "cannot be restored" in run(
        "restore", other.folder, other.folder / "text.toml", fails=True
    )
    monkeypatch.setenv("DATABASE_URL", "postgresql://nobody@127.0.0.1/none")
    assert "DATABASE_URL is set, but" in run("status", other.folder, fails=True)
