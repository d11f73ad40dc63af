"""Keeping conditions apart: within one table, and in matching the tables to one another."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.dataset.columns import by_object
from viewchain.experiments.files.cells import Table, is_missing
from viewchain.experiments.files.names import label_key
from viewchain.models.arrays import Ints
from viewchain.models.errors import InputError

MEMORY_TABLES = ("memory.csv", "trials.csv")

Label = tuple[str, str]  # an object, and its condition or ""

_log = logging.getLogger("viewchain")


@dataclass(frozen=True)
class Group:
    """What one key of a data set stands for: an object, in one condition.

    Attributes
    ----------
    object : str
    condition : str
        Empty if the data name none.
    memory_condition : str
        That of its memory data. It differs if the naming task has conditions of its own.
    matching : bool
        Whether its memory data are those of a matching control.
    source : str
        The label of its data set, if two were joined.
    """

    object: str
    condition: str = ""
    memory_condition: str = ""
    matching: bool = False
    source: str = ""

    def key(self, *, alone: bool) -> str:
        """Return its key in results. It is ``alone`` if its object has no other condition."""
        return self.object if alone else f"{self.object}/{self.condition}"

    def numbers(self) -> dict[str, Any]:
        """Describe it as results files do."""
        return {
            "object": self.object,
            "condition": self.condition or None,
            "matching": self.matching,
        }


def condition_key(cell: str) -> str:
    """Return what the spellings of one condition share, or "" if the cell names none."""
    return "" if is_missing(cell) else label_key(cell) or cell


def condition_numbers(table: Table) -> Ints:
    """Number each row's condition. A row that has none gets 0."""
    cells = table.optional("condition")
    keys = {cell: condition_key(cell) for cell in set(cells)}
    numbers = {key: number for number, key in enumerate(sorted({"", *keys.values()}))}
    return np.array([numbers[keys[cell]] for cell in cells], int)


def by_condition(table: Table) -> Iterator[tuple[Label, Ints]]:
    """Yield each object in each of its conditions, with the numbers of its rows."""
    cells = table.optional("condition")
    numbers = condition_numbers(table)
    for name, rows in by_object(table):
        blank = numbers[rows] == 0
        if blank.any() and not blank.all():
            named = rows[~blank][0]
            table.fail(
                rows[blank][0],
                f"condition is empty, but {name} has the condition {cells[named]!r} on line "
                f"{table.lines[named]}; give each of its rows a condition, or remove the column to "
                "pool them",
            )
        for number in np.unique(numbers[rows]):
            own = rows[numbers[rows] == number]
            yield (name, cells[own[0]] if number else ""), own


@dataclass(frozen=True)
class Arrangement:
    """How the tables of one object go together.

    Attributes
    ----------
    groups : list of (str, dict)
        For each condition, its name, and by file the condition whose rows serve it.
    unused : dict
        By file, why its rows serve none.
    """

    groups: list[tuple[str, dict[str, str]]]
    unused: dict[str, str]


def arrange(folder: Path, name: str, found: Mapping[str, Sequence[str]]) -> Arrangement:
    """Match the conditions that each file has for one object.

    Parameters
    ----------
    folder : Path
        For messages.
    name : str
        The object.
    found : dict
        By file, its conditions, spelt alike in all files. A file that names none has ``[""]``.
    """
    unused = _unusable_memory(folder, name, found)
    found = {file: conditions for file, conditions in found.items() if file not in unused}
    factors = _factors(folder, name, found)
    named = {condition for factor in factors for condition in factor}

    serves_all = {}
    for file, conditions in found.items():
        # Memory data that name one of the conditions are that condition's alone.
        is_its_own = file in MEMORY_TABLES and conditions[0] in named
        if len(conditions) == 1 and not is_its_own:
            serves_all[file] = conditions[0]
            if conditions[0] in named:
                _log.warning(
                    "%s: %s has %s only in the condition %r, and those rows serve all conditions.",
                    *(folder, file, name, conditions[0]),
                )

    groups = []
    for levels in product(*map(sorted, factors)):
        own = {file: level for file in found for level in levels if level in found[file]}
        groups.append(("+".join(levels), own | serves_all))
    return Arrangement(groups, unused)


def _unusable_memory(folder: Path, name: str, found: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Find a table of memory that cannot be divided as the other is. Both hold the same trials."""
    if not all(file in found for file in MEMORY_TABLES):
        return {}
    fewer, more = sorted(MEMORY_TABLES, key=lambda file: len(set(found[file]) - {""}))
    if set(found[fewer]) <= set(found[more]):
        return {}
    if list(found[fewer]) != [""]:
        raise _mismatch(folder, name, found, fewer, more)
    if len(found[more]) == 1:
        return {}
    reason = f"{fewer} does not say which of the conditions of {name} in {more} each row is from"
    _log.warning("%s: %s, so it is not used. Give it a condition column.", folder, reason)
    return {fewer: reason}


def _factors(folder: Path, name: str, found: Mapping[str, Sequence[str]]) -> list[Sequence[str]]:
    """Return the sets of conditions that are unrelated, as those of two tasks can be."""
    divided = [file for file in found if len(found[file]) > 1]
    leaders: list[str] = []
    for file in sorted(divided, key=lambda each: -len(found[each])):
        related = [leader for leader in leaders if set(found[leader]) & set(found[file])]
        if not related:
            leaders.append(file)
        elif not set(found[file]) <= set(found[related[0]]):
            raise _mismatch(folder, name, found, related[0], file)
    leaders.sort(key=divided.index)
    if len(leaders) > 1:
        _log.warning(
            "%s: %s have different conditions for %s, so every combination is analysed. If they "
            "are the same conditions, give them the same names.",
            *(folder, " and ".join(leaders), name),
        )
    return [found[leader] for leader in leaders]


def _mismatch(
    folder: Path, name: str, found: Mapping[str, Sequence[str]], first: str, second: str
) -> InputError:
    return InputError(
        f"{folder}: the conditions of {name} are {', '.join(sorted(found[first]))} in {first}, but "
        f"{', '.join(sorted(found[second]))} in {second}; give each the same name in both"
    )
