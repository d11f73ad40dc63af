"""Which batches go into one data set."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.files.names import choose
from viewchain.experiments.routing.batches import Batch
from viewchain.experiments.routing.progress import Progress
from viewchain.models.errors import InputError


def numbered(available: list[Progress], batch_ids: Sequence[int]) -> list[Progress]:
    by_id = {each.batch.id: each for each in available}
    for batch_id in batch_ids:
        if batch_id not in by_id:
            raise InputError(f"batch {batch_id} has no data; `viewchain status` lists the batches")
    return [by_id[batch_id] for batch_id in sorted(set(batch_ids))]


def latest(available: list[Progress], cohort: Cohort | None) -> list[Progress]:
    """Return a cohort's designs that were last worked on. By default live, or else the fullest."""

    def rank(cohort: Cohort) -> tuple[bool, int]:
        responses = sum(each.responses for each in available if each.batch.cohort is cohort)
        return cohort is Cohort.LIVE, responses

    cohort = cohort or max({each.batch.cohort for each in available}, key=rank, default=None)
    groups = defaultdict(list)
    for each in available:
        if each.batch.cohort is cohort:
            groups[each.batch.task.name, each.batch.object].append(each)
    if not groups:
        raise InputError(
            f"the study has no {cohort or 'collected'} data; `viewchain status` shows what it has"
        )
    return [
        each
        for key in sorted(groups)
        for each in _best_of_each_condition(groups[key], lambda e: (e.responses > 0, e.last_seen))
    ]


def fullest(available: list[Progress], task: str, cohort: str | None) -> list[Progress]:
    """Return a task's design with most responses. People's come before any number of bots'."""
    for wanted in [choose(cohort, Cohort, "cohort")] if cohort else reversed(Cohort):
        own = [e for e in available if (e.batch.task.name, e.batch.cohort) == (task, wanted)]
        if any(each.responses for each in own):
            return _best_of_each_condition(own, lambda each: each.responses)
    raise InputError(f"the study has no {cohort or 'collected'} data from the task at /{task}")


def require_compatible(batches: list[Batch]) -> None:
    for first, second in combinations(batches, 2):
        if reason := clash(first, second):
            raise InputError(
                f"batches {first.id} and {second.id} {reason}, so they cannot share a data set; "
                "choose with `viewchain export --batch`, from the list in `viewchain status`"
            )


def clash(first: Batch, second: Batch) -> str | None:
    """Return why two batches cannot be in one data set, if so."""
    if first.cohort is not second.cohort:
        return "are of different cohorts"
    if first.task.kind and second.task.kind and first.task.kind != second.task.kind:
        return "showed different kinds of stimulus"
    if first.object != second.object:
        return None
    told_apart = first.condition and second.condition and first.condition != second.condition
    if first.task.name == second.task.name and not told_apart:
        return f"are different designs of {first.task.name} on {first.object}"
    if first.design.mesh != second.design.mesh:
        return f"showed different meshes of {first.object}"
    return None


def _best_of_each_condition(
    batches: list[Progress], merit: Callable[[Progress], Any]
) -> list[Progress]:
    """A design with conditions and one without never go together: the best batch decides."""
    ranked = sorted(batches, key=merit)
    has_conditions = bool(ranked[-1].batch.condition)
    best = {e.batch.condition: e for e in ranked if bool(e.batch.condition) == has_conditions}
    return sorted(best.values(), key=lambda each: each.batch.id)
