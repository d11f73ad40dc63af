"""Letting people in, and choosing their object."""

import hashlib
import secrets
import time
from collections.abc import Callable

import numpy as np
from sqlalchemy import Connection, func, select

from experiments import chains
from experiments.batches import Batch, open_batch
from experiments.database import Database
from experiments.dataset.names import fold
from experiments.refusals import Refused
from experiments.study import Study
from experiments.tables import Cohort, participants
from experiments.tasks import TASKS
from models.errors import InputError


def digest(token: str) -> str:
    """Tokens are stored hashed, so that a copy of the database lets nobody act as a participant."""
    return hashlib.sha256(token.encode()).hexdigest()


class Admission:
    """Opens the batches of the study's present design, and admits participants to them."""

    def __init__(
        self,
        study: Study,
        database: Database,
        rng: np.random.Generator,
        clock: Callable[[], float] = time.time,
    ):
        if not study.objects:
            raise InputError(f"{study.folder} has no objects; add one with `viewchain add-object`")
        self._database, self._rng, self._clock = database, rng, clock
        self._lease_s = 60 * study.settings.lease_minutes
        with database.write() as connection:
            self._batches = [
                open_batch(connection, study, study.settings.task(task), name, cohort, rng)
                for task in TASKS
                for name in study.objects
                for cohort in (Cohort.PILOT, Cohort.SIMULATED)
            ]

    def check(self, task: str, object_name: str | None = None) -> None:
        """Raise `Refused` if a person who arrived now would be turned away."""
        with self._database.read() as connection:
            self._choose(connection, task, object_name, Cohort.PILOT)

    def join(
        self, task: str, token: str, object_name: str | None = None, bot: bool = False
    ) -> None:
        """Record a consent. The page makes up the token, so that repeating this is harmless."""
        with self._database.write() as connection:
            if connection.scalar(select(participants.c.id).filter_by(token_sha256=digest(token))):
                return
            cohort = Cohort.SIMULATED if bot else Cohort.PILOT
            batch = self._choose(connection, task, object_name, cohort)
            participant = {
                "batch_id": batch.id,
                # A letter first, or spreadsheets would read some as numbers.
                "pseudonym": "p" + secrets.token_hex(6),
                "token_sha256": digest(token),
                "completion_code": "V" + secrets.token_hex(4).upper(),
                "setup": batch.task.setup(self._rng),
                "consented_at": self._clock(),
                "seen_at": self._clock(),
            }
            connection.execute(participants.insert(), participant)

    def _choose(
        self, connection: Connection, task: str, object_name: str | None, cohort: Cohort
    ) -> Batch:
        """The batch with the most work that is not yet promised to anyone."""
        offered = [
            batch
            for batch in self._batches
            if (batch.task.name, batch.cohort) == (task, cohort)
            and (object_name is None or fold(object_name) == fold(batch.object))
        ]
        if not offered:
            raise Refused("missing", "the study has no such task or object")
        left = {batch: chains.remaining(connection, batch.id) for batch in offered}
        unfinished = [batch for batch in offered if left[batch]]
        if not unfinished:
            raise Refused("full")
        return max(unfinished, key=lambda batch: left[batch] - self._promised(connection, batch))

    def _promised(self, connection: Connection, batch: Batch) -> int:
        """The trials that those now at work have yet to do."""
        to_do = select(func.sum(batch.task.trials_per_participant - participants.c.answered)).where(
            participants.c.batch_id == batch.id,
            participants.c.seen_at > self._clock() - self._lease_s,
        )
        return connection.scalar(to_do) or 0
