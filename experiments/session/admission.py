"""Letting people in."""

import logging
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, select, union

from viewchain.experiments.database.connection import AnyRow, Database, add, get_fact
from viewchain.experiments.database.fingerprints import claim_of, digest
from viewchain.experiments.database.tables import (
    Cohort,
    batches,
    endings,
    participants,
    payments,
    people,
    tokens,
)
from viewchain.experiments.design.recruiters import RECRUITERS, Identity
from viewchain.experiments.files.names import fold
from viewchain.experiments.recruitment import places
from viewchain.experiments.recruitment.gates import Door, get_gate
from viewchain.experiments.recruitment.offers import Offer, get_offer
from viewchain.experiments.refusals import Refused
from viewchain.experiments.routing.batches import Batch, find_batches
from viewchain.experiments.session.allocation import allocate
from viewchain.experiments.session.pilot import Pilot
from viewchain.experiments.store import erasure
from viewchain.experiments.tasks.registry import task_class

_log = logging.getLogger("viewchain")


class Device(BaseModel):
    """What a browser says of itself."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    screen_width: int = Field(ge=0, le=10**5)
    screen_height: int = Field(ge=0, le=10**5)
    window_width: int = Field(ge=0, le=10**5)
    window_height: int = Field(ge=0, le=10**5)
    pixel_ratio: float = Field(ge=0, le=100)
    mobile: bool
    user_agent: str = Field(pattern=r"^[ -~]{0,300}$")


class Entry(BaseModel):
    """Someone at the door of a task."""

    model_config = ConfigDict(extra="forbid", strict=True)

    task: str
    query: dict[str, str] = {}  # of their link: a recruiter's ids, and perhaps an object
    browser: str = Field(pattern=r"^[0-9a-f]{32}$")  # stands for the person on a plain link
    device: Device | None = None
    bot: bool = False

    def wants(self, object_name: str) -> bool:
        return fold(self.query.get("object", object_name)) == fold(object_name)


@dataclass(frozen=True)
class _Place:
    """Where a newcomer would go."""

    identity: Identity
    person_id: int | None
    offer_id: int
    batch: Batch
    cap: int | None


class Admission:
    def __init__(
        self,
        database: Database,
        pilot: Pilot,
        lease_s: float,
        rng: np.random.Generator,
        clock: Callable[[], float] = time.time,
    ):
        self._database, self._pilot, self._lease_s = database, pilot, lease_s
        self._rng, self._clock = rng, clock

    def offer(self, task: str) -> Offer:
        """What someone who came now would be shown."""
        with self._database.read() as connection:
            launched = get_gate(connection, task).offer_id
            return get_offer(connection, launched or self._pilot.offer_ids[task])

    def check(self, entry: Entry) -> bool:
        """Whether this is someone coming back. Raises `Refused` if they would be turned away."""
        with self._database.read() as connection:
            return not isinstance(self._find_place(connection, entry), _Place)

    def join(self, entry: Entry, token: str) -> None:
        """Record a consent, or let a new browser into a session that the person already has.

        The page makes up the token, so that repeating this is harmless.
        """
        with self._database.write(beside_routing=True) as connection:
            if connection.scalar(select(tokens.c.participant_id).filter_by(sha256=digest(token))):
                return
            place = self._find_place(connection, entry)
            known = self._seat(connection, entry, place) if isinstance(place, _Place) else place
            connection.execute(tokens.insert(), {"sha256": digest(token), "participant_id": known})

    def _find_place(self, connection: Connection, entry: Entry) -> _Place | int:
        """A newcomer's place, or the id of the participant who is coming back."""
        if entry.task not in self._pilot.offer_ids:
            raise Refused("missing", "the study has no such task")
        gate = get_gate(connection, entry.task)
        live = gate.is_live
        offer_id = gate.offer_id or self._pilot.offer_ids[entry.task]
        offer = get_offer(connection, offer_id)
        identity = _identify(entry, offer, live)
        person = connection.execute(
            select(people).filter_by(recruiter=identity.recruiter, recruiter_id=identity.person)
        ).first()
        sessions = _sessions(connection, person.id) if person else []
        for session in sessions:
            same_link = (session.task, session.submission) == (entry.task, identity.submission)
            if same_link and entry.wants(session.object):
                return session.id

        if not person and erasure.has_withdrawn(connection, identity.recruiter, identity.person):
            raise Refused("withdrawn")
        if gate.door != Door.OPEN:
            raise Refused("paused" if gate.door == Door.PAUSED else "closed")
        if offer.desktop_only and not entry.bot and (not entry.device or entry.device.mobile):
            raise Refused("desktop_only")
        if person and (person.excluded_reason or _primed(entry.task, sessions)):
            raise Refused("ineligible")

        cohort = Cohort.LIVE if live else Cohort.SIMULATED if entry.bot else Cohort.PILOT
        in_use = find_batches(connection, cohort=cohort) if live else self._pilot.batches
        offered = [
            batch
            for batch in in_use
            if (batch.task.name, batch.cohort) == (entry.task, cohort) and entry.wants(batch.object)
        ]
        if not offered:
            raise Refused("bad_link", "the study has no such object")
        done = {session.object for session in sessions if session.task == entry.task}
        done |= _done_but_nameless(connection, identity, offered)
        offered = [batch for batch in offered if batch.object not in done]
        if not offered or identity.submission in {s.submission for s in sessions} - {None}:
            raise Refused("taken")
        if cap := places.cap_of(connection, entry.task, cohort, offer):
            places.require_room(connection, entry.task, cohort, cap, self._clock())
        offered = _in_their_condition(offered, sessions, entry.task)
        batch = allocate(connection, offered, now=self._clock(), rng=self._rng)
        return _Place(identity, person.id if person else None, offer_id, batch, cap)

    def _seat(self, connection: Connection, entry: Entry, place: _Place) -> int:
        identity, batch, now = place.identity, place.batch, self._clock()
        if place.cap:
            places.make_room(connection, entry.task, batch.cohort, place.cap, now)
        person = {
            # A letter first, or spreadsheets would read some as numbers.
            "pseudonym": "p" + secrets.token_hex(6),
            "recruiter": identity.recruiter,
            "recruiter_id": identity.person,
        }
        person_id = place.person_id or add(connection, people, **person)
        participant = {
            "person_id": person_id,
            "batch_id": batch.id,
            "offer_id": place.offer_id,
            "submission": identity.submission,
            "recruiter_study": identity.study,
            "code": "V" + secrets.token_hex(5).upper(),
            "claim": _claim(connection, identity, batch),
            "device": entry.device and entry.device.model_dump(),
            "setup": batch.task.setup(self._rng),
            "consented_at": now,
            "seen_at": now,
            "active_until": now + self._lease_s,
        }
        number = add(connection, participants, **participant)
        if not entry.bot:
            _log.info("Session %s joined %s %s", number, entry.task, batch.object)
        return number


def _claim(connection: Connection, identity: Identity, batch: Batch) -> str:
    study_id = get_fact(connection, "study") or ""
    return claim_of(identity, batch.task.name, batch.object, study_id=study_id)


def _done_but_nameless(
    connection: Connection, identity: Identity, offered: list[Batch]
) -> set[str]:
    """The objects that this person has done in a session that was since lost, or erased."""
    known = select(participants.c.claim).join(people).where(people.c.withdrawn_at.is_(None))
    erased = select(participants.c.claim).join(people).where(people.c.withdrawn_at.is_not(None))
    on_record = union(select(endings.c.claim), select(payments.c.claim), erased).subquery()
    nameless = set(connection.scalars(select(on_record).where(on_record.c.claim.not_in(known))))
    if not nameless:
        return set()
    return {batch.object for batch in offered if _claim(connection, identity, batch) in nameless}


def _identify(entry: Entry, offer: Offer, live: bool) -> Identity:
    if entry.bot and live:
        raise Refused("no_bots", f"{entry.task} is live, and takes no simulated participants")
    recruiter = RECRUITERS[offer.recruiter]
    if not entry.bot and (identity := recruiter.identify(entry.query)):
        return identity
    if live and recruiter.parameters:
        raise Refused("bad_link", f"the link lacks the ids of {recruiter.name}")
    # In a pilot each task meets a browser afresh, so that a researcher can try them all.
    return Identity("link", digest(entry.browser + ("" if live else f"{entry.task}{entry.bot}")))


def _sessions(connection: Connection, person_id: int) -> list[AnyRow]:
    columns = (
        *participants.c["id", "submission", "outcome"],
        *batches.c["task", "object", "condition"],
    )
    query = select(*columns).join(batches).where(participants.c.person_id == person_id)
    return list(connection.execute(query.order_by(participants.c.id.desc())))


def _in_their_condition(offered: list[Batch], sessions: list[AnyRow], task: str) -> list[Batch]:
    """Someone who has done the task on another object stays in the condition that they had."""
    had = {session.condition for session in sessions if session.task == task}
    return [batch for batch in offered if batch.condition in had] or offered


def _primed(task: str, sessions: list[AnyRow]) -> bool:
    """Whether this task would put words before, or in the midst of, a task that they could bias."""
    if task_class(task).needs_naive_people:
        return any(task_class(session.task).drills_words for session in sessions)
    return task_class(task).drills_words and any(
        task_class(session.task).needs_naive_people and not session.outcome for session in sessions
    )
