"""Gates: whether each task is a pilot or live, and whether it takes newcomers."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, func, select

from viewchain.experiments.database.tables import gates


class Door(StrEnum):
    """Whether a task takes new participants. Those at work can always finish."""

    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


@dataclass(frozen=True)
class Gate:
    """The state of one task. Without a row, it is an open pilot."""

    door: Door = Door.OPEN
    offer_id: int | None = None  # what was launched
    places: int = 0  # the participants that it is expected to need
    cap: int = 0

    @property
    def is_live(self) -> bool:
        return self.offer_id is not None


def any_live(connection: Connection) -> bool:
    """Return whether any task is launched."""
    return bool(connection.scalar(select(func.count(gates.c.offer_id))))


def get_gate(connection: Connection, task: str) -> Gate:
    """Return a task's gate.

    Once any task is live, the study's address is public. So the pilots are then closed, unless
    the researcher has opened them since.
    """
    rows = {row.task: row for row in connection.execute(select(gates))}
    row = rows.get(task)
    if row and row.offer_id:
        return Gate(Door(row.door), row.offer_id, row.places, row.cap)
    if any(each.offer_id for each in rows.values()) and not (row and row.open_beside_live):
        return Gate(Door.CLOSED)
    return Gate(Door(row.door)) if row else Gate()


def live_tasks(connection: Connection) -> list[str]:
    launched = select(gates.c.task).where(gates.c.offer_id.is_not(None))
    return list(connection.scalars(launched.order_by(gates.c.task)))


def tasks_in_use(connection: Connection, tasks: Iterable[str]) -> list[str]:
    """Return these tasks, except the pilots that are closed beside a live task."""
    by_task = {task: get_gate(connection, task) for task in tasks}
    if not any_live(connection):
        return list(by_task)
    return [task for task, gate in by_task.items() if gate.is_live or gate.door != Door.CLOSED]


def set_door(connection: Connection, task: str, door: Door) -> None:
    """Open, pause or close one task."""
    opens_pilot = any_live(connection) and not get_gate(connection, task).is_live
    set_gate(connection, task, door=door, open_beside_live=opens_pilot)


def set_gate(connection: Connection, task: str, **values: object) -> None:
    """Set columns of a task's row, which is made if need be."""
    if not connection.execute(gates.update().filter_by(task=task), values).rowcount:
        connection.execute(gates.insert(), {"task": task, **values})
