"""Who has taken part, how it went, and what they have earned."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import Connection, select

from viewchain.experiments import money
from viewchain.experiments.database.connection import AnyRow
from viewchain.experiments.database.fingerprints import digest
from viewchain.experiments.database.tables import FINISHED, Outcome, endings, participants, people
from viewchain.experiments.design.recruiters import RECRUITERS
from viewchain.experiments.recruitment import uptime
from viewchain.experiments.recruitment.gates import Door, get_gate
from viewchain.experiments.recruitment.offers import Offer, all_offers
from viewchain.experiments.routing.batches import Batch, find_batches
from viewchain.models.errors import InputError

WORKING, AWAY = "working", "away"  # the states of a session that may yet be finished
_OFTEN_INTERRUPTED = 5


@dataclass(frozen=True)
class Session:
    """One person's part in one batch."""

    row: AnyRow  # of participants, with the columns of people
    batch: Batch
    offer: Offer
    state: str  # an Outcome, WORKING or AWAY
    ending: AnyRow | None  # its row of endings, once it has been paid or approved

    @property
    def flags(self) -> list[str]:
        flags = self.batch.task.flags(self.row.marks, self.row.answered)
        if self.row.interruptions >= _OFTEN_INTERRUPTED:
            flags.append("often hidden")
        return flags

    @property
    def recruited(self) -> bool:
        """Not a bot, or someone trying a pilot without the recruiter's link: those earn nothing."""
        return self.batch.provenance == "human" and self.row.recruiter == self.offer.recruiter

    @property
    def over(self) -> bool:
        return self.state not in (WORKING, AWAY)

    @property
    def finished(self) -> bool:
        """Whether they were given the completion code, or will be."""
        return self.state in FINISHED

    @property
    def approved(self) -> bool:
        """Whether the recruiter is known to have paid the base pay."""
        return bool(self.ending and self.ending.approved)

    @property
    def base_pay(self) -> Decimal:
        """In full if they finished; otherwise for the share of the work that they did."""
        if self.finished or self.approved:
            return money.nearest_cent(self.offer.terms.base_pay)
        if self.ending:
            return money.from_cents(self.ending.base_cents)
        return money.nearest_cent(self.offer.terms.base_pay * self._share_done)

    @property
    def bonus(self) -> Decimal:
        """With any that was earned by answers which a restore has lost."""
        on_record = money.from_cents(self.ending.bonus_cents if self.ending else 0)
        return max(money.payable(self.row.bonus), on_record)

    @property
    def paid_by_approval(self) -> Decimal:
        pays = (self.finished or self.approved) and RECRUITERS[self.row.recruiter].pays_base
        return self.base_pay if pays else Decimal("0.00")

    @property
    def cost(self) -> Decimal:
        """With the recruiter's fee."""
        return (self.base_pay + self.bonus) * (100 + self.offer.fee_percent) / 100 * self.recruited

    @property
    def _share_done(self) -> Decimal:
        """Of the trials, practice included; or, within one long trial, of the advertised time."""
        row, task = self.row, self.batch.task
        practice = max(row.practised, task.practice_trials)
        of_trials = Decimal(row.practised + row.answered) / (practice + task.trials_per_participant)
        of_time = Decimal(min(row.worked_s / (60 * self.offer.terms.minutes), 1))
        return max(of_trials, of_time)


def roster(connection: Connection, now: float | None = None) -> list[Session]:
    """Every session, oldest first."""
    now, offers = now or time.time(), all_offers(connection)
    batches = {batch.id: batch for batch in find_batches(connection)}
    ended = {ending.claim: ending for ending in connection.execute(select(endings)).all()}
    tasks = {batch.task.name for batch in batches.values()}
    closed = {task for task in tasks if get_gate(connection, task).door == Door.CLOSED}
    gone_before = uptime.gone_before(connection, now)

    def state(row: AnyRow) -> str:
        if row.outcome or row.active_until > now:
            return row.outcome or WORKING
        # Every request but a closing page's farewell keeps them active for a while longer.
        closed_their_page = row.active_until <= row.seen_at
        shut_out = closed_their_page and batches[row.batch_id].task.name in closed
        return Outcome.LEFT if shut_out or row.seen_at < gone_before else AWAY

    person = [column for column in people.c if column.name != "id"]
    query = select(participants, *person).join(people).order_by(participants.c.id)
    return [
        Session(row, batches[row.batch_id], offers[row.offer_id], state(row), ended.get(row.claim))
        for row in connection.execute(query).all()
    ]


def find_person(connection: Connection, who: str) -> AnyRow:
    """The person with this pseudonym, recruiter's id or personal completion code."""
    return one_person(people_called(connection, who), who)


def people_called(connection: Connection, who: str) -> Sequence[AnyRow]:
    """All who have this pseudonym, recruiter's id or personal completion code."""
    who = who.strip()
    codes = who.upper(), digest(who.upper())  # The second is what a withdrawal leaves.
    by_code = select(participants.c.person_id).where(participants.c.code.in_(codes))
    matches = (
        (people.c.pseudonym == who) | (people.c.recruiter_id == who) | people.c.id.in_(by_code)
    )
    return connection.execute(select(people).where(matches)).all()


def one_person(found: Sequence[AnyRow], who: str) -> AnyRow:
    """The only one of those found under a name."""
    if len(found) != 1:
        raise InputError(
            f"{'more than one person' if found else 'nobody'} is known as {who.strip()!r}; give a "
            "pseudonym, a recruiter's id or a completion code"
        )
    return found[0]
