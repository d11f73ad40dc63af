"""Copies of a database. A backup is a SQLite file, whichever database it comes from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, func, select

from viewchain.experiments.database.connection import Database
from viewchain.experiments.database.schema import migrate, revision_of
from viewchain.experiments.files.output import replacing, scratch_in
from viewchain.models.errors import InputError

FOLDER = "backups"


def new_backup_path(folder: Path, *, occasion: str = "") -> Path:
    """Return an unused name in a study's own folder of backups."""
    moment = f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"
    return folder / FOLDER / (f"{moment}-{occasion}.db" if occasion else f"{moment}.db")


def back_up(database: Database, path: Path) -> Path:
    """Copy the database, as of one moment, to a new file. Returns the path."""
    if path.exists():
        raise InputError(f"{path} exists already; a backup never overwrites a file")
    with replacing(path) as unfinished:
        if database.is_sqlite:
            with database.outside_transaction() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(unfinished.resolve()),))
        else:
            with database.read() as source, Database.file(unfinished) as copy:
                migrate(copy, to=revision_of(source) or "head")
                with copy.write() as target:
                    copy_rows(source, target)
        unfinished.chmod(0o600)
    return path


@contextmanager
def working_copy(backup: Path, *, within: Path) -> Iterator[Database]:
    """Open a copy of a backup, which can be changed, and is deleted when the block ends."""
    with scratch_in(within) as scratch:
        shutil.copyfile(backup, scratch / "copy")
        if log_of(backup).exists():
            shutil.copyfile(log_of(backup), log_of(scratch / "copy"))
        with Database.file(scratch / "copy") as copy:
            yield copy


def log_of(file: Path) -> Path:
    """Return the write-ahead log of a SQLite file, which holds its newest rows while it is open."""
    return file.with_name(f"{file.name}-wal")


def copy_rows(source: Connection, target: Connection) -> None:
    """Replace all rows of ``target``. The tables are reflected, as they may be of any revision."""
    theirs, ours = MetaData(), MetaData()
    theirs.reflect(source)
    ours.reflect(target)
    for table in reversed(ours.sorted_tables):
        target.execute(table.delete())
    for table in ours.sorted_tables:
        for column in table.c:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
        for rows in source.execute(select(theirs.tables[table.name])).mappings().partitions(5000):
            target.execute(table.insert(), [dict(row) for row in rows])
        if target.dialect.name == "postgresql" and table.autoincrement_column is not None:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            target.execute(select(func.setval(sequence, func.max(table.c.id))))
