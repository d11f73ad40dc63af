"""The flags that a study put on people and on single answers, such as "fast"."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewchain.experiments.dataset.columns import person_key
from viewchain.experiments.files.cells import Table, is_missing
from viewchain.experiments.files.headings import MissingColumnError
from viewchain.experiments.files.names import label_key
from viewchain.experiments.files.tables import read_table


@dataclass(frozen=True)
class Flag:
    """One flag on one person, or on some of their answers, in one task."""

    name: str
    participant: str  # as the table spells it
    task: str  # in lower case; empty if the table does not say
    object: str  # empty if the table does not say, or the task shows none
    answers: int  # those that carry it; 0 for a flag on the person

    def is_of(self, task: str, object_name: str) -> bool:
        same_object = not self.object or label_key(self.object) == label_key(object_name)
        return same_object and self.task in ("", task)


def read_participant_flags(path: Path) -> list[Flag] | None:
    """Read participants.csv, or return None if it is some other program's and has no flags."""
    try:
        table = read_table(path, ("participant", "flags"), ("task", "object"))
    except MissingColumnError:
        return None
    return [Flag(*key, answers=0) for key in _count(table, table.keywords("task"))]


def answer_flags(trials: Table, tasks: np.ndarray) -> list[Flag]:
    """Gather the flags on these rows of trials.csv, each of which is of one of the ``tasks``."""
    return [Flag(*key, answers=count) for key, count in _count(trials, tasks).items()]


def _count(table: Table, tasks: np.ndarray) -> Counter[tuple[str, str, str, str]]:
    """Count the rows by flag, participant, task and object."""
    counts: Counter[tuple[str, str, str, str]] = Counter()
    people = table.optional("participant")
    objects = table.optional("object")
    for row, cell in enumerate(table.optional("flags")):
        if is_missing(cell):
            continue
        participant = people[row] if person_key(people[row]) else ""
        object_name = "" if is_missing(objects[row]) else objects[row]
        names = dict.fromkeys(name.strip() for name in cell.split(";"))
        counts.update((name, participant, tasks[row], object_name) for name in names if name)
    return counts
