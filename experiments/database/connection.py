"""Opening a study's database, and its transactions."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    Connection,
    Row,
    Table,
    Update,
    bindparam,
    create_engine,
    event,
    exc,
    make_url,
    select,
)

from viewchain.experiments.database.tables import facts
from viewchain.experiments.tasks.responses import encode_json
from viewchain.models.errors import InputError

AnyRow = Row[*tuple[Any, ...]]
PATIENCE_S = 20.0
_PATIENCE_WHILE_FAILING_S = 0.1  # so that waiting requests do not use up a server's threads
_PREPARE_AFTER = 5  # uses of a statement, as psycopg has it
_LOCK = 0x7669_6577  # names our advisory lock in PostgreSQL
_LOCKED = "another program has locked it. Close that program, or wait, and try again"
_DAMAGED = "It is damaged; `viewchain restore` can put a backup in its place"


class DatabaseUnavailableError(InputError):
    """The database is locked, full, damaged or out of reach. The transaction changed nothing."""

    @property
    def damaged(self) -> bool:
        return str(self).endswith(_DAMAGED)


class Database:
    """SQLite or PostgreSQL, behind the same kinds of transaction.

    Parameters
    ----------
    url
        Where it is.
    patience_s
        How long a transaction waits for another program's lock.
    """

    def __init__(self, url: URL, *, patience_s: float | None = None):
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.patience_s = patience_s or PATIENCE_S
        # A failed statement is logged, and must not take anyone's answers with it.
        options: dict[str, Any] = {"hide_parameters": True, "json_serializer": encode_json}
        if self.is_sqlite:
            arguments: dict[str, Any] = {"timeout": self.patience_s, "isolation_level": None}
            self.engine = create_engine(url, connect_args=arguments, **options)
            event.listen(self.engine, "connect", _configure_sqlite)
            self._file = self._file_now_there()
        else:
            arguments = {"connect_timeout": 10, "prepare_threshold": None}
            self.engine = create_engine(url, connect_args=arguments, pool_pre_ping=True, **options)
            event.listen(self.engine, "connect", self._configure_postgresql)
        # SQLite's writers wait by sleeping and retrying. Threads queue here instead.
        self._writer = threading.Lock()
        self._failing = False

    @classmethod
    def file(cls, path: Path, *, patience_s: float | None = None) -> Self:
        """Open a SQLite file. A new one is private, since it will hold recruiters' ids."""
        if not path.exists():
            path.touch(0o600)
        return cls(URL.create("sqlite", database=str(path.resolve())), patience_s=patience_s)

    @property
    def is_local(self) -> bool:
        """Whether it is on this machine, and so answers at once."""
        return self.is_sqlite or self.url.host in (None, "localhost", "127.0.0.1", "::1")

    def __str__(self) -> str:
        return str(self.url.database if self.is_sqlite else self.url.set(query={}))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close every connection. The last to close folds SQLite's log into the file."""
        self.engine.dispose()

    @contextmanager
    def write(self, *, beside_routing: bool = False) -> Iterator[Connection]:
        """A transaction with the database to itself. It is on disk when the block ends.

        One that only admits people may run ``beside_routing``, and so hold up no `write_rows`.
        """
        with self.write_rows() as connection:
            if not self.is_sqlite:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
                made = "SELECT to_regclass('participants')"
                if not beside_routing and connection.exec_driver_sql(made).scalar():
                    connection.exec_driver_sql("LOCK TABLE participants IN EXCLUSIVE MODE")
            yield connection

    @contextmanager
    def write_rows(self, *, patience_s: float | None = None) -> Iterator[Connection]:
        """A transaction that runs beside others of its kind, where the database allows that.

        It must begin by locking a participant's row, which waits for any `write`, and must lock
        every row that it goes on to rely on.
        """
        patience_s = _PATIENCE_WHILE_FAILING_S if self._failing else patience_s or self.patience_s
        milliseconds = round(1000 * patience_s)
        if self.is_sqlite:
            opening = (f"PRAGMA busy_timeout = {milliseconds}", "BEGIN IMMEDIATE")
            with self._turn_to_write(patience_s), self._transaction(*opening) as connection:
                self._failing = False
                yield connection
        else:
            with self._transaction() as connection:
                if connection.info.get("patience_s") != patience_s:
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = {milliseconds}")
                yield connection
            self._failing = False

    @contextmanager
    def alter(self) -> Iterator[Connection]:
        """A `write` that may rebuild tables.

        SQLite changes a table by copying it and dropping the original, which rows that point to it
        would forbid. So its foreign keys are checked once, at the end.
        """
        if not self.is_sqlite:
            with self.write() as connection:
                yield connection
            return
        with self._transaction("PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE") as connection:
            connection.detach()  # It must not go back to the pool like this.
            yield connection
            if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").all():
                raise InputError(f"a migration broke the table {broken[0][0]}, and was undone")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot of one moment, which holds up no writer."""
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        with self._transaction("BEGIN" if self.is_sqlite else snapshot) as connection:
            yield connection

    @contextmanager
    def outside_transaction(self) -> Iterator[Connection]:
        """A connection for statements, such as VACUUM, that no transaction may hold."""
        with self._explaining_failures(), self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.detach()

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        with self._explaining_failures(), self.engine.begin() as connection:
            for statement in opening:
                connection.exec_driver_sql(statement)
            yield connection

    @contextmanager
    def _turn_to_write(self, patience_s: float) -> Iterator[None]:
        if not self._writer.acquire(timeout=patience_s):
            raise self._unavailable(_LOCKED)
        try:
            yield
        finally:
            self._writer.release()

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        # SQLite would go on writing to a file that was moved or deleted, where nobody looks.
        if self.is_sqlite and self._file_now_there() != self._file:
            raise self._unavailable("it was moved or replaced while in use. Put it back")
        try:
            yield
        except exc.IntegrityError:
            raise
        except exc.TimeoutError:
            raise self._unavailable(_LOCKED) from None
        except exc.DBAPIError as error:
            raise self._unavailable(_explain(str(error.orig))) from None

    def _configure_postgresql(self, connection: Any, record: Any) -> None:
        """Save work on every transaction, if the connection has a backend of its own.

        A pooler such as PgBouncer hands each transaction to another backend, which would know
        neither a setting nor a prepared statement. It gives itself away by making up a process id.
        """
        (backend,) = connection.execute("SELECT pg_backend_pid()").fetchone()
        if backend == connection.info.backend_pid:
            connection.prepare_threshold = _PREPARE_AFTER
            connection.execute(f"SET lock_timeout = {round(1000 * self.patience_s)}")
            record.info["patience_s"] = self.patience_s
        connection.commit()

    def _unavailable(self, cause: str) -> DatabaseUnavailableError:
        self._failing = True
        return DatabaseUnavailableError(f"{self} cannot be used: {cause}")

    def _file_now_there(self) -> int | None:
        try:
            return Path(str(self.url.database)).stat().st_ino
        except FileNotFoundError:
            return None


def _explain(complaint: str) -> str:
    """The database's own complaint, with the remedy where that is known."""
    complaint = complaint.strip().splitlines()[0]
    if "is locked" in complaint or "lock timeout" in complaint:
        return _LOCKED
    if "disk is full" in complaint or "I/O error" in complaint or "No space" in complaint:
        return f"{complaint}. Make room on the disk, and try again"
    if "malformed" in complaint or "not a database" in complaint:
        return f"{complaint}. {_DAMAGED}"
    return complaint


def postgresql_url() -> URL | None:
    """The address in DATABASE_URL, if that is set."""
    if not os.environ.get("DATABASE_URL"):
        return None
    try:
        url = make_url(os.environ["DATABASE_URL"])
    except (exc.ArgumentError, ValueError):
        url = None
    if not url or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("DATABASE_URL must look like postgresql://user:password@host/name")
    if not find_spec("psycopg"):
        raise InputError("DATABASE_URL needs a driver: pip install 'psycopg[binary]'")
    return url.set(drivername="postgresql+psycopg")


def change(connection: Connection, table: Table, row_id: int | str, **values: Any) -> None:
    """Set columns of the row with this id."""
    connection.execute(_update_by_id(table), {"row_id": row_id, **values})


def add(connection: Connection, table: Table, **values: Any) -> int:
    """Insert a row, and return its id. SQLite has RETURNING only from 3.35."""
    key: Any = connection.execute(table.insert(), values).inserted_primary_key
    return key.id


def get_fact(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(facts.c.value).filter_by(name=name))


def set_fact(connection: Connection, name: str, value: str) -> None:
    connection.execute(facts.delete().filter_by(name=name))
    connection.execute(facts.insert(), {"name": name, "value": value})


@cache
def _update_by_id(table: Table) -> Update:
    return table.update().where(table.c.id == bindparam("row_id"))


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
