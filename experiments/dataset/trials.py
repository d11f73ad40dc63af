"""Every answered memory trial, passed on or not, from trials.csv."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewchain.experiments.dataset.columns import (
    check_chain_limit,
    combined,
    id_numbers,
    responses_by_person,
)
from viewchain.experiments.dataset.conditions import Label, by_condition, condition_numbers
from viewchain.experiments.dataset.flags import Flag, answer_flags
from viewchain.experiments.dataset.pasted import (
    OCCASIONS,
    refuse_pasted_rows,
    refuse_pasted_stretch,
)
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.files.cells import Table
from viewchain.experiments.files.names import is_misspelling
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError

_PREFIXES = ("stimulus_", "response_")
_OPTIONAL = (
    *("participant", "chain", "task", "kind", "status", "excluded", "cut", "flags"),
    *("provenance", "condition", *OCCASIONS),
)
# Each keyword of the codebook, and whether such a trial counts.
_KINDS = {"chain": True, "filler": True, "practice": False}
_STATUSES = {
    "accepted": True,
    "rejected": True,
    "expired": False,
    "interrupted": False,
    "invalid": False,
    "late": False,
    "live": False,
}

_log = logging.getLogger("viewchain")


@dataclass(frozen=True)
class Trials:
    """One object's answered memory trials. A participant or chain of −1 is unknown."""

    stimuli: Floats  # views, one a row
    responses: Floats
    participants: Ints
    chains: Ints
    provenance: frozenset[str]
    # Which trials were judged against a margin to enter a chain, and which of those failed.
    judged: np.ndarray | None = None
    rejected: np.ndarray | None = None
    by_person: dict[str, int] = field(default_factory=dict)  # how many trials each answered


def read_trials(path: Path, reader: ViewReader) -> tuple[dict[Label, Trials], list[Flag] | None]:
    """Read the memory trials, without practice, unfinished or invalid ones, or excluded people.

    Returns
    -------
    trials : dict
        By object and condition.
    flags : list of Flag, or None
        On those trials, and on the answers that other tasks passed on. None without that column.
    """
    table = reader.table(path, ["object"], _OPTIONAL, _PREFIXES)
    is_step = np.ones(len(table.lines), bool)
    for prefix in _PREFIXES:  # A stimulus is erased if the person who gave it withdraws.
        is_step &= ~reader.is_empty(table, prefix)
    steps = table.only(is_step)
    steps = steps.only(_of_memory(steps))
    counted = _counted(steps, "kind", _KINDS) & _counted(steps, "status", _STATUSES)
    steps = steps.only(counted & ~steps.switches("excluded"))
    trials = _by_condition(steps, reader)
    if "flags" not in table.cells:
        return trials, None
    others = _passed_on_by_other_tasks(table.only(~is_step))
    flags = answer_flags(steps, np.full(len(steps.lines), "memory", object))
    return trials, flags + answer_flags(others, others.keywords("task"))


def _by_condition(table: Table, reader: ViewReader) -> dict[Label, Trials]:
    stimuli, responses = (reader.views(table, prefix) for prefix in _PREFIXES)
    questions = combined(table.labels("object")[1], condition_numbers(table), *stimuli.T)
    refuse_pasted_rows(table, questions, equal_by_chance=False)
    refuse_pasted_stretch(table)
    people = id_numbers(table)
    chains = id_numbers(table, "chain")
    status = table.keywords("status")
    judged = (status != "") & (table.keywords("kind") != "filler")
    rejected = judged & (status == "rejected")
    trials = {}
    for (name, condition), rows in by_condition(table):
        check_chain_limit(table, chains[rows], f"chains of {name}")
        trials[name, condition] = Trials(
            stimuli=stimuli[rows],
            responses=responses[rows],
            participants=people[rows],
            chains=chains[rows],
            provenance=table.stated("provenance", rows),
            judged=judged[rows],
            rejected=rejected[rows],
            by_person=responses_by_person(table, rows),
        )
    return trials


def _passed_on_by_other_tasks(table: Table) -> Table:
    """Keep the rows whose answers are also in naming.csv and its like."""
    tasks = table.keywords("task")
    of_others = (tasks != "") & (tasks != "memory")
    accepted = (table.keywords("kind") == "chain") & (table.keywords("status") == "accepted")
    table = table.only(of_others & accepted)
    return table.only(~table.switches("excluded") & ~table.switches("cut"))


def _of_memory(table: Table) -> np.ndarray:
    """Find the memory task's rows. A table of one task is taken to be of memory, by any name."""
    tasks = table.keywords("task")
    names = sorted(set(tasks))
    if len(names) <= 1:
        return np.ones(len(tasks), bool)
    if "memory" not in names:
        raise InputError(
            f"{table.path} has trials of several tasks ({', '.join(names)[:200]}); call the one to "
            "be fitted memory, or remove the task column to pool them"
        )
    names.remove("memory")
    for name in names:
        rows = np.flatnonzero(tasks == name)
        if not name or name.startswith("mem") or is_misspelling(name, "memory"):
            table.fail(
                rows[0],
                f"task is {table.cells['task'][rows[0]]!r}, where other rows have memory; write "
                "memory if the trial is to be fitted, or else a name that is unlike it",
            )
        _log.warning(
            "%s: left out %d trial(s) of the task %r, since only memory is fitted.",
            table.where(rows[0]),
            len(rows),
            name,
        )
    return tasks == "memory"


def _counted(table: Table, column: str, meanings: dict[str, bool]) -> np.ndarray:
    """Find the rows whose keyword counts. An unknown one could mean either, so it is refused."""
    keywords = table.keywords(column)
    for row, keyword in enumerate(keywords):
        if keyword and keyword not in meanings:
            table.fail(
                row,
                f"{column} is {table.cells[column][row]!r}; give one of {', '.join(meanings)}, or "
                "remove the column so that every row counts",
            )
    return np.array([meanings.get(keyword, True) for keyword in keywords], bool)
