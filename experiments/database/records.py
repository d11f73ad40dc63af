"""The records: payouts, sessions' endings and approvals, withdrawals and the password.

Each tells of something that happened in the world, which going back to a backup does not undo. So
the tables in `RECORDS` are kept twice: in the database, and in records.json in the study folder.
The file is written before the transaction commits. Whenever the two differ, they are merged: no row
is ever dropped, and of two versions of a row the one with the later ``changed_at`` wins.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, select

from viewchain.experiments.database.connection import get_fact
from viewchain.experiments.database.tables import RECORDS
from viewchain.experiments.files.output import replacing
from viewchain.models.errors import InputError

FILE = "records.json"
_FORMAT = 1

Records = dict[str, Any]  # the ``format``, the ``study``'s id, and each table's rows by its name


def read_file(folder: Path) -> Records | None:
    """Return the folder's records, or None if it has none yet."""
    path = folder / FILE
    if not path.exists():
        return None
    try:
        records = json.loads(path.read_bytes())
        if records["format"] > _FORMAT:
            raise InputError(f"{path} is from a newer viewchain; upgrade to open it")
        whole = "study" in records and all(
            set(row) == set(table.c.keys()) for table in RECORDS for row in records[table.name]
        )
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError):
        whole = False
    if not whole:
        raise InputError(
            f"{path} is not as viewchain wrote it. Move it away, and it will be written again "
            "from the database. If that is lost too, put back your newest copy of the file, and "
            "compare the payouts with your recruiter's before you pay"
        )
    return records


def read_tables(connection: Connection) -> Records:
    """Return the database's records, in the form of the file."""
    records: Records = {"format": _FORMAT, "study": get_fact(connection, "study")}
    for table in RECORDS:
        rows = [dict(row) for row in connection.execute(select(table)).mappings()]
        records[table.name] = sorted(rows, key=lambda row: list(_key(table, row).values()))
    return records


def write_file(connection: Connection, folder: Path) -> None:
    """Make the folder's records those of the database."""
    records = read_tables(connection)
    if records != read_file(folder):
        with replacing(folder / FILE) as path:
            path.touch(0o600)
            path.write_text(json.dumps(records, indent=1), "utf-8")


def merge(connection: Connection, records: Records) -> None:
    """Bring into the database whatever these records have that is missing or newer."""
    for table in RECORDS:
        stored = connection.execute(select(table)).mappings()
        known = {tuple(_key(table, row).values()): dict(row) for row in stored}
        for row in records.get(table.name, ()):
            old = known.get(tuple(_key(table, row).values()))
            if old is None:
                connection.execute(table.insert(), row)
            elif old != row and row.get("changed_at", 0) >= old.get("changed_at", 0):
                connection.execute(table.update().filter_by(**_key(table, row)), row)


def put(connection: Connection, table: Table, *, now: float, **values: Any) -> None:
    """Add a record, or change the one with this key so that it wins over its earlier versions."""
    key = _key(table, values)
    before = connection.scalar(select(table.c.changed_at).filter_by(**key))
    if before is None:
        connection.execute(table.insert(), values | {"changed_at": now})
    else:
        later = max(now, before + 0.001)  # A clock can be set back.
        connection.execute(table.update().filter_by(**key), values | {"changed_at": later})


def _key(table: Table, row: Mapping[Any, Any]) -> dict[str, Any]:
    return {column.name: row[column.name] for column in table.primary_key}
