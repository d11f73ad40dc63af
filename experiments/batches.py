"""Batches: the chains of one task, on one object, under one design, for one cohort.

An edit to the design starts a new batch, so that answers to different questions never mix.
"""

import hashlib
import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from experiments import chains
from experiments.database import change
from experiments.stimuli.display import Display
from experiments.study import Study
from experiments.tables import Cohort, batches, meshes
from experiments.tasks import TASKS, Json, Task


@dataclass(frozen=True)
class Design:
    """Everything that decides what a batch's data mean."""

    task: Task
    display: Display
    currency: str
    text: dict[str, str]  # the task's own part of text.toml
    mesh: str | None  # SHA-256

    def settings(self) -> Json:
        """As it is stored, and exported."""
        return {
            "task": self.task.model_dump(mode="json"),
            "display": self.display.model_dump(mode="json"),
            "currency": self.currency,
            "text": self.text,
        }

    def values(self) -> Json:
        """By their keys in the study's files: all on which two designs must agree to be one."""
        task = self.task
        return {
            **{f"{task.name}.{key}": value for key, value in task if key not in task.growable},
            **{f"display.{key}": value for key, value in self.display if self.mesh},
            **{f"{key} in text.toml": value for key, value in self.text.items()},
            "currency": self.currency,
            "mesh": self.mesh,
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

    def marks(self, response: Json, feedback: Json, seconds_held: float) -> list[str]:
        """What is notable about an answer. Bots wait for nothing, so their word is taken."""
        held_ms = 1000 * seconds_held if self.provenance == "human" else math.inf
        return self.task.marks(response, feedback, held_ms)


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
                row.design["text"],
                row.mesh,
            ),
        )
        for row in rows
    ]


def get_batch(connection: Connection, batch_id: int) -> Batch:
    return find_batches(connection, id=batch_id)[0]


def get_mesh(connection: Connection, sha256: str) -> bytes | None:
    return connection.scalar(select(meshes.c.ply).where(meshes.c.sha256 == sha256))


def design_of(study: Study, task: Task, name: str) -> Design:
    """The study's present design of a task on one object."""
    text = {key: value for key, value in study.text.items() if key.startswith(f"{task.name}_")}
    mesh = hashlib.sha256(study.mesh(name).to_ply()).hexdigest() if task.shows_object else None
    return Design(task, study.settings.display, study.settings.currency, text, mesh)


def open_batch(
    connection: Connection,
    study: Study,
    task: Task,
    name: str,
    cohort: Cohort,
    rng: np.random.Generator,
) -> Batch:
    """The batch of the study's present design, made or given more chains if need be."""
    design = design_of(study, task, name)
    if design.mesh and get_mesh(connection, design.mesh) is None:
        connection.execute(
            meshes.insert(), {"sha256": design.mesh, "ply": study.mesh(name).to_ply()}
        )
    key = {"task": task.name, "object": name, "cohort": cohort}
    alike = [b.id for b in find_batches(connection, **key) if b.design.values() == design.values()]
    if alike:
        batch_id = alike[0]
    else:
        values = key | {"design": design.settings(), "mesh": design.mesh, "created_at": time.time()}
        batch_id = connection.execute(batches.insert().returning(batches.c.id), values).scalar_one()
    if chains.plant(connection, batch_id, task.seeds(rng), task.chain_length, rng):
        change(connection, batches, batch_id, design=design.settings())
    return get_batch(connection, batch_id)
