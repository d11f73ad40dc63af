"""Places under a task's cap, which bounds what it can cost.

Someone who has earned anything keeps their place for good. Someone who has only consented keeps it
while they are active. After that it can go to a newcomer, and they need a free one to come back.
"""

from sqlalchemy import ColumnElement, Connection, func, or_, select

from viewchain.experiments.database.connection import AnyRow, Database, change
from viewchain.experiments.database.tables import Cohort, batches, endings, participants
from viewchain.experiments.recruitment.gates import get_gate
from viewchain.experiments.recruitment.offers import Offer, get_offer
from viewchain.experiments.refusals import Refused
from viewchain.experiments.routing.batches import get_batch

_ENDED_WITH_PAY = endings.c.base_cents + endings.c.bonus_cents > 0
HAS_EARNED = or_(
    participants.c.answered > 0,
    participants.c.practised > 0,
    participants.c.worked_s > 0,
    participants.c.claim.in_(select(endings.c.claim).where(_ENDED_WITH_PAY)),
)


def cap_of(connection: Connection, task: str, cohort: Cohort, offer: Offer) -> int | None:
    """Return the most people that a cohort of a task may have, if there is a limit."""
    if cohort is Cohort.LIVE:
        return get_gate(connection, task).cap
    return offer.terms.max_participants if cohort is Cohort.PILOT else None


def places_held(connection: Connection, task: str, cohort: Cohort, now: float) -> int:
    """Return how many places a newcomer could not have just now."""
    active = participants.c.has_place & (participants.c.active_until >= now)
    return _count(connection, task, cohort, HAS_EARNED | active)


def lost_endings(connection: Connection, task: str, cohort: Cohort) -> list[AnyRow]:
    """Return the endings of sessions that cost money, and that a restore then lost."""
    lost = endings.c.claim.not_in(select(participants.c.claim))
    query = select(endings).filter_by(task=task, cohort=cohort).where(lost, _ENDED_WITH_PAY)
    return list(connection.execute(query))


def require_room(connection: Connection, task: str, cohort: Cohort, cap: int, now: float) -> None:
    """Raise `Refused` if there is no place: "busy" if one may yet come free, and else "full"."""
    if places_held(connection, task, cohort, now) >= cap:
        raise Refused("full" if _count(connection, task, cohort, HAS_EARNED) >= cap else "busy")


def make_room(connection: Connection, task: str, cohort: Cohort, cap: int, now: float) -> None:
    """See that a place is free, by taking back the idle ones if need be. Raises `Refused` if not.

    The transaction must keep other admissions out, as `Database.write` does.
    """
    taken = HAS_EARNED | participants.c.has_place
    if _count(connection, task, cohort, taken) < cap:
        return
    idle = participants.update().where(
        _belongs(task, cohort), ~HAS_EARNED, participants.c.active_until < now
    )
    connection.execute(idle.values(has_place=False))
    require_room(connection, task, cohort, cap, now)


def take_place_again(database: Database, participant: AnyRow, *, now: float, until: float) -> None:
    """Give a place to someone who lost theirs. Raises `Refused` if none is free."""
    with database.write(beside_routing=True) as connection:
        if connection.scalar(select(participants.c.has_place).filter_by(id=participant.id)):
            return
        batch = get_batch(connection, participant.batch_id)
        offer = get_offer(connection, participant.offer_id)
        if cap := cap_of(connection, batch.task.name, batch.cohort, offer):
            make_room(connection, batch.task.name, batch.cohort, cap, now)
        change(connection, participants, participant.id, has_place=True, active_until=until)


def _belongs(task: str, cohort: Cohort) -> ColumnElement[bool]:
    return participants.c.batch_id.in_(select(batches.c.id).filter_by(task=task, cohort=cohort))


def _count(connection: Connection, task: str, cohort: Cohort, which: ColumnElement[bool]) -> int:
    query = select(func.count()).select_from(participants).where(_belongs(task, cohort), which)
    return connection.execute(query).scalar_one() + len(lost_endings(connection, task, cohort))
