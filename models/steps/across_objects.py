"""Theories over several objects at once."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from viewchain.models.steps.contest import Contest, Ranking
from viewchain.models.steps.estimates import Lead, unit_errors


def compare_across(contests: Mapping[str, Contest]) -> dict[str, Any] | None:
    """Rank the theories that every object has, by their mean gain. None for a single object.

    There are two questions. For ``these_objects``, the error is that of sampling people. For
    ``new_objects``, it is the spread between objects, which takes several objects to be small.
    """
    if len(contests) < 2:
        return None
    each = list(contests.values())
    names = [name for name in each[0].theories if all(name in other.theories for other in each)]

    def over_people(first: str, second: str) -> Lead:
        # Someone who saw several objects is one unit, with a part of the error from each.
        errors: dict[tuple[int, int], float] = defaultdict(float)
        for number, contest in enumerate(each):
            bits = contest.theories[first].bits_by_unit - contest.theories[second].bits_by_unit
            parts = unit_errors(bits, contest.steps) / len(each)
            for unit, part in zip(_unit_names(contest, number), parts, strict=True):
                errors[unit] += part
        mean = np.mean([contest.lead(first, second).value for contest in each])
        return Lead(float(mean), float(np.linalg.norm(list(errors.values()))), len(errors))

    def over_objects(first: str, second: str) -> Lead:
        leads = [contest.lead(first, second).value for contest in each]
        spread = float(np.std(leads, ddof=1) / np.sqrt(len(leads)))
        # Objects can agree by luck, but new ones cannot be known better than these.
        known = over_people(first, second)
        return Lead(known.value, max(spread, known.error), len(leads))

    return {
        "objects": list(contests),
        "these_objects": Ranking(names, over_people).numbers(),
        "new_objects": Ranking(names, over_objects).numbers(),
    }


def _unit_names(contest: Contest, number: int) -> list[tuple[int, int]]:
    """Name a person alike for every object, and any other unit by its object's number."""
    steps = contest.steps
    if steps.unit_kind == "people":
        return [(-1, person) for person in np.unique(steps.participants).tolist()]
    return [(number, unit) for unit in range(len(steps.unit_sizes))]
