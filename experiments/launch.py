"""From pilot to live: checking a task, sizing it, and freezing its design."""

import math
import re
import statistics
import time
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal

import numpy as np
from sqlalchemy import Connection, select

from experiments import chains
from experiments.batches import Batch, design_of, find_batches, open_batch
from experiments.database import AnyRow, Database
from experiments.dataset.files import read_text
from experiments.dataset.names import fold
from experiments.offers import Offer, all_offers, get_gate, get_offer, set_gate, store_offer
from experiments.study import DEFAULTS, Study
from experiments.tables import Cohort, Outcome, batches, participants
from experiments.tasks import TASKS, Task
from models.errors import InputError

_SMALLEST_PILOT = 3  # finished participants
_ASSUMED_YIELD = 0.8  # of a participant's trials, the share that is passed on
_HEADROOM = 1.15  # of the cap over the estimate


@dataclass(frozen=True)
class Pilot:
    """What the study folder offers, for the tasks that are not launched."""

    batches: list[Batch]
    offer_ids: dict[str, int]


@dataclass(frozen=True)
class Plan:
    """The size and cost of one task."""

    task: Task
    offer: Offer
    basis: str  # what the estimate rests on
    joined: int  # live participants so far
    people: int  # expected in all
    cap: int
    minutes: float
    most: Decimal  # that it can cost

    @property
    def hourly_pay(self) -> Decimal:
        """Without bonus."""
        return round(self.offer.terms.base_pay * 60 / Decimal(self.minutes), 2)


def open_pilot(study: Study, database: Database, rng: np.random.Generator) -> Pilot:
    """Get ready to serve. Refuses a study that was edited against a launched design."""
    with database.write() as connection:
        pilots = []
        for name in TASKS:
            task = study.settings.task(name)
            _require_unchanged(connection, study, task)
            if not get_gate(connection, name).offer_id:
                pilots += [
                    open_batch(connection, study, task, object_name, cohort, rng)
                    for object_name in task.objects(study.objects)
                    for cohort in (Cohort.PILOT, Cohort.SIMULATED)
                ]
        return Pilot(
            pilots, {name: store_offer(connection, Offer.of(study, name)) for name in TASKS}
        )


def unlaunched_edits(connection: Connection, study: Study) -> list[str]:
    """The live tasks whose text, terms, chains or objects differ from the study folder's."""

    def edited(name: str, offer_id: int) -> bool:
        live, task = (
            find_batches(connection, task=name, cohort=Cohort.LIVE),
            study.settings.task(name),
        )
        return get_offer(connection, offer_id) != Offer.of(study, name) or {
            (batch.object, batch.task.chain_count) for batch in live
        } != {(object_name, task.chain_count) for object_name in task.objects(study.objects)}

    gates = {name: get_gate(connection, name).offer_id for name in TASKS}
    return [name for name, offer_id in gates.items() if offer_id and edited(name, offer_id)]


def launch(
    study: Study,
    database: Database,
    names: list[str],
    dry_run: bool = False,
    rng: np.random.Generator | None = None,
) -> list[Plan]:
    """Make tasks live, all or none. Launching again applies edits that leave the design alone."""
    tasks, rng = [study.settings.task(name) for name in names], rng or np.random.default_rng()
    if problems := dict.fromkeys(each for task in tasks for each in _problems(study, task)):
        hint = "\nTo launch only some of the tasks, give --task." * (len(tasks) > 1)
        raise InputError("not ready to launch:" + "".join(f"\n- {p}" for p in problems) + hint)
    with database.write() as connection:
        plans = []
        for task in tasks:
            _require_unchanged(connection, study, task)
            for object_name in task.objects(study.objects):
                open_batch(connection, study, task, object_name, Cohort.LIVE, rng)
            plans.append(plan := _plan(connection, task, Offer.of(study, task.name)))
            offer_id = store_offer(connection, plan.offer)
            set_gate(connection, task.name, offer_id=offer_id, places=plan.people, cap=plan.cap)
        if dry_run:
            connection.rollback()
    if not dry_run:
        study.launch_marker.touch()
    return plans


def most_it_can_cost(connection: Connection, task: Task, offer: Offer, cap: int) -> Decimal:
    """With every place taken and every bonus earned in full. Those who joined keep their terms."""
    offers = all_offers(connection)
    promised = [offers[each.offer_id] for each in _sessions(connection, task, Cohort.LIVE)]
    total = sum(
        (each.terms.base_pay + task.max_bonus) * (1 + each.fee_percent / 100)
        for each in [*promised, *[offer] * (cap - len(promised))]
    )
    return Decimal(total).quantize(Decimal("0.01"), ROUND_CEILING)


def is_live_object(connection: Connection, name: str) -> bool:
    return any(fold(b.object) == fold(name) for b in find_batches(connection, cohort=Cohort.LIVE))


def _require_unchanged(connection: Connection, study: Study, task: Task) -> None:
    changes = {}
    for batch in find_batches(connection, task=task.name, cohort=Cohort.LIVE):
        if batch.object not in task.objects(study.objects):
            changes[f"the object {batch.object}"] = "is gone; `viewchain export` has its mesh"
            continue
        was, now = batch.design.values(), design_of(study, task, batch.object).values()
        for key in was:
            if key == "mesh" and now[key] != was[key]:
                changes[f"the mesh of {batch.object}"] = (
                    "differs; `viewchain export` has the old one"
                )
            elif now[key] != was[key]:
                changes[key] = f"was {was[key]!s:.400}"
        if task.chain_count < batch.task.chain_count:
            changes[f"{task.name}.{task.growable[0]}"] = (
                f"was {batch.task.chain_count}; it can only grow"
            )
    if changes:
        raise InputError(
            f"{task.name} is live, and these edits would change what its data mean. Undo them, or "
            "start a new study:\n" + "\n".join(f"- {key} {fate}" for key, fate in changes.items())
        )


def _problems(study: Study, task: Task) -> list[str]:
    recruiter, terms = study.settings.recruitment.recruiter, Offer.of(study, task.name).terms
    table, problems = f"study.toml: [recruitment.{task.name}]", []
    placeholder = re.findall(r"\*([^*.]+)", read_text(DEFAULTS / "consent.md"))[0]
    if placeholder in study.consent or not study.consent.strip():
        problems.append("consent.md is empty or still the placeholder; put in your approved text")
    if not task.objects(study.objects):
        problems.append(f"{study.folder} has no objects; add one with `viewchain add-object`")
    if recruiter == "prolific" and not terms.completion_code:
        problems.append(f"{table} needs a completion_code, which Prolific is told to expect")
    if recruiter == "connect" and not (terms.completion_code or terms.completion_url):
        problems.append(f"{table} needs the project's completion_code or completion_url")
    if recruiter == "sona" and "credit_token=" not in (terms.completion_url or ""):
        problems.append(f"{table} needs SONA's client-side credit URL as its completion_url")
    return problems


def _sessions(connection: Connection, task: Task, cohort: Cohort) -> list[AnyRow]:
    """Those who joined a task, under any design with as many trials."""
    alike = [
        batch.id
        for batch in find_batches(connection, task=task.name, cohort=cohort)
        if batch.task.trials_per_participant == task.trials_per_participant
    ]
    return list(
        connection.execute(select(participants).join(batches).where(batches.c.id.in_(alike)))
    )


def _plan(connection: Connection, task: Task, offer: Offer) -> Plan:
    basis = f"a guess, for want of a pilot, that {_ASSUMED_YIELD:.0%} of trials are passed on"
    share, minutes = _ASSUMED_YIELD, offer.terms.minutes
    for cohort in (Cohort.LIVE, Cohort.PILOT, Cohort.SIMULATED):
        # Dropouts count; those still at work, and visits that never began, do not.
        over = [s for s in _sessions(connection, task, cohort) if s.outcome or _left(s)]
        completed = [s for s in over if s.outcome == Outcome.COMPLETED]
        if len(completed) >= _SMALLEST_PILOT and any(s.hits for s in over):
            share = statistics.mean(s.hits for s in over) / task.trials_per_participant
            basis = f"{len(over)} {cohort} participants, with {share:.0%} of trials passed on"
            if cohort is not Cohort.SIMULATED:
                seconds = statistics.median(s.finished_at - s.consented_at for s in completed)
                minutes = max(seconds / 60, 1)
            break

    joined, needed = len(_sessions(connection, task, Cohort.LIVE)), 0
    for batch in find_batches(connection, task=task.name, cohort=Cohort.LIVE):
        responses, longest = chains.remaining(connection, batch.id)
        # The last few responses need people of their own, since nobody meets a chain twice.
        tail = min(longest, 3)
        needed += math.ceil(max(responses / task.trials_per_participant + tail, longest) / share)
    cap = offer.terms.max_participants or joined + math.ceil(needed * _HEADROOM)
    return Plan(
        task,
        offer,
        basis,
        joined,
        joined + needed,
        cap,
        minutes,
        most_it_can_cost(connection, task, offer, cap),
    )


def _left(session: AnyRow) -> bool:
    return bool(session.answered) and session.active_until < time.time()
