"""Going back to a backup, without losing the database that it replaces or undoing the records."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, select

from viewchain.experiments.database import backups
from viewchain.experiments.database.connection import (
    Database,
    DatabaseUnavailableError,
    get_fact,
    postgresql_url,
)
from viewchain.experiments.database.schema import migrate, revision_of
from viewchain.experiments.database.tables import logins, participants, trials, uptimes
from viewchain.experiments.design.study import require_study
from viewchain.experiments.files.text import check_file
from viewchain.experiments.people.ledger import Ledger
from viewchain.experiments.recruitment import uptime
from viewchain.experiments.recruitment.gates import Door, Gate, any_live, get_gate, set_door
from viewchain.experiments.running.doors import known_tasks
from viewchain.experiments.store import erasure
from viewchain.experiments.store.opening import (
    DATABASE_FILE,
    LAUNCHED,
    Store,
    connect,
    locked,
    require_same_study,
    require_writable,
    update_tables,
)
from viewchain.models.errors import InputError


@dataclass(frozen=True)
class Restored:
    """What a restore left behind."""

    set_aside: Path | None = None  # the database that it replaced
    answers_lost: int | None = None  # that only that database has; None if it could not be read
    paused: list[str] = field(default_factory=list)  # the tasks that were open in the backup
    lost_launch: bool = False  # the backup is from before some task was launched


@dataclass(frozen=True)
class _Before:
    """What is known of the database that is to be replaced."""

    set_aside: Path | None = None
    answers: set[tuple[str, int, float]] | None = None
    gates: dict[str, Gate] = field(default_factory=dict)


def restore(folder: Path | str, backup: Path | str) -> Restored:
    """Replace a study's database with a backup, of this or an earlier version.

    It refuses while the study is in use. The present database goes, whole, into the study's
    backups, where the ledger finds anyone whom only it knows. Payouts, approvals, withdrawals and
    the password stay as they are, and every task that was open comes back paused.
    """
    folder, backup = Path(folder), Path(backup)
    require_study(folder)
    require_writable(folder)
    check_file(backup, limit=10**12)
    with locked(folder, alone=True), _checked_copy(backup, folder) as copy:
        before = _set_aside(folder)
        with connect(folder) as database:
            update_tables(database, folder)
            store = Store(folder, database)
            with copy.read() as source, store.write_records() as target:
                backups.copy_rows(source, target)
                store.merge_records(target)
                erasure.record_other_pseudonyms(target)
                tasks = known_tasks(target, folder)
                lost_launch = _keep_closed(target, tasks, before, folder)
                paused = _pause(target, tasks)
                _forget_servers(target)
                if any_live(target):
                    (folder / LAUNCHED).touch()
                else:
                    (folder / LAUNCHED).unlink(missing_ok=True)
            store.catch_up()
            with database.read() as connection:
                kept = _answers(connection)
    answers_lost = None if before.answers is None else len(before.answers - kept)
    return Restored(before.set_aside, answers_lost, paused, lost_launch)


@contextmanager
def _checked_copy(backup: Path, folder: Path) -> Iterator[Database]:
    """A copy of the backup at today's revision, known to be sound before anything is touched."""
    with backups.working_copy(backup, within=folder) as copy:
        try:
            with copy.read() as connection:
                sound = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
                owner = get_fact(connection, "study") if revision_of(connection) else None
        except DatabaseUnavailableError:
            sound = False
        if not sound or owner is None:
            raise InputError(f"{backup} cannot be restored: it is damaged, or not a backup")
        require_same_study(folder, owner, what=str(backup))
        migrate(copy)
        yield copy


def _set_aside(folder: Path) -> _Before:
    path = backups.new_backup_path(folder, occasion=backups.BEFORE_RESTORE)
    if not postgresql_url() and not _is_sound(folder):
        return _Before(_move_files(folder / DATABASE_FILE, path))
    with connect(folder) as database:
        with database.read() as connection:
            if not revision_of(connection):
                return _Before()
        update_tables(database, folder)
        with database.read() as connection:
            # The folder's lock does not reach a server on another machine.
            if not database.is_sqlite and uptime.is_served(connection, time.time()):
                raise InputError(
                    f"a server is using {database}. Stop it first; if it was killed, wait a minute"
                )
            answers = _answers(connection)
            gates = {task: get_gate(connection, task) for task in known_tasks(connection, folder)}
        # Those who finished may have been approved by hand.
        Ledger(Store(folder, database)).record_endings()
        return _Before(backups.back_up(database, path), answers, gates)


def _is_sound(folder: Path) -> bool:
    if not (folder / DATABASE_FILE).exists():
        return False
    with connect(folder) as database:
        try:
            with database.read() as connection:
                return connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
        except DatabaseUnavailableError as error:
            if error.damaged:
                return False
            raise


def _move_files(file: Path, to: Path) -> Path | None:
    """Move a damaged database as it is; or the log that a missing one left behind."""
    moved = None
    for old, new in [(backups.log_of(file), backups.log_of(to)), (file, to)]:
        if old.exists():
            to.parent.mkdir(exist_ok=True)
            moved = old.rename(new)
    file.with_name(f"{file.name}-shm").unlink(missing_ok=True)
    return moved


def _keep_closed(connection: Connection, tasks: list[str], before: _Before, folder: Path) -> bool:
    """Close what has been closed since the backup. Returns whether a launch is lost.

    A task whose launch is lost is closed too, or people would be recruited into a pilot.
    """
    lost_every_launch = (folder / LAUNCHED).exists() and not any_live(connection)
    lost_launch = lost_every_launch
    for task in tasks:
        was = before.gates.get(task, Gate())
        unlaunched = was.is_live and not get_gate(connection, task).is_live
        if lost_every_launch or unlaunched or was.door == Door.CLOSED:
            set_door(connection, task, Door.CLOSED)
        lost_launch |= unlaunched
    return lost_launch


def _pause(connection: Connection, tasks: list[str]) -> list[str]:
    """Return the tasks that were open."""
    open_tasks = [task for task in tasks if get_gate(connection, task).door == Door.OPEN]
    for task in open_tasks:
        set_door(connection, task, Door.PAUSED)
    return open_tasks


def _forget_servers(connection: Connection) -> None:
    """A login may have been ended since the backup, and no server is running."""
    connection.execute(logins.delete())
    connection.execute(uptimes.update().values(running=False))


def _answers(connection: Connection) -> set[tuple[str, int, float]]:
    answers = select(participants.c.claim, trials.c.number, trials.c.answered_at).join(trials)
    return set(map(tuple, connection.execute(answers.where(trials.c.answered_at.is_not(None)))))
