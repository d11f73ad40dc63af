"""The studies that were drafted on Prolific from here."""

import time

from sqlalchemy import select

from viewchain.experiments.database.tables import prolific_studies
from viewchain.experiments.store.opening import Store


def note_draft(store: Store, study_id: str, task: str) -> None:
    with store.write_records() as connection:
        draft = {"id": study_id, "task": task, "created_at": time.time()}
        connection.execute(prolific_studies.insert(), draft)


def drafted_ids(store: Store) -> list[str]:
    with store.database.read() as connection:
        return list(connection.scalars(select(prolific_studies.c.id)))
