"""What is owed, and the record of what has been sent.

Money leaves only in a payout, whose rows are reserved first. While any payout's outcome is unknown,
no other can begin. Payouts, and the endings of the sessions that they pay, are among the study's
records, so a restore undoes none of this.
"""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from sqlalchemy import Connection, select

from viewchain.experiments import money
from viewchain.experiments.database import records
from viewchain.experiments.database.connection import AnyRow
from viewchain.experiments.database.tables import endings, payments, payouts
from viewchain.experiments.people.lost_sessions import lost_sessions
from viewchain.experiments.people.roster import Session, roster
from viewchain.experiments.store.opening import Store
from viewchain.models.errors import InputError

Route = Literal["file", "api", "found"]  # found: Prolific shows it as paid, by some other hand
SETTLES_WITHIN_S = 1800
_NOTHING = Decimal("0.00")


class State(StrEnum):
    """A payout's states."""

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
        return max(self._balance, _NOTHING)

    @property
    def overpaid(self) -> Decimal:
        return max(-self._balance, _NOTHING)

    @property
    def owed(self) -> Decimal:
        """What can be paid now: nothing, for someone who may still be at work."""
        return self.unpaid if self.session.over and self.payee else _NOTHING

    @property
    def awaits_approval(self) -> Decimal:
        """The base pay that the recruiter is to pay, unless it is known to have."""
        return _NOTHING if self.session.approved else self.session.paid_by_approval

    @property
    def _balance(self) -> Decimal:
        earned = self.session.base_pay + self.session.bonus
        return earned - self.session.paid_by_approval - self.paid


class Ledger:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time):
        self.folder = store.folder / "payouts"  # for bulk files
        self._store = store
        self._clock = clock

    def accounts(self) -> list[Account]:
        """One for each session of a recruited person, even if a restore has lost it."""
        with self._store.database.read() as connection:
            return self._accounts(connection)

    def payouts(self) -> list[AnyRow]:
        with self._store.database.read() as connection:
            return list(connection.execute(select(payouts).order_by(payouts.c.created_at)))

    def payout(self, payout_id: str) -> AnyRow:
        with self._store.database.read() as connection:
            return _get(connection, payout_id)

    def unsettled(self) -> list[AnyRow]:
        return [payout for payout in self.payouts() if payout.state in _OPEN]

    def members(self, payout_id: str) -> list[Account]:
        with self._store.database.read() as connection:
            paid = select(payments.c.claim).filter_by(payout_id=payout_id)
            claims = set(connection.scalars(paid))
            return [each for each in self._accounts(connection) if each.session.row.claim in claims]

    def total_sent(self, recruiter_study: str) -> int:
        """The cents ever sent or found for one study, paid or not. It never falls."""
        sent = (State.SENT, State.FAILED, State.PAID)
        ours = [p for p in self.payouts() if p.recruiter_study == recruiter_study]
        return sum(payout.cents for payout in ours if payout.state in sent)

    def require_settled(self) -> None:
        with self._store.write_records() as connection:
            require_settled(connection)

    def reserve(self, route: Route, groups: Sequence[Sequence[Account]]) -> list[str]:
        """Make a payout of what each group is owed, provided that this is still what it is owed."""
        with self._store.write_records() as connection:
            require_settled(connection)
            now = {each.session.row.claim: each for each in self._accounts(connection)}
            if any(now[each.session.row.claim].owed != each.owed for g in groups for each in g):
                raise InputError(
                    "what is owed has just changed, so this was not paid; run it again"
                )
            self._record_endings(connection)
            made = []
            for group in groups:
                lines = [(now[each.session.row.claim], each.owed) for each in group]
                made.append(self._add(connection, route, State.RESERVED, lines))
            return made

    def record_endings(self) -> None:
        """Put on record how every session that has ended did so, and what it earned."""
        with self._store.write_records() as connection:
            self._record_endings(connection)

    def note_approved(self, accounts: Sequence[Account]) -> None:
        """Record that the recruiter has paid these sessions' base pay."""
        claims = {each.session.row.claim for each in accounts}
        with self._store.write_records() as connection:
            for account in self._accounts(connection):
                if account.session.row.claim in claims and account.session.over:
                    self._end(connection, account.session, approved=True)

    def note_paid_elsewhere(self, totals: dict[str, Decimal]) -> None:
        """Record whatever the recruiter's totals, by each session's claim, exceed ours by."""
        with self._store.write_records() as connection:
            beyond = [
                (each, totals[each.session.row.claim] - each.paid)
                for each in self._accounts(connection)
                if totals.get(each.session.row.claim, 0) > each.paid and each.session.over
            ]
            if beyond:
                self._add(connection, "found", State.PAID, beyond)

    def move(self, payout_id: str, was: State, to: State) -> None:
        """Change a payout's state, unless someone else already has."""
        with self._store.write_records() as connection:
            payout = _get(connection, payout_id)
            if payout.state != was:
                raise InputError(f"payout {payout_id} is already {payout.state}")
            records.put(connection, payouts, now=self._clock(), id=payout_id, state=to)

    def settle(self, payout_id: str, *, paid: bool) -> None:
        """Take the researcher's word for a payout's outcome, even against their earlier word."""
        payout = self.payout(payout_id)
        state = State(payout.state)
        if state in (State.RESERVED, State.RELEASED):
            if paid:
                raise InputError(f"payout {payout_id} was never sent, so it cannot have been paid")
            self.move(payout_id, state, State.RELEASED)
            return
        wait = payout.changed_at + SETTLES_WITHIN_S - self._clock()
        if not paid and payout.route == "api" and state != State.FAILED and wait > 0:
            raise InputError(
                f"Prolific may still be paying this; look again in {wait / 60:.0f} minutes"
            )
        self.move(payout_id, state, State.PAID if paid else State.FAILED)

    def _accounts(self, connection: Connection) -> list[Account]:
        counted = payouts.c.state.in_((*_OPEN, State.PAID))
        cents = Counter[str]()
        for row in connection.execute(select(payments).join(payouts).where(counted)):
            cents[row.claim] += row.cents
        now = self._clock()
        sessions = roster(connection, now) + lost_sessions(connection, self._store.folder, now)
        return [
            Account(session, money.from_cents(cents[session.row.claim]))
            for session in sessions
            if session.recruited
        ]

    def _record_endings(self, connection: Connection) -> None:
        """Those owed nothing too: they may be approved by hand, and must not become dropouts."""
        for account in self._accounts(connection):
            if account.session.row.outcome and not account.session.ending:
                self._end(connection, account.session)

    def _end(self, connection: Connection, session: Session, *, approved: bool = False) -> None:
        """A dropout who is paid for part of the work cannot come back and be paid for all of it."""
        records.put(
            connection,
            endings,
            now=self._clock(),
            claim=session.row.claim,
            task=session.batch.task.name,
            cohort=session.batch.cohort,
            outcome=session.state,
            base_cents=money.cents(session.base_pay),
            bonus_cents=money.cents(session.bonus),
            approved=approved or session.approved,
        )

    def _add(
        self,
        connection: Connection,
        route: Route,
        state: State,
        lines: list[tuple[Account, Decimal]],
    ) -> str:
        payout_id = "out-" + secrets.token_hex(4)
        cents = {account.session.row.claim: money.cents(amount) for account, amount in lines}
        records.put(
            connection,
            payouts,
            now=self._clock(),
            id=payout_id,
            route=route,
            recruiter_study=lines[0][0].session.row.recruiter_study,
            state=state,
            cents=sum(cents.values()),
            created_at=self._clock(),
        )
        rows = [{"payout_id": payout_id, "claim": claim, "cents": cents[claim]} for claim in cents]
        connection.execute(payments.insert(), rows)
        for account, _ in lines:
            self._end(connection, account.session)
        return payout_id


def require_settled(connection: Connection, *, before: str = "anything more is paid") -> None:
    """Raise `InputError` if any payout's outcome is unknown."""
    payout = connection.execute(select(payouts).where(payouts.c.state.in_(_OPEN))).first()
    if payout:
        ask = ""
        if payout.route == "api":
            ask = "`viewchain prolific DIR reconcile` asks Prolific; failing that, "
        raise InputError(
            f"the outcome of payout {payout.id} is unknown, and must be settled before {before}. "
            f"If no other run is paying now: {ask}`viewchain payments DIR --paid {payout.id}`, or "
            "--not-paid, records what happened"
        )


def _get(connection: Connection, payout_id: str) -> AnyRow:
    payout = connection.execute(select(payouts).filter_by(id=payout_id)).first()
    if payout is None:
        raise InputError(f"there is no payout {payout_id!r}; `viewchain payments` lists them")
    return payout
