"""A participant's way through their trials.

Every method is one transaction, and safe to repeat. A page load names itself, so the router can
tell a retry, which gets the same trial, from a reload, which ends it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, select

from experiments import chains, money
from experiments.admission import digest
from experiments.batches import Batch, get_batch
from experiments.database import AnyRow, Database, change
from experiments.refusals import Refused
from experiments.tables import IS_LIVE, Kind, Status, participants, trials
from experiments.tasks import Json

_PARTICIPANT = (
    select(participants).where(participants.c.token_sha256 == bindparam("token")).with_for_update()
)
_OWN = select(trials).where(trials.c.participant_id == bindparam("participant")).with_for_update()
_NUMBERED = _OWN.where(trials.c.number == bindparam("number"))
_OWN_LIVE = _OWN.where(IS_LIVE)
_OVERDUE = (
    select(trials.c.id, trials.c.chain_id)
    .where(IS_LIVE, trials.c.expires_at < bindparam("now"))
    .with_for_update(skip_locked=True)
)
_ADD_TRIAL = trials.insert()
_PROGRESS = ("page", "assigned", "practised", "answered", "bonus", "finished_at")


@dataclass
class _Visit:
    """One request's transaction, and the participant's state as the request changes it."""

    connection: Connection
    now: float
    batch: Batch
    id: int
    setup: Json
    completion_code: str
    page: str | None
    assigned: int
    practised: int
    answered: int
    bonus: int
    finished_at: float | None


class Router:
    def __init__(
        self,
        database: Database,
        lease_s: float,
        rng: np.random.Generator,
        clock: Callable[[], float] = time.time,
    ):
        self._database, self._lease_s, self._rng, self._clock = database, lease_s, rng, clock
        self._batches: dict[int, Batch] = {}

    def resume(self, token: str, page: str) -> tuple[Batch, Json, Json]:
        """Begin a page load. Returns the participant's batch, setup and progress."""
        with self._visit(token) as visit:
            if visit.page != page:
                visit.page = page
                if trial := _live_trial(visit):
                    self._end(visit, trial, Status.INTERRUPTED, "reload")
            return visit.batch, visit.setup, _progress(visit)

    def assign(self, token: str, page: str) -> Json:
        """The participant's progress, with the ``trial`` to do unless they have finished."""
        with self._visit(token) as visit:
            if visit.page != page:
                raise Refused("elsewhere")
            return self._next(visit)

    def answer(self, token: str, page: str, number: int, response: Any) -> Json:
        """Store a response. Returns its ``feedback``, and as ``next`` what `assign` would.

        The first response to a trial stands. One from an earlier page load is stored too, but gets
        no next trial.
        """
        with self._visit(token) as visit:
            trial = _numbered_trial(visit, number)
            feedback = trial.feedback or self._store(visit, trial, response)
            return {"feedback": feedback, "next": self._next(visit) if visit.page == page else None}

    def interrupt(self, token: str, number: int, reason: str) -> None:
        """End a trial whose page was hidden or closed, so that its chain goes to someone else."""
        with self._visit(token) as visit:
            trial = _numbered_trial(visit, number)
            if trial.status == Status.LIVE:
                self._end(visit, trial, Status.INTERRUPTED, reason)

    def renew(self, token: str, number: int) -> None:
        """Note that the participant is still at work on a trial."""
        with self._visit(token) as visit:
            trial = _numbered_trial(visit, number)
            if trial.status == Status.LIVE and trial.expires_at >= visit.now:
                self._renew(visit, trial)

    @contextmanager
    def _visit(self, token: str) -> Iterator[_Visit]:
        with self._database.write() as connection:
            row = connection.execute(_PARTICIPANT, {"token": digest(token)}).first()
            if row is None:
                raise Refused("unknown")
            if row.batch_id not in self._batches:
                self._batches[row.batch_id] = get_batch(connection, row.batch_id)
            visit = _Visit(
                connection,
                self._clock(),
                self._batches[row.batch_id],
                row.id,
                row.setup,
                row.completion_code,
                *(getattr(row, name) for name in _PROGRESS),
            )
            yield visit
            progress = {name: getattr(visit, name) for name in _PROGRESS}
            change(connection, participants, row.id, seen_at=visit.now, **progress)

    def _next(self, visit: _Visit) -> Json:
        for overdue in visit.connection.execute(_OVERDUE, {"now": visit.now}).all():
            self._end(visit, overdue, Status.EXPIRED, "idle")
        if visit.finished_at:
            return _progress(visit)
        if live := _live_trial(visit):
            self._renew(visit, live)
            trial = dict(live._mapping)
        else:
            trial = self._new_trial(visit)
        # Whether a trial is a filler is not the participant's business.
        shown = {"number": trial["number"], "stimulus": trial["stimulus"]}
        return _progress(visit) | {"trial": shown | {"practice": trial["kind"] == Kind.PRACTICE}}

    def _new_trial(self, visit: _Visit) -> Json:
        task = visit.batch.task
        practice = visit.practised < task.practice_trials
        head = None if practice else chains.take(visit.connection, visit.batch.id, visit.id)
        visit.assigned += 1
        trial = {
            "participant_id": visit.id,
            "number": visit.assigned,
            "kind": Kind.PRACTICE if practice else Kind.CHAIN if head else Kind.FILLER,
            "chain_id": head and head.chain_id,
            "iteration": head and head.iteration + 1,
            "stimulus": task.stimulus(head.payload if head else task.spare(self._rng), self._rng),
            "status": Status.LIVE,
            "assigned_at": visit.now,
            "expires_at": visit.now + self._lease_s,
        }
        visit.connection.execute(_ADD_TRIAL, trial)
        return trial

    def _store(self, visit: _Visit, trial: AnyRow, response: Any) -> Json:
        task = visit.batch.task
        try:
            verdict = task.judge(trial.stimulus, response)
        except ValueError as error:
            raise Refused("invalid", str(error)) from None

        if trial.status != Status.LIVE:
            status = Status.LATE
        elif trial.expires_at < visit.now:
            self._end(visit, trial, Status.EXPIRED, "idle")
            status = Status.LATE
        elif verdict.payload is None:
            self._end(visit, trial, status := Status.REJECTED)
        else:
            status = Status.ACCEPTED
            if trial.chain_id:
                head = chains.Head(trial.chain_id, trial.iteration, verdict.payload)
                chains.extend(visit.connection, head, trial.id, self._rng)

        bonus = 0
        if trial.kind == Kind.PRACTICE:
            visit.practised += 1
        elif not visit.finished_at:
            bonus = money.trial_bonus(task.max_bonus, task.trials_per_participant, verdict.credit)
            visit.answered, visit.bonus = visit.answered + 1, visit.bonus + bonus
        feedback = verdict.feedback | {
            "hit": verdict.payload is not None,
            "bonus": str(money.amount(bonus)),
        }
        stored = {"response": verdict.response, "feedback": feedback, "bonus": bonus}
        change(visit.connection, trials, trial.id, status=status, answered_at=visit.now, **stored)

        if visit.answered == task.trials_per_participant and not visit.finished_at:
            visit.finished_at = visit.now
            if surplus := _live_trial(visit):  # given in place of a trial that came in late
                self._end(visit, surplus, Status.INTERRUPTED, "finished")
        return feedback

    def _renew(self, visit: _Visit, trial: AnyRow) -> None:
        change(visit.connection, trials, trial.id, expires_at=visit.now + self._lease_s)

    def _end(self, visit: _Visit, trial: AnyRow, status: Status, reason: str | None = None) -> None:
        """Close a live trial without passing anything on."""
        change(visit.connection, trials, trial.id, status=status, failed_reason=reason)
        if trial.chain_id:
            chains.release(visit.connection, trial.chain_id, self._rng)


def _live_trial(visit: _Visit) -> AnyRow | None:
    return visit.connection.execute(_OWN_LIVE, {"participant": visit.id}).first()


def _numbered_trial(visit: _Visit, number: int) -> AnyRow:
    if not 1 <= number <= visit.assigned:
        raise Refused("missing", "you have no such trial")
    return visit.connection.execute(_NUMBERED, {"participant": visit.id, "number": number}).one()


def _progress(visit: _Visit) -> Json:
    return {
        "practised": visit.practised,
        "answered": visit.answered,
        "bonus": str(money.payable(visit.bonus)),
        "completion_code": visit.completion_code if visit.finished_at else None,
    }
