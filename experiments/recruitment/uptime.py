"""When participants could have reached the study, and whether they can now.

Silence shows that someone has left only if the server was there to hear them.
"""

import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, false, func, select

from viewchain.experiments.database.connection import Database, DatabaseUnavailableError
from viewchain.experiments.database.tables import facts, participants, uptimes

GONE_AFTER_S = 3600  # of silence while the server is up
GONE_ANYWAY_AFTER_S = 24 * 3600
_BEAT_S = 15
_LONGEST_GAP_S = 3 * _BEAT_S  # between beats; anything longer is an outage
_HEALTH_PATIENCE_S = 2
_LEAST_FREE_BYTES = 10**7


def gone_before(connection: Connection, now: float) -> float:
    """Return the time such that anyone last heard from before it has left."""
    earliest = now - GONE_ANYWAY_AFTER_S
    recent = select(uptimes).where(uptimes.c.until > earliest).order_by(uptimes.c.until.desc())
    # Walk back through the stretches, which overlap if there are several servers.
    reached, still_needed = now, float(GONE_AFTER_S)
    for stretch in connection.execute(recent).all():
        end = min(stretch.until, reached)
        if end - stretch.since >= still_needed:
            return max(end - still_needed, earliest)
        still_needed -= max(end - stretch.since, 0)
        reached = min(stretch.since, reached)
    return earliest


def is_served(connection: Connection, now: float) -> bool:
    """Return whether any server, on any machine, seems to be running."""
    lately = uptimes.c.until > now - _LONGEST_GAP_S
    return bool(connection.scalar(select(func.count()).where(uptimes.c.running, lately)))


def require_healthy(database: Database, folder: Path) -> None:
    """Raise `DatabaseUnavailableError`, within seconds, unless an answer could be stored now."""
    if database.is_sqlite and shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise DatabaseUnavailableError(f"the disk of {database} is full, or nearly")
    with _like_an_answer(database) as connection:
        connection.execute(facts.update().filter_by(name="checked").values(value=str(time.time())))


@contextmanager
def noting_uptime(database: Database) -> Iterator[None]:
    """Keep a record, for the length of the block, of the times at which answers can be stored."""
    stop = threading.Event()
    stretch = _beat(database, None)

    def keep_beating(stretch: str) -> None:
        stopping = False
        while not stopping:
            stopping = stop.wait(_BEAT_S)
            with suppress(DatabaseUnavailableError):
                stretch = _beat(database, stretch, running=not stopping)

    thread = threading.Thread(target=keep_beating, args=[stretch], daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _beat(database: Database, stretch: str | None, *, running: bool = True) -> str:
    """Extend a stretch up to now, or begin another after an outage. Returns its id."""
    with _like_an_answer(database) as connection:
        now = time.time()
        unbroken = (uptimes.c.id == stretch) & (uptimes.c.until > now - _LONGEST_GAP_S)
        extend = uptimes.update().where(unbroken).values(until=now, running=running)
        if stretch and connection.execute(extend).rowcount:
            return stretch
        new = secrets.token_hex(8)
        connection.execute(uptimes.insert().values(id=new, since=now, until=now, running=running))
        return new


@contextmanager
def _like_an_answer(database: Database) -> Iterator[Connection]:
    """A transaction that meets the locks that a participant's request would."""
    with database.write_rows(patience_s=_HEALTH_PATIENCE_S) as connection:
        connection.execute(select(participants.c.id).where(false()).with_for_update()).all()
        yield connection
