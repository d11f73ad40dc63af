"""Drafting a task's study on Prolific."""

import time
from dataclasses import dataclass

from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.design.study import Study
from viewchain.experiments.people.drafts import note_draft
from viewchain.experiments.people.prolific import draft_of
from viewchain.experiments.people.prolific_api import ProlificApi
from viewchain.experiments.recruitment.gates import Gate, get_gate
from viewchain.experiments.recruitment.offers import Offer, get_offer
from viewchain.experiments.recruitment.places import places_held
from viewchain.experiments.store.opening import Store
from viewchain.models.errors import InputError


@dataclass(frozen=True)
class Draft:
    id: str  # Prolific's
    task: str
    places: int
    gate: Gate


def draft_on_prolific(
    api: ProlificApi,
    study: Study,
    store: Store,
    task: str,
    *,
    url: str,
    approval_rate: int,
    places: int | None = None,
    object_name: str | None = None,
) -> Draft:
    """Make a draft, by default with as many places as the launch estimated."""
    task = study.task_called(task)
    with store.database.read() as connection:
        gate = get_gate(connection, task)
        offer = get_offer(connection, gate.offer_id) if gate.offer_id else Offer.of(study, task)
        joined = places_held(connection, task, Cohort.LIVE, time.time())
    if not places and (object_name or not gate.is_live):
        raise InputError(
            "give --places, since this is for one object or a task that is not launched"
        )
    places = places or max(1, min(gate.places, gate.cap) - joined)
    if gate.is_live and places > gate.cap - joined:
        raise InputError(f"the cap leaves room for {gate.cap - joined} more, not {places}")

    body = draft_of(
        [condition.task for condition in study.tasks[task].conditions],
        offer,
        currency=study.settings.currency,
        url=url,
        places=places,
        approval_rate=approval_rate,
        object_name=object_name and study.object_called(object_name),
    )
    study_id = api.draft(body)["id"]
    note_draft(store, study_id, task)
    return Draft(study_id, task, places, gate)
