"""What a server offers, for as long as a task is not live."""

from dataclasses import dataclass

import numpy as np

from viewchain.experiments.database.connection import Database
from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.design.study import Study
from viewchain.experiments.recruitment.gates import live_tasks
from viewchain.experiments.recruitment.offers import Offer, store_offer
from viewchain.experiments.routing.batches import Batch, open_batches
from viewchain.experiments.routing.frozen import require_unchanged


@dataclass(frozen=True)
class Pilot:
    """The study folder's batches and offers, as they were when the server started."""

    batches: list[Batch]
    offer_ids: dict[str, int]  # of every task that the study hosts


def open_pilot(study: Study, database: Database, rng: np.random.Generator) -> Pilot:
    """Get ready to serve. Refuses a study that was edited against a launched design."""
    with database.write() as connection:
        for task in live_tasks(connection):
            require_unchanged(connection, study, task)
        batches = [
            batch
            for task in study.tasks
            for cohort in (Cohort.PILOT, Cohort.SIMULATED)
            for batch in open_batches(connection, study, task, cohort=cohort, rng=rng)
        ]
        offer_ids = {task: store_offer(connection, Offer.of(study, task)) for task in study.tasks}
        return Pilot(batches, offer_ids)
