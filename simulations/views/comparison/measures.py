"""Every pair of an object's conditions, compared on their single steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from threadpoolctl import threadpool_limits

from viewchain.experiments.dataset import DataSet
from viewchain.experiments.dataset.conditions import Group
from viewchain.models import SPHERE, Circle, InputError
from viewchain.models.conditions import (
    BiasField,
    Contrast,
    contrast_conditions,
    holm,
    measure_field,
    room_for_position,
)
from viewchain.models.resampling import LEVEL
from viewchain.simulations.views.step_data import StepData, gather_steps


@dataclass(frozen=True)
class Side:
    """One condition in a comparison."""

    group: Group
    data: StepData
    field: BiasField

    @property
    def name(self) -> str:
        return self.group.memory_condition


@dataclass
class Pair:
    """Two conditions of one object. Effects are those of the second, relative to the first.

    Attributes
    ----------
    first, second : Side
    contrast : Contrast
        The effects, and p values that are not adjusted.
    adjusted : dict
        For strength, place and noise, the p value after Holm's correction for every test of every
        pair that was compared with this one. Empty unless it is `over_people`.
    """

    first: Side
    second: Side
    contrast: Contrast
    adjusted: dict[str, float] = field(default_factory=dict)

    @property
    def over_people(self) -> bool:
        """Whether it can be tested. Over other units, people's differences pass for conditions'."""
        return all(side.data.steps.unit_kind == "people" for side in (self.first, self.second))

    @property
    def p_adjusted(self) -> float | None:
        return min(self.adjusted.values(), default=None)

    @property
    def differs_in(self) -> list[str]:
        return [aspect for aspect, p_value in self.adjusted.items() if p_value < LEVEL]

    @property
    def people_in_both(self) -> int:
        if not _share_ids(self.first, self.second):
            return 0
        both = np.intersect1d(
            self.first.data.steps.participants, self.second.data.steps.participants
        )
        return int((both >= 0).sum())


@dataclass(frozen=True)
class Comparisons:
    pairs: list[Pair] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # what was not compared, and why


def compare_conditions(data: DataSet, *, objects: Sequence[str] = ()) -> Comparisons:
    """Test whether an object's conditions differ in the strength, place or noise of their bias.

    Nothing here is random, so there is no seed.

    Parameters
    ----------
    data : DataSet
        From `read_dataset`, or from `join_datasets` to compare two data sets.
    objects : sequence of str
        By default, all. ``NAME/CONDITION`` takes one condition of an object.

    Returns
    -------
    Comparisons
        With every pair of each object's conditions that has enough data.
    """
    found = Comparisons()
    # BLAS rounds differently on more threads, and results must not depend on the machine's cores.
    with threadpool_limits(1, "blas"):
        for name, keys in _keys_by_object(data, objects).items():
            if len(keys) > 1:
                _compare_object(data, name, keys, found)
            elif data.parts:
                found.left_out[name] = "its memory data are from only one of the two data sets"
    tested = [pair for pair in found.pairs if pair.over_people]
    tests = [(pair, aspect) for pair in tested for aspect in pair.contrast.p_values]
    adjusted = holm([pair.contrast.p_values[aspect] for pair, aspect in tests])
    for (pair, aspect), p_value in zip(tests, adjusted, strict=True):
        pair.adjusted[aspect] = p_value
    return found


def _keys_by_object(data: DataSet, objects: Sequence[str]) -> dict[str, list[str]]:
    """Return a key for each condition of memory, in the order of the data set."""
    wanted = data.objects(objects)
    keys: dict[str, dict[str, str]] = {}
    for key, group in data.groups.items():
        has_memory = key in data.memory or key in data.trials
        if key in wanted and has_memory:
            keys.setdefault(group.object, {}).setdefault(group.memory_condition, key)
    return {name: list(by_condition.values()) for name, by_condition in sorted(keys.items())}


def _compare_object(data: DataSet, name: str, keys: list[str], found: Comparisons) -> None:
    sides = []
    for key in keys:
        try:
            sides.append(_measure(data, key))
        except InputError as error:
            found.left_out[key] = str(error)
    for first, second in combinations(sides, 2):
        same_people = _share_ids(first, second)
        try:
            contrast = contrast_conditions(first.field, second.field, same_people=same_people)
        except InputError as error:
            found.left_out[f"{name}, {second.name} against {first.name}"] = str(error)
        else:
            found.pairs.append(Pair(first, second, contrast))


def _measure(data: DataSet, key: str) -> Side:
    if isinstance(data.space, Circle):
        steps = gather_steps(data, key, data.space)
        room = None
    else:
        steps = gather_steps(data, key, SPHERE)
        room = room_for_position(steps.trials.stimuli, steps.trials.responses)
    return Side(data.group(key), steps, measure_field(steps.steps, room=room))


def _share_ids(first: Side, second: Side) -> bool:
    """Say whether a participant's number means one person in both. Each file numbers its own."""
    return first.group.source == second.group.source and first.data.file == second.data.file
