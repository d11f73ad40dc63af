"""Opening a study's database, and its transactions."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Row,
    Table,
    Update,
    bindparam,
    create_engine,
    event,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError

from experiments.tables import facts
from models.errors import InputError

AnyRow = Row[*tuple[Any, ...]]
_LOCK = 0x7669_6577  # names our advisory lock in PostgreSQL


class Database:
    """SQLite or PostgreSQL, behind the same three kinds of transaction."""

    def __init__(self, url: URL):
        self.url, self.is_sqlite = url, url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            arguments: dict[str, Any] = {"timeout": 60, "isolation_level": None}
        else:
            arguments = {"connect_timeout": 10}
        # A failed statement is logged, and must not take anyone's answers with it.
        self.engine = create_engine(url, connect_args=arguments, hide_parameters=True)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
        # SQLite's writers wait by sleeping and retrying. Threads queue here instead.
        self._writer = threading.Lock()

    @classmethod
    def file(cls, path: Path) -> "Database":
        return cls(URL.create("sqlite", database=str(path.resolve())))

    def __str__(self) -> str:
        return str(self.url.database if self.is_sqlite else self.url.set(query={}))

    @contextmanager
    def write(self, beside_routing: bool = False) -> Iterator[Connection]:
        """A transaction with the database to itself. It is on disk when the block ends.

        One that only adds rows may run ``beside_routing``, and so hold up no `write_rows`.
        """
        with self.write_rows() as connection:
            if not self.is_sqlite:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
                made = "SELECT to_regclass('participants')"
                if not beside_routing and connection.exec_driver_sql(made).scalar():
                    connection.exec_driver_sql("LOCK TABLE participants IN EXCLUSIVE MODE")
            yield connection

    @contextmanager
    def write_rows(self) -> Iterator[Connection]:
        """A transaction that runs beside others of its kind, where the database allows that.

        It must begin by locking a participant's row, which waits for any `write`, and must lock
        every row that it goes on to rely on.
        """
        if self.is_sqlite:
            with self._writer, self.engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        else:
            with self.engine.begin() as connection:
                yield connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot of one moment, which holds up no writer."""
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else snapshot)
            yield connection

    def close(self) -> None:
        self.engine.dispose()


def postgresql_url() -> URL | None:
    """The address in DATABASE_URL, if that is set."""
    if not os.environ.get("DATABASE_URL"):
        return None
    try:
        url = make_url(os.environ["DATABASE_URL"])
    except (ArgumentError, ValueError):
        url = None
    if not url or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("DATABASE_URL must look like postgresql://user:password@host/name")
    if not find_spec("psycopg"):
        raise InputError("DATABASE_URL needs a driver: pip install 'psycopg[binary]'")
    return url.set(drivername="postgresql+psycopg")


def change(connection: Connection, table: Table, row_id: int | str, **values: Any) -> None:
    """Set columns of the row with this id."""
    connection.execute(_update_by_id(table), {"row_id": row_id, **values})


def get_fact(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(facts.c.value).filter_by(name=name))


def set_fact(connection: Connection, name: str, value: str) -> None:
    connection.execute(facts.delete().filter_by(name=name))
    connection.execute(facts.insert(), {"name": name, "value": value})


@cache
def _update_by_id(table: Table) -> Update:
    return table.update().where(table.c.id == bindparam("row_id"))


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
    )
