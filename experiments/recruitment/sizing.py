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
from viewchain.experiments.design.conditions import Condition
from viewchain.experiments.design.study import HostedTask
from viewchain.experiments.recruitment import places
from viewchain.experiments.recruitment.offers import Offer, all_offers, hourly_pay
from viewchain.experiments.routing import chains
from viewchain.experiments.routing.batches import Batch, find_batches

_SMALLEST_PILOT = 3  # finished participants
_ASSUMED_YIELD = 0.8  # of a participant's trials, the share that is passed on
_HEADROOM = 1.15  # of the cap over the estimate


@dataclass(frozen=True)
class Need:
    """What one condition of a task still needs."""

    condition: Condition
    people: int
    minutes: float  # that each will take
    cost: Decimal  # of those people, with every bonus earned in full
    basis: str  # what the estimate rests on


@dataclass(frozen=True)
class Plan:
    """The size and cost of one task."""

    task: str
    offer: Offer
    needs: list[Need]
    joined: int  # live participants who hold a place
    cap: int
    most: Decimal  # that it can cost

    @property
    def people(self) -> int:
        """Those expected in all."""
        return self.joined + sum(need.people for need in self.needs)

    @property
    def minutes(self) -> float:
        """Of the slowest condition, since all have the same base pay."""
        return max(need.minutes for need in self.needs)

    @property
    def max_bonus(self) -> Decimal:
        return max(need.condition.task.max_bonus for need in self.needs)

    @property
    def hourly_pay(self) -> Decimal:
        """Without bonus."""
        return hourly_pay(self.offer, minutes=self.minutes)


def plan_task(connection: Connection, hosted: HostedTask, offer: Offer) -> Plan:
    """Size a task whose live batches are made."""
    task = hosted.task.name
    needs = [_need(connection, condition, offer) for condition in hosted.conditions]
    joined = places.places_held(connection, task, Cohort.LIVE, time.time())
    needed = sum(need.people for need in needs)
    cap = offer.terms.max_participants or joined + math.ceil(needed * _HEADROOM)
    return Plan(task, offer, needs, joined, cap, most_it_can_cost(connection, task, offer, cap))


def most_it_can_cost(connection: Connection, task: str, offer: Offer, cap: int) -> Decimal:
    """With every place taken and every bonus earned in full. Those who joined keep their terms."""
    live = find_batches(connection, task=task, cohort=Cohort.LIVE)
    max_bonus = {batch.id: batch.task.max_bonus for batch in live}
    offers = all_offers(connection)

    def at_most(session: AnyRow) -> Decimal:
        return _most_for_one(offers[session.offer_id], max_bonus[session.batch_id])

    sessions = _sessions(connection, live)
    certain = [at_most(session) for session in sessions if session.has_earned]
    certain += [
        _with_fee(money.from_cents(lost.base_cents + lost.bonus_cents), offer)
        for lost in places.lost_endings(connection, task, Cohort.LIVE)
    ]
    # The other places go to newcomers, or to those who only consented, whichever cost more.
    undecided = [session for session in sessions if not session.has_earned]
    others = max(cap - len(certain), sum(s.has_place and not s.outcome for s in undecided))
    newcomer = _most_for_one(offer, max(max_bonus.values(), default=Decimal(0)))
    candidates = [*map(at_most, undecided), *[newcomer] * others]
    return _up_to_a_cent(sum(certain + sorted(candidates, reverse=True)[:others], Decimal(0)))


def _need(connection: Connection, condition: Condition, offer: Offer) -> Need:
    task = condition.task
    basis = f"a guess, for want of a pilot, that {_ASSUMED_YIELD:.0%} of trials are passed on"
    share, minutes = _ASSUMED_YIELD, offer.terms.minutes
    for cohort in (Cohort.LIVE, Cohort.PILOT, Cohort.SIMULATED):
        # Dropouts count; those still at work, and visits that never began, do not.
        sessions = _sessions(connection, _batches_like(connection, condition, cohort))
        over = [session for session in sessions if _is_over(session)]
        completed = [s for s in over if s.outcome == Outcome.COMPLETED and s.finished_at]
        if len(completed) >= _SMALLEST_PILOT and any(s.hits for s in over):
            share = statistics.mean(s.hits for s in over) / task.trials_per_participant
            basis = f"{len(over)} {cohort} participants, with {share:.0%} of trials passed on"
            if cohort is not Cohort.SIMULATED:
                seconds = statistics.median(s.finished_at - s.consented_at for s in completed)
                minutes = max(seconds / 60, 1)
            break

    people = 0
    own = find_batches(connection, task=task.name, cohort=Cohort.LIVE, condition=condition.name)
    for batch in own:
        responses, longest = chains.remaining(connection, batch.id)
        # The last few responses need people of their own, since nobody meets a chain twice.
        tail = min(longest, 3)
        people += math.ceil(max(responses / task.trials_per_participant + tail, longest) / share)
    cost = _up_to_a_cent(people * _most_for_one(offer, task.max_bonus))
    return Need(condition, people, minutes, cost, basis)


def _batches_like(connection: Connection, condition: Condition, cohort: Cohort) -> list[Batch]:
    """Those with as many trials: of the same condition or, if it had none, of the whole task."""
    alike = [
        batch
        for batch in find_batches(connection, task=condition.task.name, cohort=cohort)
        if batch.task.trials_per_participant == condition.task.trials_per_participant
    ]
    same = [batch for batch in alike if batch.condition == condition.name]
    return same if _sessions(connection, same) else [b for b in alike if not b.condition]


def _sessions(connection: Connection, batches: list[Batch]) -> list[AnyRow]:
    query = select(participants, places.HAS_EARNED.label("has_earned"))
    theirs = participants.c.batch_id.in_([batch.id for batch in batches])
    return list(connection.execute(query.where(theirs)))


def _is_over(session: AnyRow) -> bool:
    return session.has_earned and session.active_until < time.time()


def _most_for_one(offer: Offer, max_bonus: Decimal) -> Decimal:
    return _with_fee(offer.terms.base_pay + max_bonus, offer)


def _with_fee(amount: Decimal, offer: Offer) -> Decimal:
    return amount * (1 + offer.fee_percent / 100)


def _up_to_a_cent(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_CEILING)
