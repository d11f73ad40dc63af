"""What is owed, and the record of what has been sent.

Money leaves only in a payout, whose rows are reserved first. While any payout's outcome is unknown,
no other can begin. Each step is also written to a receipt in the study folder, ahead of the
database, so that a database restored from a backup learns what it has missed.
"""

import json
import os
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, func, select

from experiments import money
from experiments.database import AnyRow, Database, change
from experiments.roster import Session, roster
from experiments.tables import Outcome, participants, payments, payouts
from models.errors import InputError

Route = Literal["file", "api", "found"]  # found: Prolific shows it as paid, by some other hand
SETTLES_WITHIN_S = 1800


class State(StrEnum):
    """A payout's states. It only ever moves down this list."""

    RESERVED = "reserved"  # nothing has left
    SENT = "sent"  # it may have left
    RELEASED = "released"  # given up before anything left
    FAILED = "failed"  # sent, and known not to have been paid
    PAID = "paid"


_OPEN = (State.RESERVED, State.SENT)


@dataclass(frozen=True)
class Account:
    session: Session
    paid: Decimal  # in payouts that were paid, or may have been

    @property
    def payee(self) -> str:
        """The id by which the researcher's means of paying knows them; empty once withdrawn."""
        row = self.session.row
        return (
            row.recruiter_id and (row.code if row.recruiter == "link" else row.recruiter_id)
        ) or ""

    @property
    def unpaid(self) -> Decimal:
        """What they have earned so far, beyond what approval pays and what has been paid."""
        earned = self.session.base_pay + self.session.bonus - self.session.paid_by_approval
        return max(earned - self.paid, Decimal("0.00"))

    @property
    def owed(self) -> Decimal:
        """What can be paid now: nothing, for someone who may still be at work."""
        over = self.session.finished or self.session.state == Outcome.LEFT
        return self.unpaid if over and self.payee else Decimal("0.00")


class Ledger:
    def __init__(self, database: Database, folder: Path, clock: Callable[[], float] = time.time):
        self.folder, self._database, self._clock = folder / "payouts", database, clock

    def accounts(self) -> list[Account]:
        """One for each session of a recruited person."""
        with self._transaction() as connection:
            return self._accounts(connection)

    def payouts(self) -> list[AnyRow]:
        with self._transaction() as connection:
            return list(connection.execute(select(payouts).order_by(payouts.c.created_at)))

    def unsettled(self) -> list[AnyRow]:
        return [payout for payout in self.payouts() if payout.state in _OPEN]

    def members(self, payout_id: str) -> list[Account]:
        with self._transaction() as connection:
            claims = _lines(connection, payout_id)
            return [each for each in self._accounts(connection) if each.session.row.claim in claims]

    def total_sent(self, recruiter_study: str) -> int:
        """The cents ever sent or found for one study, paid or not. It never falls."""
        sent = (State.SENT, State.FAILED, State.PAID)
        ours = [p for p in self.payouts() if p.recruiter_study == recruiter_study]
        return sum(payout.cents for payout in ours if payout.state in sent)

    def require_settled(self) -> None:
        with self._transaction() as connection:
            _require_settled(connection)

    def reserve(self, route: Route, groups: Sequence[Sequence[Account]]) -> list[str]:
        """Make a payout of what each group is owed, provided that this is still what it is owed."""
        with self._transaction() as connection:
            _require_settled(connection)
            owed = {each.session.row.id: each.owed for each in self._accounts(connection)}
            if any(owed[each.session.row.id] != each.owed for group in groups for each in group):
                raise InputError(
                    "what is owed has just changed, so this was not paid; run it again"
                )
            return [
                self._add(connection, route, State.RESERVED, [(each, each.owed) for each in group])
                for group in groups
            ]

    def note_paid_elsewhere(self, totals: dict[int, Decimal]) -> None:
        """Record whatever these participants' totals at one recruiter's study exceed ours by."""
        with self._transaction() as connection:
            beyond = [
                (each, totals[each.session.row.id] - each.paid)
                for each in self._accounts(connection)
                if totals.get(each.session.row.id, 0) > each.paid
            ]
            if beyond:
                self._add(connection, "found", State.PAID, beyond)

    def move(self, payout_id: str, was: State, to: State) -> None:
        """Change a payout's state, unless someone else already has."""
        with self._transaction() as connection:
            payout = _get(connection, payout_id)
            if payout.state != was:
                raise InputError(f"payout {payout_id} is already {payout.state}")
            change(connection, payouts, payout_id, state=to, changed_at=self._clock())
            self._write_receipt(connection, payout_id)

    def settle(self, payout_id: str, paid: bool) -> None:
        """Take the researcher's word for an unknown outcome."""
        with self._transaction() as connection:
            payout = _get(connection, payout_id)
        if payout.state == State.RESERVED and not paid:
            self.move(payout_id, State.RESERVED, State.RELEASED)
            return
        wait = payout.changed_at + SETTLES_WITHIN_S - self._clock()
        if not paid and (payout.route, payout.state) == ("api", State.SENT) and wait > 0:
            raise InputError(
                f"Prolific may still be paying this; look again in {wait / 60:.0f} minutes"
            )
        self.move(payout_id, State.SENT, State.PAID if paid else State.FAILED)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._database.write() as connection:
            for path in sorted(self.folder.glob("*.json")):
                _adopt_receipt(connection, path)
            yield connection

    def _accounts(self, connection: Connection) -> list[Account]:
        counted = payouts.c.state.in_((*_OPEN, State.PAID))
        cents = Counter[str]()
        for row in connection.execute(select(payments).join(payouts).where(counted)):
            cents[row.claim] += row.cents
        return [
            Account(session, money.from_cents(cents[session.row.claim]))
            for session in roster(connection, self._clock())
            if session.recruited
        ]

    def _add(
        self,
        connection: Connection,
        route: Route,
        state: State,
        lines: list[tuple[Account, Decimal]],
    ) -> str:
        cents = {account.session.row.claim: money.cents(amount) for account, amount in lines}
        payout = {
            "id": "out-" + secrets.token_hex(4),
            "route": route,
            "recruiter_study": lines[0][0].session.row.recruiter_study,
            "state": state,
            "cents": sum(cents.values()),
            "created_at": self._clock(),
            "changed_at": self._clock(),
        }
        _insert(connection, payout, cents)
        self._write_receipt(connection, str(payout["id"]))
        return str(payout["id"])

    def _write_receipt(self, connection: Connection, payout_id: str) -> None:
        payout = _get(connection, payout_id)._asdict()
        receipt = {"payout": payout, "cents": _lines(connection, payout_id)}
        write_durably(self.folder / f"{payout_id}.json", json.dumps(receipt, indent=1))


def write_durably(path: Path, text: str) -> None:
    """Write a file whole or not at all, and onto the disk."""
    path.parent.mkdir(0o700, exist_ok=True)  # Bulk files hold recruiters' ids.
    with path.with_suffix(".unfinished").open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    path.with_suffix(".unfinished").replace(path)


def _get(connection: Connection, payout_id: str) -> AnyRow:
    payout = connection.execute(select(payouts).filter_by(id=payout_id)).first()
    if payout is None:
        raise InputError(f"there is no payout {payout_id!r}; `viewchain payments` lists them")
    return payout


def _lines(connection: Connection, payout_id: str) -> dict[str, int]:
    rows = connection.execute(select(payments).filter_by(payout_id=payout_id))
    return {row.claim: row.cents for row in rows}


def _require_settled(connection: Connection) -> None:
    for payout in connection.execute(select(payouts).where(payouts.c.state.in_(_OPEN))):
        ask = (
            "`viewchain prolific DIR reconcile` asks Prolific; failing that, "
            if payout.route == "api"
            else ""
        )
        raise InputError(
            f"nothing can be paid while the outcome of payout {payout.id} is unknown. If no other "
            f"run is paying now: {ask}`viewchain payments DIR --paid {payout.id}`, or --not-paid, "
            "records what happened"
        )


def _insert(connection: Connection, payout: dict[str, object], cents: dict[str, int]) -> None:
    connection.execute(payouts.insert(), payout)
    lines = [{"payout_id": payout["id"], "claim": claim, "cents": cents[claim]} for claim in cents]
    connection.execute(payments.insert(), lines)
    members = participants.c.claim.in_(cents)
    # A dropout who was paid for part of the work cannot come back and be paid for all of it.
    ended = func.coalesce(participants.c.outcome, Outcome.LEFT)
    connection.execute(participants.update().where(members).values(outcome=ended))


def _adopt_receipt(connection: Connection, path: Path) -> None:
    try:
        receipt = json.loads(path.read_text("utf-8"))
        payout, cents, state = (
            receipt["payout"],
            receipt["cents"],
            State(receipt["payout"]["state"]),
        )
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a receipt as viewchain wrote it; move it away") from None
    known = connection.scalar(select(payouts.c.state).filter_by(id=payout["id"]))
    if known is None:
        _insert(connection, payout, cents)
    elif list(State).index(state) > list(State).index(known):
        change(connection, payouts, payout["id"], state=state, changed_at=payout["changed_at"])
