"""The studies that were drafted on Prolific from here."""

import re
import time
from collections.abc import Sequence

from sqlalchemy import select

from viewchain.experiments.database.tables import prolific_studies
from viewchain.experiments.store.opening import Store
from viewchain.models.errors import InputError


def note_draft(store: Store, study_id: str, task: str) -> None:
    with store.write_records() as connection:
        draft = {"id": study_id, "task": task, "created_at": time.time()}
        connection.execute(prolific_studies.insert(), draft)


def study_ids(store: Store, given: Sequence[str] = ()) -> list[str]:
    """Return these ids of Prolific's studies, checked; or else those of all drafted here."""
    with store.database.read() as connection:
        ids = given or connection.scalars(select(prolific_studies.c.id)).all()
    if not ids:
        raise InputError("no Prolific study was drafted here; name yours with --study ID")
    for each in ids:
        if not re.fullmatch(r"[0-9a-f]{24}", each):
            raise InputError(f"{each!r} is not a Prolific study's id, which has 24 characters")
    return list(dict.fromkeys(ids))
