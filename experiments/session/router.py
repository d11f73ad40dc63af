"""A participant's way through their trials.

Every method is one transaction, and safe to repeat. A page load names itself, so the router can
tell a retry, which gets the same trial, from a reload, which ends it unless its task is resumable.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, select

from viewchain.experiments import money
from viewchain.experiments.database.connection import AnyRow, Database, change
from viewchain.experiments.database.fingerprints import digest
from viewchain.experiments.database.tables import (
    IS_LIVE,
    Kind,
    Status,
    participants,
    people,
    tokens,
    trials,
)
from viewchain.experiments.recruitment import places
from viewchain.experiments.refusals import Refused
from viewchain.experiments.routing import chains
from viewchain.experiments.routing.batches import Batch, get_batch
from viewchain.experiments.session.standing import Standing
from viewchain.experiments.tasks import Json, Verdict
from viewchain.experiments.tasks.responses import TOO_SOON

_PARTICIPANT = (
    select(participants, *people.c["excluded_reason", "recruiter", "recruiter_id", "withdrawn_at"])
    .select_from(tokens.join(participants).join(people))
    .where(tokens.c.sha256 == bindparam("token"))
    .with_for_update(of=participants)
)
_NUMBERED = (
    select(trials)
    .where(trials.c.participant_id == bindparam("participant"))
    .where(trials.c.number == bindparam("number"))
    .with_for_update()
)
_OVERDUE = (
    select(trials.c.id, trials.c.chain_id)
    .where(IS_LIVE, trials.c.expires_at < bindparam("now"))
    .with_for_update(skip_locked=True)
)
_ADD_TRIAL = trials.insert().inline()
_SWEEP_EVERY_S = 1
_LONGEST_SILENT_WORK_S = 60  # A page that is in use reports twice as often.
_log = logging.getLogger("viewchain")


@dataclass(frozen=True)
class Visit:
    """One request's transaction, on behalf of one participant."""

    connection: Connection
    now: float
    batch: Batch
    participant: AnyRow  # as the request found it
    standing: Standing

    def progress(self) -> Json:
        return {
            "practised": self.standing.practised,
            "answered": self.standing.answered,
            "bonus": str(money.payable(self.standing.bonus)),
            "outcome": self.standing.outcome,
            "interruptions_left": self.standing.interruptions_left(self.batch.task),
            "practice_hits": self.standing.practice_hits,
            "practice_tries_left": self.standing.practice_tries_left(self.batch.task),
            "misses_left": self.standing.misses_left(self.batch.task),
        }

    def trial(self, number: int) -> AnyRow:
        if not 1 <= number <= self.standing.assigned:
            raise Refused("missing", "you have no such trial")
        key = {"participant": self.participant.id, "number": number}
        return self.connection.execute(_NUMBERED, key).one()

    def open_trial(self) -> AnyRow | None:
        """The newest trial, if it is live or waits for its participant."""
        if not self.standing.assigned:
            return None
        trial = self.trial(self.standing.assigned)
        waits = self.batch.task.resumable and not trial.response and not _is_erased(trial)
        return trial if waits or trial.status == Status.LIVE else None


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
        self._swept_at = 0.0

    def resume(self, token: str, page: str) -> tuple[Batch, Json, Json]:
        """Begin a page load. Returns the participant's batch, setup and progress."""
        with self.visit(token) as visit:
            if visit.standing.page != page:
                visit.standing.page = page
                if not visit.batch.task.resumable and (trial := visit.open_trial()):
                    self._interrupt(visit, trial, "reload")
            return visit.batch, visit.participant.setup, visit.progress()

    def assign(self, token: str, page: str) -> Json:
        """The participant's progress, with the ``trial`` to do unless they have finished."""
        with self.visit(token) as visit:
            if visit.standing.page != page:
                raise Refused("elsewhere")
            return self._next(visit, visit.open_trial())

    def answer(self, token: str, page: str, number: int, response: Any) -> Json:
        """Store a response. Returns its ``feedback``, and as ``next`` what `assign` would.

        The first response to a trial stands. One from an earlier page load is stored too, but gets
        no next trial.
        """
        with self.visit(token) as visit:
            trial = visit.trial(number)
            feedback = trial.feedback or self._store(visit, trial, response)
            live = None if number == visit.standing.assigned else visit.open_trial()
            if live and live.status == Status.LIVE and visit.standing.outcome:
                # It was to replace a trial that came in late.
                chains.end_trial(visit.connection, live, Status.INTERRUPTED, "finished", self._rng)
            current = visit.standing.page == page
            return {"feedback": feedback, "next": self._next(visit, live) if current else None}

    def interrupt(self, token: str, number: int, reason: str) -> Json:
        """End a trial whose page was hidden or closed, so that its chain goes to someone else.

        Returns the participant's progress.
        """
        with self.visit(token) as visit:
            trial = visit.trial(number)
            _note_work(visit, trial)
            if trial.status == Status.LIVE:
                self._interrupt(visit, trial, reason)
            if reason == "closed":
                # If the trial had ended, this may be an old page's farewell, overtaken by a new's.
                was_live = trial.status == Status.LIVE
                until = visit.now if was_live else visit.participant.active_until
                visit.standing.active_until = until
            return visit.progress()

    def renew(self, token: str, number: int) -> None:
        """Note that the participant is still at work on a trial."""
        with self.visit(token) as visit:
            trial = visit.trial(number)
            _note_work(visit, trial)
            if self._holds(visit, trial):
                self._renew(visit, trial)

    @contextmanager
    def visit(self, token: str) -> Iterator[Visit]:
        """A transaction on behalf of a participant, who has a place or gets one back first."""
        while True:
            with self._database.write_rows() as connection:
                row = connection.execute(_PARTICIPANT, {"token": digest(token)}).first()
                if row is None or row.withdrawn_at:
                    raise Refused("withdrawn" if row else "unknown")
                now = self._clock()
                if row.has_place or row.outcome:
                    standing = Standing.of(row, active_until=now + self._lease_s)
                    yield Visit(connection, now, self._batch(connection, row), row, standing)
                    if standing.outcome:
                        standing.active_until = 0
                    change(connection, participants, row.id, seen_at=now, **vars(standing))
                    return
            places.take_place_again(self._database, row, now=now, until=now + self._lease_s)

    def _batch(self, connection: Connection, participant: AnyRow) -> Batch:
        if participant.batch_id not in self._batches:
            self._batches[participant.batch_id] = get_batch(connection, participant.batch_id)
        return self._batches[participant.batch_id]

    def _interrupt(self, visit: Visit, trial: AnyRow, reason: str) -> None:
        chains.end_trial(visit.connection, trial, Status.INTERRUPTED, reason, self._rng)
        if trial.kind != Kind.PRACTICE:
            visit.standing.count_interruption(visit.batch.task)

    def _next(self, visit: Visit, live: AnyRow | None) -> Json:
        if visit.standing.outcome:
            return visit.progress()
        if live and (self._holds(visit, live) or visit.batch.task.resumable):
            self._renew(visit, live)
            trial = dict(live._mapping)
        else:
            just_swept = 0 <= visit.now - self._swept_at < _SWEEP_EVERY_S
            if live or visit.batch.task.people_at_once or not just_swept:
                self._sweep(visit)
            trial = self._new_trial(visit)
        # Whether a trial is a filler is not the participant's business.
        shown = {"number": trial["number"], "stimulus": trial["stimulus"]}
        return visit.progress() | {"trial": shown | {"practice": trial["kind"] == Kind.PRACTICE}}

    def _holds(self, visit: Visit, trial: AnyRow) -> bool:
        """Whether an answer now would be passed on. A resumable trial takes its chain back."""
        if not visit.batch.task.resumable:
            return trial.status == Status.LIVE and trial.expires_at >= visit.now
        gone = visit.standing.outcome or visit.participant.excluded_reason
        if trial.status != Status.EXPIRED or gone or trial.number < visit.standing.assigned:
            return trial.status == Status.LIVE
        if trial.chain_id and not chains.retake(visit.connection, trial):
            return False
        change(visit.connection, trials, trial.id, status=Status.LIVE, failed_reason=None)
        return True

    def _sweep(self, visit: Visit) -> None:
        self._swept_at = visit.now
        for overdue in visit.connection.execute(_OVERDUE, {"now": visit.now}).all():
            chains.end_trial(visit.connection, overdue, Status.EXPIRED, "idle", self._rng)

    def _renew(self, visit: Visit, trial: AnyRow) -> None:
        change(visit.connection, trials, trial.id, expires_at=visit.standing.active_until)

    def _new_trial(self, visit: Visit) -> Json:
        task, standing, head = visit.batch.task, visit.standing, None
        practice = task.needs_practice(standing.practised, standing.practice_hits)
        if not practice and not visit.participant.excluded_reason:
            head = chains.take(visit.connection, visit.batch.id, visit.participant.id)
        standing.assigned += 1
        trial = {
            "participant_id": visit.participant.id,
            "number": standing.assigned,
            "kind": Kind.PRACTICE if practice else Kind.CHAIN if head else Kind.FILLER,
            "chain_id": head and head.chain_id,
            "parent_id": head and head.node_id,
            "iteration": head and head.iteration + 1,
            "stimulus": task.stimulus(
                head.payload if head else task.random_payload(self._rng), self._rng
            ),
            "status": Status.LIVE,
            "assigned_at": visit.now,
            "expires_at": standing.active_until,
        }
        visit.connection.execute(_ADD_TRIAL, trial)
        return trial

    def _store(self, visit: Visit, trial: AnyRow, response: Any) -> Json:
        verdict = self._judge(visit, trial, response)
        seconds_held = visit.now - trial.assigned_at
        fault = visit.batch.fault(verdict.response, seconds_held)
        outcome = self._pass_on(visit, trial, verdict, fault)

        standing, task, bonus = visit.standing, visit.batch.task, 0
        if not standing.outcome:
            if fault == TOO_SOON:
                standing.count_too_soon()
            elif trial.kind == Kind.PRACTICE:
                standing.count_practice(task, verdict, now=visit.now)
            else:
                marks = visit.batch.marks(verdict.response, verdict.feedback, seconds_held)
                bonus = standing.count_answer(task, verdict, marks, now=visit.now)
            if standing.outcome and visit.batch.provenance == "human":
                _log.info("Session %s ended: %s", visit.participant.id, standing.outcome)

        feedback = verdict.feedback | {"hit": verdict.hit, "bonus": str(money.amount(bonus))}
        if fault == TOO_SOON:
            feedback["too_soon"] = True
        stored = {"response": verdict.response, "feedback": feedback, "bonus": bonus}
        change(visit.connection, trials, trial.id, answered_at=visit.now, **outcome, **stored)
        return feedback

    def _pass_on(self, visit: Visit, trial: AnyRow, verdict: Verdict, fault: str | None) -> Json:
        """Extend or free the trial's chain. Returns the trial's new status, and any reason."""
        if not self._holds(visit, trial):
            status = Status.LATE
            if trial.status == Status.LIVE:
                chains.end_trial(visit.connection, trial, status, "idle", self._rng)
        elif fault or verdict.payload is None:
            status = Status.REJECTED
            chains.end_trial(visit.connection, trial, status, None, self._rng)
        else:
            status = Status.ACCEPTED
            if trial.chain_id:
                chains.extend(visit.connection, trial, verdict.payload, self._rng)
        return {"status": Status.INVALID, "failed_reason": fault} if fault else {"status": status}

    def _judge(self, visit: Visit, trial: AnyRow, response: Any) -> Verdict:
        task = visit.batch.task
        try:
            if not _is_erased(trial):
                return task.judge(trial.stimulus, response)
            # Its stimulus was erased with a withdrawn consent, which is not this person's fault.
            verdict = task.judge(task.stimulus(task.random_payload(self._rng), self._rng), response)
            return replace(verdict, payload={}, credit=1, feedback={"unscored": True})
        except ValueError as error:
            raise Refused("invalid", str(error)) from None


def _is_erased(trial: AnyRow) -> bool:
    """Whether its stimulus came from someone who has withdrawn. A task's own may be empty too."""
    return not trial.stimulus and trial.chain_id is not None and trial.parent_id is None


def _note_work(visit: Visit, trial: AnyRow) -> None:
    """Count the time since they were last heard from, in a trial so long that they may give up."""
    if visit.batch.task.resumable and not (trial.response or visit.standing.outcome):
        since_heard = visit.now - visit.participant.seen_at
        visit.standing.worked_s += min(max(since_heard, 0), _LONGEST_SILENT_WORK_S)
