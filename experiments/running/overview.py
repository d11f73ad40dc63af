"""The state of a study at one moment, for `status` and the dashboard."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import Connection

from viewchain.experiments import money
from viewchain.experiments.database.fingerprints import digest
from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.people.roster import Session, roster
from viewchain.experiments.recruitment.gates import Gate, get_gate, tasks_in_use
from viewchain.experiments.recruitment.offers import get_offer
from viewchain.experiments.recruitment.places import places_held
from viewchain.experiments.recruitment.sizing import most_it_can_cost
from viewchain.experiments.routing.progress import Progress, progress
from viewchain.experiments.running.doors import known_tasks
from viewchain.experiments.store.opening import Store


@dataclass(frozen=True)
class TaskOverview:
    gate: Gate
    in_use: bool  # False for a pilot that is closed beside a live task
    batches: list[Progress]  # those that newcomers join come first
    states: Counter[str]  # of the people in the live task, or else in its pilot
    cost: dict[Cohort, Decimal]
    places: int | None  # held, once it is live
    most: Decimal | None  # that it can cost, once it is live


@dataclass(frozen=True)
class Overview:
    tasks: dict[str, TaskOverview]
    batches: list[Progress]  # oldest first
    cost: dict[int, Decimal]  # by the batch's id
    cohorts: list[Cohort]  # that anyone has joined, the live one first
    left_out: str  # changes whenever someone is excluded, included again or erased


def overview(store: Store) -> Overview:
    """Return how far each task has come, and what it has cost."""
    with store.database.read() as connection:
        batches = progress(connection)
        sessions = roster(connection)
        tasks = {
            task: _task_overview(connection, task, batches, sessions)
            for task in known_tasks(connection, store.folder)
        }
    cost = {
        each.batch.id: _cost(s for s in sessions if s.batch.id == each.batch.id) for each in batches
    }
    cohorts = [c for c in reversed(Cohort) if any(s.batch.cohort is c for s in sessions)]
    left_out = [s.row.id for s in sessions if s.row.excluded_reason or s.row.withdrawn_at]
    return Overview(tasks, batches, cost, cohorts, digest(str(left_out))[:8])


def _task_overview(
    connection: Connection, task: str, all_batches: list[Progress], all_sessions: list[Session]
) -> TaskOverview:
    gate = get_gate(connection, task)
    cohort = Cohort.LIVE if gate.is_live else Cohort.PILOT
    batches = [each for each in all_batches if each.batch.task.name == task]
    batches.sort(key=lambda each: (each.batch.cohort != cohort, each.batch.object))
    sessions = [session for session in all_sessions if session.batch.task.name == task]
    states = Counter(
        "withdrew" if s.row.withdrawn_at else s.state for s in sessions if s.batch.cohort is cohort
    )
    cost = {each: _cost(s for s in sessions if s.batch.cohort is each) for each in Cohort}

    in_use = bool(tasks_in_use(connection, [task]))
    places = most = None
    if gate.offer_id:
        places = places_held(connection, task, cohort, time.time())
        most = most_it_can_cost(connection, task, get_offer(connection, gate.offer_id), gate.cap)
    return TaskOverview(gate, in_use, batches, states, cost, places, most)


def _cost(sessions: Iterable[Session]) -> Decimal:
    return money.nearest_cent(sum((session.cost for session in sessions), Decimal(0)))
