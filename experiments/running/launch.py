"""From pilot to live: checking a task, and freezing its design."""

import re
from decimal import Decimal

import numpy as np
from sqlalchemy import Connection, exists, select

from viewchain.experiments.database.tables import (
    Cohort,
    batches,
    gates,
    participants,
    people,
    tokens,
    trials,
)
from viewchain.experiments.design.settings import DEFAULTS
from viewchain.experiments.design.study import Study
from viewchain.experiments.recruitment import places
from viewchain.experiments.recruitment.gates import any_live, get_gate, live_tasks, set_gate
from viewchain.experiments.recruitment.offers import Offer, get_offer, store_offer, underpayment
from viewchain.experiments.recruitment.sizing import Plan, plan_task
from viewchain.experiments.routing import exclusion
from viewchain.experiments.routing.batches import find_batches, open_batches
from viewchain.experiments.routing.frozen import require_unchanged
from viewchain.experiments.store.opening import LAUNCHED, Store
from viewchain.models.errors import InputError

_LOW_HOURLY_PAY = {"USD": Decimal(8), "EUR": Decimal(7), "GBP": Decimal(6)}


def unlaunched_edits(store: Store, study: Study) -> list[str]:
    """Return the live tasks whose text, terms, chains or objects differ from the study folder's."""
    with store.database.read() as connection:
        return [task for task in live_tasks(connection) if _is_edited(connection, study, task)]


def _is_edited(connection: Connection, study: Study, task: str) -> bool:
    if task not in study.tasks:
        return True
    live = find_batches(connection, task=task, cohort=Cohort.LIVE)
    launched = {(batch.object, batch.condition, batch.task.chain_count) for batch in live}
    wanted = {
        (object_name, condition.name, condition.task.chain_count)
        for condition in study.tasks[task].conditions
        for object_name in study.objects_of(condition.task)
    }
    offer = get_offer(connection, get_gate(connection, task).offer_id or 0)
    # A default text that came with a later release is no edit.
    defaults = {key: text for key, text in study.text.items() if key not in study.own_text}
    offer = offer.model_copy(update={"text": defaults | offer.text})
    return launched != wanted or offer != Offer.of(study, task)


def launch(
    study: Study,
    store: Store,
    names: list[str],
    *,
    dry_run: bool = False,
    rng: np.random.Generator | None = None,
) -> list[Plan]:
    """Make tasks live, all or none. Launching again applies edits that leave the design alone."""
    tasks = list(dict.fromkeys(map(study.task_called, names)))
    rng = rng or np.random.default_rng()
    with store.database.write() as connection:
        plans, problems = [], []
        for task in tasks:
            require_unchanged(connection, study, task)
            open_batches(connection, study, task, cohort=Cohort.LIVE, rng=rng)
            plan = plan_task(connection, study.tasks[task], Offer.of(study, task))
            offer_id = store_offer(connection, plan.offer)
            set_gate(connection, task, offer_id=offer_id, places=plan.people, cap=plan.cap)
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
        for name in dict.fromkeys(name.strip().lower() for name in names):
            if not get_gate(connection, name).is_live:
                raise InputError(f"{name} is not live, so there is no launch to undo")
            live = (batches.c.task == name) & (batches.c.cohort == Cohort.LIVE)
            joined = participants.c.batch_id.in_(select(batches.c.id).where(live))
            if connection.scalar(select(exists().where(joined, places.HAS_EARNED))) or (
                places.lost_endings(connection, name, Cohort.LIVE)
            ):
                raise InputError(
                    f"people have worked on {name} since its launch, so that cannot be undone; "
                    f"`viewchain door {store.folder} closed --task {name}` keeps more from coming"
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


def launch_warnings(plan: Plan, currency: str) -> list[str]:
    """Return what a researcher should know before launching, though it does not forbid that."""
    offer = plan.offer
    warnings = [each for need in plan.needs for each in need.condition.task.launch_warnings()]
    if len(plan.needs) == 1 and (name := plan.needs[0].condition.name):
        warnings.append(
            f"Everyone will be in the one condition, {name}. To compare it with the task as it "
            f"is, add an empty table such as [{plan.task}.conditions.standard]."
        )
    if plan.cap < plan.people:
        warnings.append("The cap is below the estimate, so the task will probably not finish.")
    if offer.recruiter == "sona" and (offer.terms.base_pay or plan.max_bonus):
        warnings.append(
            "This promises money on SONA. For credit alone, set base_pay and max_bonus to 0."
        )
    if 0 < plan.hourly_pay < _LOW_HOURLY_PAY.get(currency, 0):
        warnings.append("That is less an hour than recruiters allow; consider raising base_pay.")
    return list(dict.fromkeys(warnings))


def _problems(study: Study, plan: Plan) -> list[str]:
    task, recruiter, terms = study.task(plan.task), plan.offer.recruiter, plan.offer.terms
    table, problems = f"study.toml: [recruitment.{task.name}]", []
    placeholder = re.findall(r"\*([^*.]+)", (DEFAULTS / "consent.md").read_text("utf-8"))[0]
    if placeholder in study.consent or not study.consent.strip():
        problems.append("consent.md is empty or still the placeholder; put in your approved text")
    if not study.objects_of(task):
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
