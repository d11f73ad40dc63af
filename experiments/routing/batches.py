"""Batches: the chains of one task, object and condition, under one design, for one cohort.

An edit to the design starts a new batch, so that answers to different questions never mix.
"""

import json
import math
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from viewchain.experiments.database.connection import add, change, get_fact, set_fact
from viewchain.experiments.database.tables import Cohort, batches, meshes
from viewchain.experiments.design.conditions import Condition
from viewchain.experiments.design.stored import Design
from viewchain.experiments.design.study import Study
from viewchain.experiments.routing import chains
from viewchain.experiments.tasks import Json, Task
from viewchain.experiments.tasks.responses import STRETCHED, TOO_SOON


@dataclass(frozen=True)
class Batch:
    id: int
    object: str
    cohort: Cohort
    design: Design
    condition: str = ""  # empty if the task has none

    @property
    def task(self) -> Task:
        return self.design.task

    @property
    def provenance(self) -> str:
        return "simulated" if self.cohort is Cohort.SIMULATED else "human"

    def marks(self, response: Json, feedback: Json, seconds_held: float) -> list[str]:
        """What is notable about an answer to a trial that was given out so long ago."""
        marks = self.task.marks(response, feedback, self._held_ms(seconds_held))
        fault = self.fault(response, seconds_held)
        return [*marks, fault] if fault else marks

    def fault(self, response: Json, seconds_held: float) -> str | None:
        """Why the trial cannot have been shown as designed, if so: `TOO_SOON` or `STRETCHED`."""
        if self._held_ms(seconds_held) < self.task.shortest_trial_ms:
            return TOO_SOON
        return STRETCHED if self.task.was_stretched(response) else None

    def _held_ms(self, seconds_held: float) -> float:
        """Bots wait for nothing, so their word is taken."""
        return 1000 * seconds_held if self.provenance == "human" else math.inf


def find_batches(connection: Connection, **columns: Any) -> list[Batch]:
    """The batches with these values, oldest first."""
    rows = connection.execute(select(batches).filter_by(**columns).order_by(batches.c.id)).all()
    return [
        Batch(
            row.id,
            row.object,
            Cohort(row.cohort),
            Design.from_stored(row.task, row.design, mesh=row.mesh),
            row.condition,
        )
        for row in rows
    ]


def get_batch(connection: Connection, batch_id: int) -> Batch:
    return find_batches(connection, id=batch_id)[0]


def get_mesh(connection: Connection, sha256: str) -> bytes | None:
    return connection.scalar(select(meshes.c.ply).where(meshes.c.sha256 == sha256))


def open_batches(
    connection: Connection, study: Study, task: str, *, cohort: Cohort, rng: np.random.Generator
) -> list[Batch]:
    """Return a task's batches under the study's present design, one an object and condition."""
    hosted = study.tasks[task]
    names = [condition.name for condition in hosted.conditions]
    set_fact(connection, _conditions_fact(task, cohort), json.dumps(names))
    return [
        _open_batch(connection, study, condition, object_name, cohort, rng)
        for object_name in study.objects_of(hosted.task)
        for condition in hosted.conditions
    ]


def is_of_present_condition(connection: Connection, batch: Batch) -> bool:
    """Return False if a batch's condition has since been renamed or removed."""
    names = get_fact(connection, _conditions_fact(batch.task.name, batch.cohort))
    return not batch.condition or names is None or batch.condition in json.loads(names)


def _conditions_fact(task: str, cohort: Cohort) -> str:
    return f"conditions of {task}, {cohort}"


def _open_batch(
    connection: Connection,
    study: Study,
    condition: Condition,
    name: str,
    cohort: Cohort,
    rng: np.random.Generator,
) -> Batch:
    """The batch is made, or given more chains, if need be. A live one keeps its design."""
    design = Design.of(study, condition, name)
    task = design.task
    key = {"task": task.name, "object": name, "condition": condition.name, "cohort": cohort}
    usable = [
        batch
        for batch in find_batches(connection, **key)
        if cohort is Cohort.LIVE or not batch.design.differences(design)
    ]
    if usable:
        batch_id, design = usable[0].id, replace(usable[0].design, task=task)
    else:
        if design.mesh and get_mesh(connection, design.mesh) is None:
            ply = study.mesh(name).to_ply()
            connection.execute(meshes.insert(), {"sha256": design.mesh, "ply": ply})
        made = {"design": design.stored(), "mesh": design.mesh, "created_at": time.time()}
        batch_id = add(connection, batches, **key, **made)
    if chains.plant(connection, batch_id, task.seeds(rng), task.chain_length, rng):
        change(connection, batches, batch_id, design=design.stored())
    return get_batch(connection, batch_id)
