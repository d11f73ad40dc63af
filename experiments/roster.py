"""Who has taken part, how it went, and what they have earned."""

import time
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import Connection, select

from experiments import money
from experiments.batches import Batch, find_batches
from experiments.database import AnyRow
from experiments.offers import Door, Offer, all_offers
from experiments.recruiters import RECRUITERS
from experiments.tables import Outcome, gates, participants, people
from models.errors import InputError

GONE_AFTER_S = 3600


@dataclass(frozen=True)
class Session:
    """One person's part in one batch."""

    row: AnyRow  # of participants, with the columns of people
    batch: Batch
    offer: Offer
    state: str  # an Outcome; or "working", or "away" while they may yet come back

    @property
    def flags(self) -> list[str]:
        return self.batch.task.flags(self.row.marks, self.row.answered)

    @property
    def recruited(self) -> bool:
        """Not a bot, or someone trying a pilot without the recruiter's link: those earn nothing."""
        return self.batch.provenance == "human" and self.row.recruiter == self.offer.recruiter

    @property
    def finished(self) -> bool:
        """Whether they were given the completion code, or will be."""
        return self.state in (Outcome.COMPLETED, Outcome.FAILED_PRACTICE, Outcome.KEPT_MISSING)

    @property
    def base_pay(self) -> Decimal:
        """In full if the study ended the session; otherwise for the share of trials done."""
        done = (
            1
            if self.finished
            else Decimal(self.row.answered) / self.batch.task.trials_per_participant
        )
        return money.nearest_cent(self.offer.terms.base_pay * done)

    @property
    def bonus(self) -> Decimal:
        return money.payable(self.row.bonus)

    @property
    def paid_by_approval(self) -> Decimal:
        pays = self.finished and RECRUITERS[self.row.recruiter].pays_base
        return self.base_pay if pays else Decimal("0.00")

    @property
    def cost(self) -> Decimal:
        """With the recruiter's fee."""
        return (self.base_pay + self.bonus) * (100 + self.offer.fee_percent) / 100 * self.recruited


def roster(connection: Connection, now: float | None = None) -> list[Session]:
    """Every session, oldest first."""
    now, offers = now or time.time(), all_offers(connection)
    batches = {batch.id: batch for batch in find_batches(connection)}
    closed = set(connection.scalars(select(gates.c.task).filter_by(door=Door.CLOSED)))

    def state(row: AnyRow) -> str:
        if row.outcome or row.active_until > now:
            return row.outcome or "working"
        gone = row.seen_at < now - GONE_AFTER_S or batches[row.batch_id].task.name in closed
        return Outcome.LEFT if gone else "away"

    query = select(participants, *(column for column in people.c if column.name != "id")).join(
        people
    )
    return [
        Session(row, batches[row.batch_id], offers[row.offer_id], state(row))
        for row in connection.execute(query.order_by(participants.c.id))
    ]


def find_person(connection: Connection, who: str) -> AnyRow:
    """The person with this pseudonym, recruiter's id or personal completion code."""
    who = who.strip()
    by_code = select(participants.c.person_id).filter_by(code=who.upper())
    matches = (
        (people.c.pseudonym == who) | (people.c.recruiter_id == who) | people.c.id.in_(by_code)
    )
    found = connection.execute(select(people).where(matches)).all()
    if len(found) != 1:
        raise InputError(
            f"{'more than one person' if found else 'nobody'} is known as {who!r}; give a "
            "pseudonym, a recruiter's id or a completion code"
        )
    return found[0]
