"""From pilot to live: checking a task, and freezing its design."""

import re
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, exists, select

from viewchain.experiments.database.connection import Database
from viewchain.experiments.database.tables import (
    Cohort,
    batches,
    gates,
    participants,
    people,
    tokens,
    trials,
)
from viewchain.experiments.design.stored import Design
from viewchain.experiments.design.study import DEFAULTS, Study
from viewchain.experiments.files.names import fold
from viewchain.experiments.recruitment import places
from viewchain.experiments.recruitment.gates import any_live, get_gate, set_gate
from viewchain.experiments.recruitment.offers import Offer, get_offer, store_offer, underpayment
from viewchain.experiments.recruitment.sizing import Plan, plan_task
from viewchain.experiments.routing import exclusion
from viewchain.experiments.routing.batches import Batch, find_batches, open_batch
from viewchain.experiments.store.opening import LAUNCHED, Store
from viewchain.experiments.tasks import TASKS, Task
from viewchain.models.errors import InputError


@dataclass(frozen=True)
class Pilot:
    """What the study folder offers, for as long as a task is not live."""

    batches: list[Batch]
    offer_ids: dict[str, int]


def open_pilot(study: Study, database: Database, rng: np.random.Generator) -> Pilot:
    """Get ready to serve. Refuses a study that was edited against a launched design."""
    with database.write() as connection:
        pilots = []
        for name in TASKS:
            task = study.settings.task(name)
            _require_unchanged(connection, study, task)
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
        task = study.settings.task(name)
        live = find_batches(connection, task=name, cohort=Cohort.LIVE)
        launched = {(batch.object, batch.task.chain_count) for batch in live}
        wanted = {(object_name, task.chain_count) for object_name in task.objects(study.objects)}
        return launched != wanted or get_offer(connection, offer_id) != Offer.of(study, name)

    offer_ids = {name: get_gate(connection, name).offer_id for name in TASKS}
    return [name for name, offer_id in offer_ids.items() if offer_id and edited(name, offer_id)]


def launch(
    study: Study,
    store: Store,
    names: list[str],
    *,
    dry_run: bool = False,
    rng: np.random.Generator | None = None,
) -> list[Plan]:
    """Make tasks live, all or none. Launching again applies edits that leave the design alone."""
    tasks, rng = [study.settings.task(name) for name in names], rng or np.random.default_rng()
    with store.database.write() as connection:
        plans, problems = [], []
        for task in tasks:
            _require_unchanged(connection, study, task)
            for object_name in task.objects(study.objects):
                open_batch(connection, study, task, object_name, Cohort.LIVE, rng)
            plan = plan_task(connection, task, Offer.of(study, task.name))
            offer_id = store_offer(connection, plan.offer)
            set_gate(connection, task.name, offer_id=offer_id, places=plan.people, cap=plan.cap)
            plans.append(plan)
            problems += _problems(study, plan)
        if problems:
            listed = "".join(f"\n- {problem}" for problem in dict.fromkeys(problems))
            raise InputError(f"not ready to launch:{listed}")
        if dry_run:
            connection.rollback()
    if not dry_run:
        (store.folder / LAUNCHED).touch()
    return plans


def undo_launch(store: Store, names: list[str]) -> None:
    """Make live tasks pilots again, all or none, provided that they have collected nothing.

    Anyone who has only consented is forgotten, and can come again.
    """
    with store.database.write() as connection:
        for name in names:
            if not get_gate(connection, name).is_live:
                raise InputError(f"{name} is not live, so there is no launch to undo")
            live = (batches.c.task == name) & (batches.c.cohort == Cohort.LIVE)
            joined = participants.c.batch_id.in_(select(batches.c.id).where(live))
            if connection.scalar(select(exists().where(joined, places.HAS_EARNED))) or (
                places.lost_endings(connection, name, Cohort.LIVE)
            ):
                raise InputError(
                    f"people have worked on {name} since its launch, so that cannot be undone; "
                    f"`viewchain door DIR closed --task {name}` keeps more from coming"
                )
            _forget(connection, list(connection.scalars(select(participants.c.id).where(joined))))
            # They are kept, since a running server knows each batch by an id that must not recur.
            connection.execute(batches.update().where(live).values(cohort=Cohort.PILOT))
            set_gate(connection, name, offer_id=None, places=None, cap=None, open_beside_live=False)
        if not any_live(connection):
            connection.execute(gates.update().values(open_beside_live=False))
            (store.folder / LAUNCHED).unlink(missing_ok=True)


def _forget(connection: Connection, session_ids: list[int]) -> None:
    """Delete sessions that have passed nothing on, and people who then have none."""
    theirs = trials.c.participant_id.in_(session_ids)
    exclusion.interrupt_trials(connection, theirs, "cut", np.random.default_rng())
    connection.execute(trials.delete().where(theirs))
    connection.execute(tokens.delete().where(tokens.c.participant_id.in_(session_ids)))
    connection.execute(participants.delete().where(participants.c.id.in_(session_ids)))
    connection.execute(people.delete().where(people.c.id.not_in(select(participants.c.person_id))))


def is_live_object(connection: Connection, name: str) -> bool:
    return any(fold(b.object) == fold(name) for b in find_batches(connection, cohort=Cohort.LIVE))


def _require_unchanged(connection: Connection, study: Study, task: Task) -> None:
    changes = {}
    for batch in find_batches(connection, task=task.name, cohort=Cohort.LIVE):
        if batch.object not in task.objects(study.objects):
            changes[f"the object {batch.object}"] = "is gone; `viewchain export` has its mesh"
            continue
        # A release may reword a default text. The batch keeps its own, and that is no edit.
        present = Design.of(study, task, batch.object).with_only_text(set(study.own_text))
        for key, was in batch.design.differences(present).items():
            if key == "mesh":
                changes[f"the mesh of {batch.object}"] = (
                    "differs; `viewchain export` has the old one"
                )
            else:
                changes[key] = f"was {was!s:.400}"
        if task.chain_count < batch.task.chain_count:
            changes[f"{task.name}.{task.growable[0]}"] = (
                f"was {batch.task.chain_count}; it can only grow"
            )
    if changes:
        raise InputError(
            f"{task.name} is live, and these edits would change what its data mean. Undo them; "
            "or, if nothing is collected yet, `viewchain launch --undo`; or start a new "
            "study:\n" + "\n".join(f"- {key} {fate}" for key, fate in changes.items())
        )


def _problems(study: Study, plan: Plan) -> list[str]:
    task, recruiter, terms = plan.task, plan.offer.recruiter, plan.offer.terms
    table, problems = f"study.toml: [recruitment.{task.name}]", []
    placeholder = re.findall(r"\*([^*.]+)", (DEFAULTS / "consent.md").read_text("utf-8"))[0]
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
    minutes = max(terms.minutes, plan.minutes)  # as advertised, or as it really takes
    if short := underpayment(plan.offer, study.settings.currency, minutes=minutes):
        problems.append(f"{table} {short}")
    return problems
