"""How many people a live task needs, and the most that it can cost."""

import math
import statistics
import time
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal

from sqlalchemy import Connection, select

from viewchain.experiments import money
from viewchain.experiments.database.connection import AnyRow
from viewchain.experiments.database.tables import Cohort, Outcome, participants
from viewchain.experiments.recruitment import places
from viewchain.experiments.recruitment.offers import Offer, all_offers, hourly_pay
from viewchain.experiments.routing import chains
from viewchain.experiments.routing.batches import find_batches
from viewchain.experiments.tasks import Task

_SMALLEST_PILOT = 3  # finished participants
_ASSUMED_YIELD = 0.8  # of a participant's trials, the share that is passed on
_HEADROOM = 1.15  # of the cap over the estimate


@dataclass(frozen=True)
class Plan:
    """The size and cost of one task."""

    task: Task
    offer: Offer
    basis: str  # what the estimate rests on
    joined: int  # live participants who hold a place
    people: int  # expected in all
    cap: int
    minutes: float
    most: Decimal  # that it can cost

    @property
    def hourly_pay(self) -> Decimal:
        """Without bonus."""
        return hourly_pay(self.offer, minutes=self.minutes)


def plan_task(connection: Connection, task: Task, offer: Offer) -> Plan:
    """Size a task whose live batches are made."""
    basis = f"a guess, for want of a pilot, that {_ASSUMED_YIELD:.0%} of trials are passed on"
    share, minutes = _ASSUMED_YIELD, offer.terms.minutes
    for cohort in (Cohort.LIVE, Cohort.PILOT, Cohort.SIMULATED):
        # Dropouts count; those still at work, and visits that never began, do not.
        over = [s for s in _sessions(connection, task, cohort) if _is_over(s)]
        completed = [s for s in over if s.outcome == Outcome.COMPLETED and s.finished_at]
        if len(completed) >= _SMALLEST_PILOT and any(s.hits for s in over):
            share = statistics.mean(s.hits for s in over) / task.trials_per_participant
            basis = f"{len(over)} {cohort} participants, with {share:.0%} of trials passed on"
            if cohort is not Cohort.SIMULATED:
                seconds = statistics.median(s.finished_at - s.consented_at for s in completed)
                minutes = max(seconds / 60, 1)
            break

    joined = places.places_held(connection, task.name, Cohort.LIVE, time.time())
    needed = 0
    for batch in find_batches(connection, task=task.name, cohort=Cohort.LIVE):
        responses, longest = chains.remaining(connection, batch.id)
        # The last few responses need people of their own, since nobody meets a chain twice.
        tail = min(longest, 3)
        needed += math.ceil(max(responses / task.trials_per_participant + tail, longest) / share)
    cap = offer.terms.max_participants or joined + math.ceil(needed * _HEADROOM)
    most = most_it_can_cost(connection, task, offer, cap)
    return Plan(task, offer, basis, joined, joined + needed, cap, minutes, most)


def most_it_can_cost(connection: Connection, task: Task, offer: Offer, cap: int) -> Decimal:
    """With every place taken and every bonus earned in full. Those who joined keep their terms."""

    def at_most(offer: Offer) -> Decimal:
        return _with_fee(offer.terms.base_pay + task.max_bonus, offer)

    offers, sessions = all_offers(connection), _sessions(connection, task, Cohort.LIVE)
    certain = [at_most(offers[s.offer_id]) for s in sessions if s.has_earned]
    certain += [
        _with_fee(money.from_cents(lost.base_cents + lost.bonus_cents), offer)
        for lost in places.lost_endings(connection, task.name, Cohort.LIVE)
    ]
    # The other places go to newcomers, or to those who only consented, whichever cost more.
    undecided = [s for s in sessions if not s.has_earned]
    others = max(cap - len(certain), sum(s.has_place and not s.outcome for s in undecided))
    candidates = [at_most(offers[s.offer_id]) for s in undecided] + [at_most(offer)] * others
    total = sum(certain + sorted(candidates, reverse=True)[:others], Decimal(0))
    return total.quantize(Decimal("0.01"), ROUND_CEILING)


def _with_fee(amount: Decimal, offer: Offer) -> Decimal:
    return amount * (1 + offer.fee_percent / 100)


def _sessions(connection: Connection, task: Task, cohort: Cohort) -> list[AnyRow]:
    """Those who joined a task, under any design with as many trials."""
    alike = [
        batch.id
        for batch in find_batches(connection, task=task.name, cohort=cohort)
        if batch.task.trials_per_participant == task.trials_per_participant
    ]
    query = select(participants, places.HAS_EARNED.label("has_earned"))
    return list(connection.execute(query.where(participants.c.batch_id.in_(alike))))


def _is_over(session: AnyRow) -> bool:
    return session.has_earned and session.active_until < time.time()
