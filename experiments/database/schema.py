"""The revision of a database's tables, and bringing it up to date."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from viewchain.experiments.database.connection import Database
from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(str(files("viewchain.migrations")))


def revision_of(connection: Connection) -> str | None:
    """Return the database's revision, or None if it is empty. Refuses one from a later version.

    It does without Alembic, which would take a third of a quick command's time to import.
    """
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision not in _known_revisions():
        raise InputError("these data are from a newer viewchain; upgrade to open them")
    return revision


def newest_revision() -> str:
    """Return the revision that this version of viewchain works with."""
    return max(_known_revisions())


def migrate(database: Database, *, to: str = "head") -> None:
    """Bring the tables up to a revision, in one transaction."""
    from alembic import command

    with database.alter() as connection:
        command.upgrade(alembic_config(connection), to)


def alembic_config(connection: Connection) -> "Config":
    """Return the settings with which Alembic works on this connection."""
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _known_revisions() -> list[str]:
    """Each is the number that begins its file's name."""
    return [path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py")]
