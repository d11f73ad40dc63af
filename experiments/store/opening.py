"""Opening what a study has stored: its database, and the records that outlive it.

Opening a store needs no valid design, so that a study can be paused, paid, backed up and exported
while study.toml is broken.
"""

import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sqlalchemy import Connection

from viewchain.experiments.database import records
from viewchain.experiments.database.backups import back_up, log_of, new_backup_path
from viewchain.experiments.database.connection import Database, get_fact, postgresql_url, set_fact
from viewchain.experiments.database.old_records import merge_old_files, old_files
from viewchain.experiments.database.schema import migrate, newest_revision, revision_of
from viewchain.experiments.design.study import require_study, study_id_in
from viewchain.experiments.recruitment.gates import any_live
from viewchain.experiments.store import erasure
from viewchain.experiments.store.endings import apply_endings
from viewchain.models.errors import InputError

DATABASE_FILE = "study.db"
# Empty files, without which a lost database would be taken for a new pilot.
LAUNCHED, USES_POSTGRESQL = "launched", "uses-postgresql"
_LOCK_FILE = ".lock"
_log = logging.getLogger("viewchain")


@dataclass(frozen=True)
class Store:
    """A study's database and records, in step with each other. Close it, or use ``with``."""

    folder: Path
    database: Database
    _resources: ExitStack = field(default_factory=ExitStack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @contextmanager
    def write_records(self) -> Iterator[Connection]:
        """A `Database.write` that may change the records. They are safe when the block ends."""
        with self.database.write() as connection:
            # Another command may have died between writing the file and committing.
            if self._differ(connection):
                self.merge_records(connection)
            yield connection
            _apply(connection)
            records.write_file(connection, self.folder)
        for path in old_files(self.folder):
            path.unlink(missing_ok=True)

    def merge_records(self, connection: Connection) -> None:
        """Bring the folder's records into the database, within `write_records`."""
        merge_old_files(connection, self.folder)
        records.merge(connection, records.read_file(self.folder) or {})
        _apply(connection)

    def catch_up(self) -> None:
        """Make the database agree with the records, and finish any erasure that was cut short."""
        with self.database.read() as connection:
            behind = self._differ(connection)
        if behind:
            with self.write_records():
                pass
        try:
            self.scrub()
        except (InputError, OSError) as error:
            _log.warning("Someone who withdrew is not yet erased from every file: %s", error)

    def scrub(self) -> None:
        """Rid the database's files and the study's backups of all who withdrew."""
        with self.database.read() as connection:
            waiting = erasure.unscrubbed(connection)
        if waiting:
            erasure.scrub_database(self.database)
            erasure.scrub_backups(self.database, self.folder)
            with self.write_records() as connection:
                erasure.note_scrubbed(connection, waiting)

    def _differ(self, connection: Connection) -> bool:
        same = records.read_file(self.folder) == records.read_tables(connection)
        return not same or bool(old_files(self.folder))


def _apply(connection: Connection) -> None:
    """Do to the sessions and their data what the records say."""
    apply_endings(connection)
    erasure.erase_withdrawn(connection)


def has_data(folder: Path) -> bool:
    """Return whether the study has a database yet."""
    return (folder / DATABASE_FILE).exists() or (folder / USES_POSTGRESQL).exists()


def open_store(
    folder: Path | str, *, only_to_read: bool = False, patience_s: float | None = None
) -> Store:
    """Open a study's database, and bring it up to date with this version and with the records.

    That is the PostgreSQL database in DATABASE_URL, or else the study's own SQLite file.

    Parameters
    ----------
    folder
        The study folder.
    only_to_read
        Whether a folder that cannot be written to may be opened, by way of a temporary copy.
    patience_s
        How long a transaction waits for another program's lock.
    """
    folder = Path(folder)
    require_study(folder)
    with ExitStack() as resources:
        if only_to_read and not _is_writable(folder):
            folder = resources.enter_context(_temporary_copy(folder))
        require_writable(folder)
        resources.enter_context(locked(folder))
        _require_database_in_place(folder)
        database = resources.enter_context(connect(folder, patience_s=patience_s))
        _require_launch_known(database, folder)
        update_tables(database, folder)
        store = Store(folder, database, resources.pop_all())
    with ExitStack() as on_failure:
        on_failure.enter_context(store)
        store.catch_up()
        on_failure.pop_all()
    return store


@contextmanager
def locked(folder: Path, *, alone: bool = False) -> Iterator[None]:
    """Hold the study's lock, which all share but a restore, which must be ``alone``.

    It is SQLite's lock on an empty file, which works on every system and dies with its process.
    """
    path = folder / _LOCK_FILE
    with closing(
        sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    ) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF").fetchall()
            lock.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
            lock.execute("SELECT * FROM sqlite_master").fetchall()
        except sqlite3.OperationalError:
            raise InputError(
                f"{folder} is in use. Stop `viewchain serve` and any other command on it first"
                if alone
                else f"{folder} is being restored; try again when that is done"
            ) from None
        yield


def connect(folder: Path, *, patience_s: float | None = None) -> Database:
    """Return the study's database as it is, which may be empty or of an earlier revision."""
    url, file, marker = postgresql_url(), folder / DATABASE_FILE, folder / USES_POSTGRESQL
    # Either slip would quietly start an empty study beside the real one.
    if url and file.exists():
        raise InputError(
            f"DATABASE_URL is set, but this study's data are in {file}. Unset it; or, to move the "
            "data, run `viewchain backup` without it, move study.db away, and `viewchain restore`"
        )
    if not url and marker.exists():
        raise InputError(f"this study is in PostgreSQL: set DATABASE_URL, or remove {marker}")
    if url:
        return Database(url, patience_s=patience_s)
    return Database.file(file, patience_s=patience_s)


def update_tables(database: Database, folder: Path) -> None:
    """Check that the database is this study's, and make or migrate its tables."""
    with database.read() as connection:
        revision = revision_of(connection)
        owner = get_fact(connection, "study") if revision else None
    study_id = require_same_study(folder, owner, what=str(database))
    if revision != newest_revision():
        if revision:
            backup = back_up(database, new_backup_path(folder, occasion="before-upgrade"))
            _log.warning("Upgrading the database, after a backup to %s", backup)
        migrate(database)
    if database.is_sqlite:  # Readers then hold up no writer. The file remembers it.
        with database.outside_transaction() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()
    if owner is None:
        with database.write() as connection:
            set_fact(connection, "study", study_id)
    if not database.is_sqlite and not (folder / USES_POSTGRESQL).exists():
        (folder / USES_POSTGRESQL).touch()


def require_same_study(folder: Path, owner: str | None, *, what: str) -> str:
    """Refuse a database, called ``what``, that has another study's id. Returns the folder's id."""
    recorded = (records.read_file(folder) or {}).get("study")
    try:
        study_id = study_id_in(folder)
    except InputError:
        if recorded is None and owner is None:
            raise
        study_id = ""
    # While study.toml is broken or has lost its id, the records say which study this is.
    study_id = study_id or recorded or owner or ""
    for other, name in [(owner, what), (recorded, folder / records.FILE)]:
        if other not in (None, study_id):
            raise InputError(
                f"{name} belongs to the study whose id is {other!r}, but this one's is "
                f'{study_id!r}. If you changed the id in study.toml, put back id = "{other}". If '
                "the file is from another study, move it back there"
            )
    return study_id


def _require_database_in_place(folder: Path) -> None:
    file = folder / DATABASE_FILE
    if log_of(file).exists() and not file.exists():
        raise InputError(
            f"{file} is missing, and {log_of(file).name} holds its newest data. Put it back, or "
            "`viewchain restore` a backup"
        )


def _require_launch_known(database: Database, folder: Path) -> None:
    marker = folder / LAUNCHED
    with database.read() as connection:
        live = revision_of(connection) is not None and any_live(connection)
    if marker.exists() and not live:
        raise InputError(
            f"this study was launched, but {database} knows nothing of it. Put its database back, "
            f"or `viewchain restore` it. For a new study, remove {marker} and {records.FILE}"
        )


def require_writable(folder: Path) -> None:
    if not _is_writable(folder):
        raise InputError(f"{folder} is read-only; it can be exported, but not changed")


def _is_writable(folder: Path) -> bool:
    paths = (folder, folder / DATABASE_FILE, folder / _LOCK_FILE)
    return all(os.access(path, os.W_OK) for path in paths if path.exists())


@contextmanager
def _temporary_copy(folder: Path) -> Iterator[Path]:
    """Even reading takes a lock, and may take a migration."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        notes = [folder / name for name in ("study.toml", records.FILE, LAUNCHED, USES_POSTGRESQL)]
        for path in filter(Path.exists, [*notes, *old_files(folder)]):
            target = copy / path.relative_to(folder)
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, target)
        file = folder / DATABASE_FILE
        if file.exists():
            # Without a log, nobody has it open. SQLite would otherwise want to make one.
            access = "mode=ro" if log_of(file).exists() else "immutable=1"
            try:
                with (
                    closing(
                        sqlite3.connect(f"{file.resolve().as_uri()}?{access}", uri=True)
                    ) as old,
                    closing(sqlite3.connect(copy / DATABASE_FILE)) as new,
                ):
                    old.backup(new)
            except sqlite3.Error as error:
                raise InputError(
                    f"{file} cannot be read ({error}); copy the study to a folder of your own"
                ) from None
        yield copy
