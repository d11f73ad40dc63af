"""Choosing a newcomer's object, by where work is left, and their condition, at random."""

from collections import Counter

import numpy as np
from sqlalchemy import Connection, func, select

from viewchain.experiments.database.tables import participants
from viewchain.experiments.refusals import Refused
from viewchain.experiments.routing import chains
from viewchain.experiments.routing.batches import Batch


def allocate(
    connection: Connection, offered: list[Batch], *, now: float, rng: np.random.Generator
) -> Batch:
    """Return the batch for a newcomer. Raises `Refused` if none has work for them."""
    work = {batch.id: _unpromised_work(connection, batch, now) for batch in offered}
    with_work = [batch for batch in offered if work[batch.id] is not None]
    if not with_work:
        unfinished = any(chains.remaining(connection, batch.id)[0] for batch in offered)
        raise Refused("busy" if unfinished else "full")

    by_object = Counter[str]()
    for batch in with_work:
        by_object[batch.object] += work[batch.id] or 0
    neediest = max(by_object, key=by_object.__getitem__)
    conditions = [batch for batch in with_work if batch.object == neediest]
    return conditions[0] if len(conditions) == 1 else _next_in_block(connection, conditions, rng)


def _next_in_block(
    connection: Connection, conditions: list[Batch], rng: np.random.Generator
) -> Batch:
    """Blocked randomisation: each run of newcomers fills every condition once, in a random order.

    Drawing among those with the fewest people does just that, with no list to keep.
    """
    joined = [
        connection.execute(select(func.count()).where(participants.c.batch_id == batch.id)).one()[0]
        for batch in conditions
    ]
    fewest = [batch for batch, n in zip(conditions, joined, strict=True) if n == min(joined)]
    return fewest[rng.integers(len(fewest))]


def _unpromised_work(connection: Connection, batch: Batch, now: float) -> int | None:
    """Responses needed beyond those promised to people at work; None if nobody more can help."""
    steps = batch.task.trials_per_participant
    at_work = (participants.c.batch_id == batch.id) & (participants.c.active_until > now)
    to_do = func.coalesce(func.sum(steps - participants.c.answered), 0)
    count, promised = connection.execute(select(func.count(), to_do).where(at_work)).one()
    # While a newcomer is there, a chain can take only as many steps as they have trials.
    needed = chains.remaining(connection, batch.id, steps)[0]
    workers = select(participants.c.id).where(at_work)
    if needed > promised or chains.outlast(connection, batch.id, steps, workers, count):
        return needed - promised
    return None
