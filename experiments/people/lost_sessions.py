"""Sessions that a restore took out of the database, whose people must still be paid."""

from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection, select

from viewchain.experiments.database import backups
from viewchain.experiments.database.connection import DatabaseUnavailableError
from viewchain.experiments.database.tables import endings, participants, withdrawals
from viewchain.experiments.people.roster import Session, roster


def lost_sessions(connection: Connection, folder: Path, now: float) -> list[Session]:
    """Return the sessions that only the databases set aside by restores have.

    The records are today's, so each has the ending that it has been given since.
    """
    set_aside = backups.set_aside_databases(folder)
    if not set_aside:
        return []
    kept = set(connection.scalars(select(participants.c.claim)))
    withdrawn = set(connection.scalars(select(withdrawals.c.pseudonym)))
    ended = {ending.claim: ending for ending in connection.execute(select(endings)).all()}

    lost = {}
    for path in set_aside:  # Of two versions of a session, the later one stays.
        for session in _sessions_in(path, now):
            claim = session.row.claim
            if claim in kept or session.row.pseudonym in withdrawn:
                continue
            ending = ended.get(claim)
            state = ending.outcome if ending else session.state
            lost[claim] = replace(session, state=state, ending=ending)
    return list(lost.values())


def _sessions_in(path: Path, now: float) -> list[Session]:
    try:
        with backups.up_to_date(path) as database, database.read() as connection:
            return roster(connection, now)
    except DatabaseUnavailableError as error:
        if error.damaged:  # The restore said that its sessions are lost.
            return []
        raise
