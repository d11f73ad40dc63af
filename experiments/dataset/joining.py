"""Two data sets as one, in which each is a condition."""

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from viewchain.experiments.dataset.columns import person_key
from viewchain.experiments.dataset.conditions import Group
from viewchain.experiments.dataset.folder import DataSet, mesh_path
from viewchain.experiments.dataset.memory import MemoryData
from viewchain.experiments.dataset.naming import NamingData
from viewchain.experiments.dataset.trials import Trials
from viewchain.experiments.dataset.view_lists import ViewList
from viewchain.experiments.files.names import fold, label_key
from viewchain.experiments.files.text import file_hash
from viewchain.models.errors import InputError
from viewchain.models.spaces import Circle

Rows = TypeVar("Rows", MemoryData, NamingData, Trials, ViewList)

_log = logging.getLogger("viewchain")


def join_datasets(
    first: DataSet, second: DataSet, *, labels: tuple[str, str] | None = None
) -> DataSet:
    """Make two data sets the conditions of one, so that the analyses compare them.

    Each keeps its own names, canonical views and meshes. Their people and chains are taken to be
    different, even where they have the same ids.

    Parameters
    ----------
    first, second : DataSet
        From `read_dataset`. Effects are those of the second, relative to the first.
    labels : (str, str), optional
        What to call them. By default, the names of their folders.

    Returns
    -------
    DataSet
        An object that both have is keyed ``NAME/LABEL``, or ``NAME/LABEL:CONDITION``.

    Raises
    ------
    InputError
        If they are in different spaces, or have no object in common.
    """
    labels = labels or folder_labels(first.folder, second.folder)
    if not all(map(fold, labels)) or fold(labels[0]) == fold(labels[1]):
        raise InputError(f"give the data sets two different labels, not {labels}")
    if first.parts or second.parts:
        raise InputError("only two data sets can be joined; for more, use a condition column")
    _check_alike(first, second)
    parts = dict(zip(labels, (first, second), strict=True))

    same_colors = first.hashes.get("colors.csv") == second.hashes.get("colors.csv")
    joined = DataSet(
        first.folder,
        memory={},
        naming={},
        canonical={},
        hashes={},
        convention=first.convention,
        space=first.space,
        colors=first.colors if same_colors else None,
        parts=parts,
    )
    if not same_colors:
        joined.unread["colors.csv"] = "the two data sets do not have the same colors.csv"
        _log.warning("The data sets differ in colors.csv. Check that an angle is the same in both.")
    for label, part in parts.items():
        joined.hashes.update({f"{label}/{file}": hash for file, hash in part.hashes.items()})
        joined.unread.update({f"{label}/{file}": why for file, why in part.unread.items()})
    # Rows that serve several conditions stay one Python object, which is how that is recognised.
    relabelled: dict[tuple[str, int], Any] = {}
    for key, (group, own_key) in _joined_groups(parts).items():
        joined.groups[key] = group
        joined.own_keys[key] = own_key
        for table in ("memory", "trials", "naming", "canonical"):
            if rows := getattr(parts[group.source], table).get(own_key):
                copy = _with_labelled_people(rows, group.source)
                getattr(joined, table)[key] = relabelled.setdefault((group.source, id(rows)), copy)
    return joined


def folder_labels(first: Path, second: Path) -> tuple[str, str]:
    """Return the last parts in which two paths differ, such as en and de for en/data, de/data."""
    if first.resolve() == second.resolve():
        raise InputError(f"both data sets are {first}; give two different ones")
    from_the_end = zip(first.resolve().parts[::-1], second.resolve().parts[::-1], strict=False)
    differing = (names for names in from_the_end if fold(names[0]) != fold(names[1]))
    return next((names for names in differing if all(map(fold, names))), ("first", "second"))


def labelled_person(label: str, participant: str) -> str:
    """Return the `person_key` of someone in a joined data set, or "" if they are unknown."""
    key = person_key(participant)
    return key and person_key(f"{label}:{key}")


def _check_alike(first: DataSet, second: DataSet) -> None:
    if first.space != second.space:
        raise InputError(
            f"{first.folder} holds {_kind(first)}, but {second.folder} holds {_kind(second)}, so "
            "they cannot be compared"
        )
    ours, theirs = _object_names(first), _object_names(second)
    if not ours.keys() & theirs.keys():
        raise InputError(
            f"{first.folder} ({', '.join(ours.values())}) and {second.folder} "
            f"({', '.join(theirs.values())}) have no object in common; give it one name in both"
        )
    for key in sorted(ours.keys() & theirs.keys()):
        meshes = mesh_path(first.folder, ours[key]), mesh_path(second.folder, theirs[key])
        if all(map(Path.is_file, meshes)) and file_hash(meshes[0]) != file_hash(meshes[1]):
            _log.warning("%s and %s differ. Check that they face the same way.", *meshes)


def _kind(data: DataSet) -> str:
    if isinstance(data.space, Circle):
        return f"angles with a period of {data.space.period:g}°"
    return "3D views"


def _object_names(data: DataSet) -> dict[str, str]:
    names = [data.group(key).object for key in data.objects()]
    return {label_key(name): name for name in names}


def _joined_groups(parts: dict[str, DataSet]) -> dict[str, tuple[Group, str]]:
    """Return each group under its new key, with the key that it had in its own data set."""
    spellings: dict[str, str] = {}
    found = []
    for label, part in parts.items():
        for key in part.objects():
            own = part.group(key)
            is_divided = key != own.object
            # A lone control must not be grouped with its data set's other objects.
            named = is_divided or own.matching
            of_memory = named and own.memory_condition
            group = Group(
                object=spellings.setdefault(label_key(own.object), own.object),
                condition=f"{label}:{own.condition}" if named and own.condition else label,
                memory_condition=f"{label}:{own.memory_condition}" if of_memory else label,
                matching=own.matching,
                source=label,
            )
            found.append((group, key))
    sizes = Counter(group.object for group, _ in found)
    return {group.key(alone=sizes[group.object] == 1): (group, key) for group, key in found}


def _with_labelled_people(rows: Rows, label: str) -> Rows:
    by_person = {labelled_person(label, key): count for key, count in rows.by_person.items()}
    return replace(rows, by_person=by_person)
