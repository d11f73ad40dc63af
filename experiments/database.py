"""Opening a study's database, and its transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Row, Table, Update, bindparam, create_engine, event
from sqlalchemy.exc import DatabaseError

from models.errors import InputError

AnyRow = Row[*tuple[Any, ...]]


class Database:
    """A study's SQLite file, migrated to this version's tables when it is opened."""

    def __init__(self, folder: Path):
        self.path = folder / "study.db"
        self.engine = create_engine(
            URL.create("sqlite", database=str(self.path.resolve())),
            connect_args={"timeout": 60, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure_sqlite)
        # SQLite's writers wait by sleeping and retrying. Threads queue here instead.
        self._writer = threading.Lock()
        self._migrate()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, or leaves no trace if it fails."""
        with self._writer, self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot of one moment, which holds up no writer."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
        try:
            with self.write() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError:
            raise InputError(f"{self.path} is from a newer viewchain; upgrade to open it") from None
        except DatabaseError as error:
            raise InputError(f"{self.path} cannot be opened: {error.orig}") from None


def change(connection: Connection, table: Table, row_id: int, **values: Any) -> None:
    """Set columns of the row with this id."""
    connection.execute(_update_by_id(table), {"row_id": row_id, **values})


@cache
def _update_by_id(table: Table) -> Update:
    return table.update().where(table.c.id == bindparam("row_id"))


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
    )
