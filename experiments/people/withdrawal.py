"""A withdrawal of consent, from the request to the last file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from viewchain.experiments.database import backups
from viewchain.experiments.database.connection import AnyRow, Database, DatabaseUnavailableError
from viewchain.experiments.database.schema import revision_of
from viewchain.experiments.database.tables import people, withdrawals
from viewchain.experiments.design.recruiters import RECRUITERS
from viewchain.experiments.people.ledger import Account, Ledger, require_settled
from viewchain.experiments.people.roster import one_person, people_called
from viewchain.experiments.store import erasure
from viewchain.experiments.store.opening import Store
from viewchain.models.errors import InputError

_WHY_SETTLED = "anyone withdraws, as it may hold their id"


@dataclass(frozen=True)
class Withdrawal:
    """Someone who wants their data erased."""

    pseudonym: str
    person: AnyRow | None  # None if they have withdrawn already
    accounts: list[Account]


def find_withdrawal(store: Store, who: str) -> Withdrawal:
    """Find the person with this pseudonym, recruiter's id or code, and what they are owed.

    Someone whom a restore has lost is looked for in the study's backups.
    """
    with store.database.read() as connection:
        found = people_called(connection, who)
        if not found and (pseudonym := _on_record(connection, who)):
            return Withdrawal(pseudonym, None, [])
    if not found:
        for connection in _each_backup(store.folder):
            found = found or people_called(connection, who)
    person = one_person(found, who)
    if person.withdrawn_at:
        return Withdrawal(person.pseudonym, None, [])
    with store.database.read() as connection:
        require_settled(connection, before=_WHY_SETTLED)
    accounts = Ledger(store).accounts()
    theirs = [each for each in accounts if each.session.row.pseudonym == person.pseudonym]
    return Withdrawal(person.pseudonym, person, theirs)


def withdraw(store: Store, withdrawal: Withdrawal) -> None:
    """Erase a person for good. Raises `InputError` unless no file of the study's holds them.

    It is safe to repeat, which finishes an erasure that was cut short.
    """
    if person := withdrawal.person:
        # Someone who came again after a restore has had two pseudonyms.
        same_id = select(people.c.pseudonym).filter_by(
            recruiter=person.recruiter, recruiter_id=person.recruiter_id
        )
        pseudonyms = {person.pseudonym}
        for connection in _each_backup(store.folder):
            pseudonyms.update(connection.scalars(same_id))
        with store.write_records() as connection:
            require_settled(connection, before=_WHY_SETTLED)
            known_by = erasure.fingerprint_of(connection, person.recruiter, person.recruiter_id)
            for pseudonym in pseudonyms.union(connection.scalars(same_id)):
                erasure.record_withdrawal(connection, pseudonym, known_by)
    try:
        store.scrub()
    except (InputError, OSError) as error:
        raise InputError(
            f"{withdrawal.pseudonym} is out of the study, but not yet erased from every file: "
            f"{error}. Then run this again"
        ) from None


def exports_holding(folder: Path, pseudonym: str) -> list[Path]:
    """Return the data sets within the study folder that still have this person's answers."""
    tables = sorted(folder.rglob("participants.csv"))
    return [table.parent for table in tables if pseudonym.encode() in table.read_bytes()]


def unread_backups(folder: Path) -> list[Path]:
    """Return the files among the study's backups from which nobody can be erased."""
    return backups.unknown_files(folder)


def _on_record(connection: Connection, who: str) -> str | None:
    """The pseudonym of someone who has withdrawn, by that or by the id that they had."""
    who = who.strip()
    fingerprints = [erasure.fingerprint_of(connection, name, who) for name in RECRUITERS]
    matches = (withdrawals.c.pseudonym == who) | withdrawals.c.fingerprint.in_(fingerprints)
    return connection.scalar(select(withdrawals.c.pseudonym).where(matches))


def _each_backup(folder: Path) -> Iterator[Connection]:
    """Those that can be read. Scrubbing names the others."""
    for path in backups.find_backups(folder):
        with (
            suppress(DatabaseUnavailableError),
            Database.file(path) as backup,
            backup.read() as connection,
        ):
            if revision_of(connection):
                yield connection
