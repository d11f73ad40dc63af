"""Finding a study's database, bringing it up to date, and backing it up.

A backup is a SQLite file whichever database it comes from, and restores into either.
"""

import logging
import secrets
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, func, inspect, select
from sqlalchemy.exc import DatabaseError

from experiments.database import Database, get_fact, postgresql_url, set_fact
from experiments.dataset.output import replacing
from experiments.study import Study
from experiments.tables import gates, participants
from experiments.tasks import TASKS
from models.errors import InputError

MIGRATIONS = Path(str(files("migrations")))
_FILE, _MARKER = "study.db", "uses-postgresql"
_log = logging.getLogger("viewchain")


def has_data(study: Study) -> bool:
    """Whether the study has a database yet."""
    return (study.folder / _FILE).exists() or (study.folder / _MARKER).exists()


def open_database(study: Study, to_restore: bool = False) -> Database:
    """The PostgreSQL database in DATABASE_URL, or else the study's own SQLite file."""
    file, marker, url = study.folder / _FILE, study.folder / _MARKER, postgresql_url()
    # Either slip would quietly start an empty study beside the real one.
    if url and file.exists():
        raise InputError(
            f"DATABASE_URL is set, but this study's data are in {file}. Unset it; or, to move the "
            "data, run `viewchain backup` without it, move study.db away, and `viewchain restore`"
        )
    if not url and marker.exists():
        raise InputError(f"this study is in PostgreSQL: set DATABASE_URL, or remove {marker}")
    if not url and not file.exists():
        file.touch(0o600)  # It will hold recruiters' ids.
    database = Database(url) if url else Database.file(file)
    try:
        with database.write() as connection:
            if url and _revision(connection):
                _require_same_study(connection, study, f"the database {database}")
            _migrate(connection, study)
            if not get_fact(connection, "secret"):
                set_fact(connection, "secret", secrets.token_hex(32))
                set_fact(connection, "study", study.settings.id)
            for task in set(TASKS) - set(connection.scalars(select(gates.c.task))):
                connection.execute(gates.insert(), {"task": task})
            if study.launch_marker.exists() and not (to_restore or _any_live(connection)):
                raise InputError(
                    f"this study was launched, but {database} knows nothing of it. Put its "
                    "database back, or `viewchain restore` it. For a new study, remove "
                    f"{study.launch_marker}"
                )
    except DatabaseError as error:
        raise InputError(f"{database} cannot be opened: {error.orig}") from None
    if url:
        marker.touch()
    return database


def back_up(connection: Connection, study: Study, path: Path | None = None) -> Path:
    """Copy the database as of one moment, by default into the study's backups folder."""
    path = path or study.folder / "backups" / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}.db"
    if path.exists():
        raise InputError(f"{path} exists already; a backup never overwrites a file")
    with replacing(path) as unfinished:
        if connection.dialect.name == "sqlite":  # It cannot do this within a transaction.
            with connection.engine.connect() as another:
                another.exec_driver_sql("VACUUM INTO ?", (str(unfinished.resolve()),))
        else:
            with closing(Database.file(unfinished)) as copy, copy.write() as target:
                _upgrade(target, _revision(connection) or "head")
                _copy_rows(connection, target)
        unfinished.chmod(0o600)
    return path


def restore(study: Study, database: Database, path: Path) -> None:
    """Load a backup, of this or an earlier version, into a database that nobody has joined."""
    with tempfile.TemporaryDirectory() as scratch, database.write() as target:
        if target.scalar(select(func.count()).select_from(participants)):
            raise InputError(
                f"{database} has participants, and a restore never overwrites data. Stop the "
                "server, and move study.db away or point DATABASE_URL at an empty database"
            )
        Path(scratch, "copy.db").write_bytes(path.read_bytes())
        try:
            with closing(Database.file(Path(scratch, "copy.db"))) as copy, copy.write() as source:
                if not _revision(source):
                    raise InputError(f"{path} is not a viewchain backup")
                _require_known(source)
                _upgrade(source, "head")
                _require_same_study(source, study, str(path))
                _copy_rows(source, target)
                if not _any_live(target):
                    study.launch_marker.unlink(missing_ok=True)
        except DatabaseError as error:
            raise InputError(f"{path} cannot be restored: {error.orig}") from None


def _any_live(connection: Connection) -> bool:
    return bool(connection.scalar(select(func.count(gates.c.offer_id))))


def _require_same_study(connection: Connection, study: Study, what: str) -> None:
    if (owner := get_fact(connection, "study")) != study.settings.id:
        raise InputError(f"{what} belongs to the study whose id in study.toml is {owner!r}")


def _revision(connection: Connection) -> str | None:
    """Without Alembic, which would take a third of a quick command's time to import."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _require_known(connection: Connection) -> list[str]:
    """This version's revisions, newest first. Each is the number that begins its file's name."""
    known = sorted((path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py")), reverse=True)
    if _revision(connection) not in (None, *known):
        raise InputError("these data are from a newer viewchain; upgrade to open them")
    return known


def _migrate(connection: Connection, study: Study) -> None:
    revision, newest = _revision(connection), _require_known(connection)[0]
    if revision != newest:
        if revision:
            _log.warning("Backed up to %s before migrating", back_up(connection, study))
        _upgrade(connection, newest)


def _upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _copy_rows(source: Connection, target: Connection) -> None:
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
