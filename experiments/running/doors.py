"""Opening, pausing and closing a study's tasks."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, select

from viewchain.experiments.database.tables import batches
from viewchain.experiments.design.settings import DEFAULT_TASKS
from viewchain.experiments.design.study import load_study
from viewchain.experiments.files.names import choose
from viewchain.experiments.recruitment.gates import Door, live_tasks, set_door, tasks_in_use
from viewchain.experiments.store.opening import Store
from viewchain.models.errors import InputError


def set_doors(store: Store, door: Door, *, tasks: Sequence[str] = ()) -> list[str]:
    """Open, pause or close tasks to newcomers, and return their names.

    By default those are all, except pilots that a launch has closed.
    """
    with store.database.write() as connection:
        known = known_tasks(connection, store.folder)
        named = [choose(task, known, "task in this study") for task in tasks]
        chosen = list(dict.fromkeys(named)) or tasks_in_use(connection, known)
        for task in chosen:
            set_door(connection, task, door)
    return chosen


def known_tasks(connection: Connection, folder: Path) -> list[str]:
    """Return the tasks that people may be able to reach, even while study.toml is broken."""
    try:
        listed = list(load_study(folder).tasks)
    except InputError:
        served = connection.scalars(select(batches.c.task).order_by(batches.c.id)).all()
        listed = list(served or DEFAULT_TASKS)
    return list(dict.fromkeys([*listed, *live_tasks(connection)]))
