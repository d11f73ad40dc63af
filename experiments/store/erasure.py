"""Erasing those who withdrew: from the tables, from the database's files, and from the backups."""

import time
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, func, select

from viewchain.experiments.database import backups, records
from viewchain.experiments.database.connection import Database, change, get_fact
from viewchain.experiments.database.fingerprints import digest, fingerprint
from viewchain.experiments.database.schema import migrate, revision_of
from viewchain.experiments.database.tables import Outcome, participants, people, withdrawals
from viewchain.experiments.files.output import replacing
from viewchain.experiments.routing import exclusion
from viewchain.models.errors import InputError

_IN_USE = "another program is reading {}, which keeps erased rows on the disk. Close that program"
_TABLES_OF_PEOPLE = "people, participants, trials, nodes"


def fingerprint_of(connection: Connection, recruiter: str, recruiter_id: str) -> str:
    """Return what is kept of a person's id once they have withdrawn."""
    study_id = get_fact(connection, "study") or ""
    return fingerprint(recruiter_id, recruiter=recruiter, study_id=study_id)


def record_withdrawal(connection: Connection, pseudonym: str, known_by: str | None) -> None:
    """Put on record that this person is to be erased, and refused if their id comes again."""
    values = {"pseudonym": pseudonym, "fingerprint": known_by, "scrubbed": False}
    records.put(connection, withdrawals, now=time.time(), **values)


def has_withdrawn(connection: Connection, recruiter: str, recruiter_id: str) -> bool:
    """Return whether the person with this id has withdrawn."""
    fingerprints = set(connection.scalars(select(withdrawals.c.fingerprint)))
    if not fingerprints:
        return False
    return fingerprint_of(connection, recruiter, recruiter_id) in fingerprints


def record_other_pseudonyms(connection: Connection) -> None:
    """Find the withdrawn by their ids, since a backup may know them under another pseudonym."""
    for person in connection.execute(select(people).filter_by(withdrawn_at=None)).all():
        if has_withdrawn(connection, person.recruiter, person.recruiter_id):
            known_by = fingerprint_of(connection, person.recruiter, person.recruiter_id)
            record_withdrawal(connection, person.pseudonym, known_by)


def erase_withdrawn(connection: Connection) -> None:
    """Erase the rows of everyone whose withdrawal is on record."""
    on_record = people.c.pseudonym.in_(select(withdrawals.c.pseudonym))
    still_there = select(people).where(on_record, people.c.withdrawn_at.is_(None))
    for person in connection.execute(still_there).all():
        known_by = fingerprint_of(connection, person.recruiter, person.recruiter_id)
        record_withdrawal(connection, person.pseudonym, known_by)
        _erase(connection, person.id)


def unscrubbed(connection: Connection) -> list[str]:
    """Return the pseudonyms of those who may still be in some file."""
    return list(connection.scalars(select(withdrawals.c.pseudonym).filter_by(scrubbed=False)))


def note_scrubbed(connection: Connection, pseudonyms: Sequence[str]) -> None:
    for pseudonym in pseudonyms:
        records.put(connection, withdrawals, now=time.time(), pseudonym=pseudonym, scrubbed=True)


def scrub_database(database: Database) -> None:
    """Rewrite the database's files, in whose free space deleted rows would linger."""
    if database.is_sqlite:
        with database.outside_transaction() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(1000 * database.patience_s)}")
            connection.exec_driver_sql("VACUUM")
            _empty_log(connection, database)
    else:
        _wait_for_older_snapshots(database)
        with database.write() as connection:  # Unlike VACUUM, this gives up if it is kept waiting.
            connection.exec_driver_sql(f"LOCK TABLE {_TABLES_OF_PEOPLE}")
        with database.outside_transaction() as connection:
            # ANALYZE replaces the planner's samples of ids.
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {_TABLES_OF_PEOPLE}")


def scrub_backups(database: Database, folder: Path) -> None:
    """Erase them from the study's own backups. Those that held them take today's revision."""
    with database.read() as connection:
        study_id = get_fact(connection, "study")
        withdrawn = connection.scalars(select(withdrawals.c.pseudonym)).all()
    unreadable = []
    for path in backups.find_backups(folder):
        try:
            _scrub_backup(path, study_id, withdrawn)
        except InputError:
            unreadable.append(path)
    unreadable += (folder / backups.FOLDER).glob("*.db-wal")
    if unreadable:
        raise InputError(
            f"{', '.join(map(str, unreadable))} could not be read and rewritten. If the disk is "
            "full, make room; if a file is damaged, delete it"
        )


def _erase(connection: Connection, person_id: int) -> None:
    """What stays is a nameless row with their counts and pay, for the accounts and the cap."""
    exclusion.delete_responses(connection, person_id)
    for session in connection.execute(select(participants).filter_by(person_id=person_id)).all():
        change(
            connection,
            participants,
            session.id,
            **dict.fromkeys(("submission", "device", "closing", "page")),
            code=digest(session.code),
            setup={},
            marks={},
            outcome=session.outcome or Outcome.LEFT,
            active_until=0,
        )
    erased = {"recruiter_id": None, "excluded_reason": None}
    change(connection, people, person_id, withdrawn_at=time.time(), **erased)


def _scrub_backup(path: Path, study_id: str | None, withdrawn: Sequence[str]) -> None:
    with Database.file(path) as backup, backup.read() as connection:
        revision = revision_of(connection)
        if not revision or get_fact(connection, "study") != study_id:
            return
        found = connection.execute(select(people).where(people.c.pseudonym.in_(withdrawn))).all()
    to_erase = [person for person in found if not person.withdrawn_at]
    has_traces = found and revision == "0001"  # which kept unsalted hashes of those it erased
    if to_erase or has_traces:
        with backups.working_copy(path, within=path.parent) as copy:
            migrate(copy)
            with copy.write() as connection:
                for person in to_erase:
                    _erase(connection, person.id)
            with replacing(path) as rewritten:
                backups.back_up(copy, rewritten)


def _empty_log(connection: Connection, database: Database) -> None:
    """Waiting for a reader holds up writers, so it is done in short tries."""
    connection.exec_driver_sql("PRAGMA busy_timeout = 200")
    deadline = time.monotonic() + database.patience_s
    while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy:
        _sleep_or_give_up(deadline, database)


def _wait_for_older_snapshots(database: Database) -> None:
    """PostgreSQL keeps a deleted row, even through VACUUM FULL, while anyone might still see it."""
    deadline = time.monotonic() + database.patience_s
    with database.outside_transaction() as connection:
        now = int(connection.execute(select(func.txid_current())).scalar_one()) % 2**32
        older = (
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
            f"AND age(backend_xmin) >= age('{now}'::xid)"
        )
        while connection.exec_driver_sql(older).scalar():
            _sleep_or_give_up(deadline, database)


def _sleep_or_give_up(deadline: float, database: Database) -> None:
    if time.monotonic() > deadline:
        raise InputError(_IN_USE.format(database))
    time.sleep(0.2)
