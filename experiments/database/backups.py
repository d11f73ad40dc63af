"""Copies of a database. A backup is a SQLite file, whichever database it comes from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, func, select

from viewchain.experiments.database.connection import Database
from viewchain.experiments.database.schema import migrate, newest_revision, revision_of
from viewchain.experiments.files.output import replacing, scratch_in
from viewchain.models.errors import InputError

FOLDER = "backups"
BEFORE_RESTORE = "before-restore"
_SQLITE_HEADER = b"SQLite format 3\0"


def new_backup_path(folder: Path, *, occasion: str = "") -> Path:
    """Return an unused name in a study's own folder of backups."""
    moment = f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"
    return folder / FOLDER / (f"{moment}-{occasion}.db" if occasion else f"{moment}.db")


def set_aside_databases(folder: Path) -> list[Path]:
    """Return the databases that restores have replaced, oldest first."""
    return sorted((folder / FOLDER).glob(f"*-{BEFORE_RESTORE}.db"))


def find_backups(folder: Path) -> list[Path]:
    """Return every copy of a database within a study folder, whatever it is called."""
    named = (folder / FOLDER).rglob("*.db")  # even if it is too damaged to be recognised
    return sorted({*named, *filter(_is_sqlite, _files_at_rest(folder))})


def unknown_files(folder: Path) -> list[Path]:
    """Return the files among the backups that are not databases, such as compressed ones."""
    backups = find_backups(folder)
    return [path for path in _files_at_rest(folder / FOLDER) if path not in backups]


def _files_at_rest(folder: Path) -> list[Path]:
    """Not the database or its lock, since closing either file would drop SQLite's locks on it."""
    in_use = [*folder.glob("study.db"), *folder.glob("study.db-wal"), *folder.glob("study.db-shm")]
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not any(map(path.samefile, in_use))
    ]


def _is_sqlite(path: Path) -> bool:
    with suppress(PermissionError), path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    return False


@contextmanager
def up_to_date(backup: Path) -> Iterator[Database]:
    """Open a backup to read it with today's tables. An older one is migrated in a copy."""
    with Database.file(backup) as database:
        with database.read() as connection:
            revision = revision_of(connection)
        if revision == newest_revision():
            yield database
            return
    with working_copy(backup, within=backup.parent) as copy:
        migrate(copy)
        yield copy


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
