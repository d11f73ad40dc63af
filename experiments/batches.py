"""Batches: the chains of one task, on one object, under one design, for one cohort.

An edit to the design starts a new batch, so that answers to different questions never mix.
"""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from experiments import chains
from experiments.database import change
from experiments.stimuli.display import Display
from experiments.study import Study
from experiments.tables import Cohort, batches, meshes, participants
from experiments.tables import chains as chain_table
from experiments.tasks import TASKS, Json, Task


@dataclass(frozen=True)
class Design:
    """Everything that decides what a batch's data mean."""

    task: Task
    display: Display
    currency: str
    mesh: str  # SHA-256

    def settings(self) -> Json:
        """As it is stored, and exported."""
        return {
            "task": self.task.model_dump(mode="json"),
            "display": self.display.model_dump(mode="json"),
            "currency": self.currency,
        }

    def differences(self, other: "Design") -> list[str]:
        """The keys of study.toml, or "the mesh", by which two designs ask different questions."""
        ours, theirs = self._fixed(), other._fixed()
        return [key for key in ours if ours[key] != theirs[key]]

    def _fixed(self) -> Json:
        task = self.task
        return {
            **{f"{task.name}.{key}": value for key, value in task if key not in task.growable},
            **{f"display.{key}": value for key, value in self.display},
            "currency": self.currency,
            "the mesh": self.mesh,
        }


@dataclass(frozen=True)
class Batch:
    id: int
    object: str
    cohort: Cohort
    design: Design

    @property
    def task(self) -> Task:
        return self.design.task

    @property
    def provenance(self) -> str:
        return "simulated" if self.cohort is Cohort.SIMULATED else "human"


@dataclass(frozen=True)
class Progress:
    batch: Batch
    chains: int
    complete_chains: int
    responses: int  # those passed on
    participants: int
    finished: int
    last_seen: float

    @property
    def needed(self) -> int:
        return self.chains * self.batch.task.chain_length


def find_batches(connection: Connection, **columns: Any) -> list[Batch]:
    """The batches with these values, oldest first."""
    rows = connection.execute(select(batches).filter_by(**columns).order_by(batches.c.id))
    return [
        Batch(
            row.id,
            row.object,
            Cohort(row.cohort),
            Design(
                TASKS[row.task].model_validate(row.design["task"]),
                Display.model_validate(row.design["display"]),
                row.design["currency"],
                row.mesh,
            ),
        )
        for row in rows
    ]


def get_batch(connection: Connection, batch_id: int) -> Batch:
    return find_batches(connection, id=batch_id)[0]


def get_mesh(connection: Connection, sha256: str) -> bytes | None:
    return connection.scalar(select(meshes.c.ply).where(meshes.c.sha256 == sha256))


def open_batch(
    connection: Connection,
    study: Study,
    task: Task,
    name: str,
    cohort: Cohort,
    rng: np.random.Generator,
) -> Batch:
    """The batch of the study's present design, made or given more chains if need be."""
    ply = study.mesh(name).to_ply()
    mesh = hashlib.sha256(ply).hexdigest()
    if get_mesh(connection, mesh) is None:
        connection.execute(meshes.insert(), {"sha256": mesh, "ply": ply})

    design = Design(task, study.settings.display, study.settings.currency, mesh)
    key = {"task": task.name, "object": name, "cohort": cohort}
    alike = [b.id for b in find_batches(connection, **key) if not design.differences(b.design)]
    if alike:
        batch_id = alike[0]
    else:
        values = key | {"design": design.settings(), "mesh": mesh, "created_at": time.time()}
        batch_id = connection.execute(batches.insert().returning(batches.c.id), values).scalar_one()
    if chains.plant(connection, batch_id, task.seeds(rng), task.chain_length, rng):
        change(connection, batches, batch_id, design=design.settings())
    return get_batch(connection, batch_id)


def progress(connection: Connection) -> list[Progress]:
    """How far each batch that anyone has joined has come, oldest first."""
    c, p = chain_table.c, participants.c
    grown = select(
        c.batch_id, func.count(), func.count().filter(c.depth == c.length), func.sum(c.depth)
    ).group_by(c.batch_id)
    joined = select(
        p.batch_id, func.count(), func.count(p.finished_at), func.max(p.seen_at)
    ).group_by(p.batch_id)
    counts = {row[0]: row[1:] for row in connection.execute(grown)}
    return [
        Progress(get_batch(connection, row[0]), *counts[row[0]], *row[1:])
        for row in connection.execute(joined.order_by(p.batch_id)).all()
    ]
