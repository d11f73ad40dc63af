"""Growing chains: which one a participant gets, and handing it back.

A free chain is drawn with a chance in proportion to the responses that it still needs. That is
just enough favour to the shallow ones for all to finish together, while many people share in each
iteration. The draw is a race: each chain waits an exponential time whose rate is that need, and
the earliest `turn` wins, so it costs one index lookup however many chains there are.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, bindparam, case, exists, func, select

from viewchain.experiments.database.connection import AnyRow, change
from viewchain.experiments.database.tables import IS_FREE, Status, chains, nodes, trials
from viewchain.experiments.tasks import Json

_VISITED = exists().where(
    trials.c.participant_id == bindparam("participant"), trials.c.chain_id == chains.c.id
)
_NEXT_FREE = (
    select(chains.c.id, chains.c.depth)
    .where(chains.c.batch_id == bindparam("batch"), IS_FREE, ~_VISITED)
    .order_by(chains.c.turn)
    .limit(1)
    .with_for_update(skip_locked=True)
)
_HEAD = select(nodes.c.id, nodes.c.payload).where(
    nodes.c.chain_id == bindparam("chain"),
    nodes.c.iteration == bindparam("depth"),
    nodes.c.failed_reason.is_(None),
)
_DEPTH = chains.c.depth + bindparam("steps")
_RELEASE = (
    chains.update()
    .where(chains.c.id == bindparam("chain"))
    .values(
        depth=_DEPTH,
        free=chains.c.length > _DEPTH,
        turn=chains.c.turn
        + func.coalesce(bindparam("wait", 1.0) / func.nullif(chains.c.length - _DEPTH, 0), 0),
    )
)
_ADD_NODE = nodes.insert().inline()


@dataclass(frozen=True)
class Head:
    """The newest node of a chain."""

    chain_id: int
    node_id: int
    iteration: int
    payload: Json


def plant(
    connection: Connection, batch_id: int, seeds: list[Json], length: int, rng: np.random.Generator
) -> int:
    """Start the chains that a batch lacks, and say how many that was."""
    in_batch = chains.c.batch_id == batch_id
    planted = connection.execute(select(func.count()).where(in_batch)).scalar_one()
    now = connection.scalar(select(func.min(chains.c.turn)).where(in_batch, IS_FREE)) or 0
    new = [
        {"number": number, "turn": now + rng.exponential() / length}
        for number in range(planted, len(seeds))
    ]
    if new:
        insert = chains.insert().values(batch_id=batch_id, length=length, depth=0, free=True)
        connection.execute(insert, new)
        added = select(chains.c.id, chains.c.number).where(in_batch, chains.c.number >= planted)
        rows = connection.execute(added).all()
        connection.execute(
            _ADD_NODE,
            [{"chain_id": row.id, "iteration": 0, "payload": seeds[row.number]} for row in rows],
        )
    return len(new)


def take(connection: Connection, batch_id: int, participant_id: int) -> Head | None:
    """Hold a free chain that the participant has never been given."""
    wanted = {"batch": batch_id, "participant": participant_id}
    chain = connection.execute(_NEXT_FREE, wanted).first()
    if chain is None:
        return None
    change(connection, chains, chain.id, free=False)
    node = connection.execute(_HEAD, {"chain": chain.id, "depth": chain.depth}).one()
    return Head(chain.id, node.id, chain.depth, node.payload)


def retake(connection: Connection, trial: AnyRow) -> bool:
    """Hold an expired trial's chain again, if it is free and has not moved on."""
    shown = nodes.c.id == trial.parent_id, nodes.c.failed_reason.is_(None)
    unmoved = chains.c.depth == trial.iteration - 1, exists().where(*shown)
    take = chains.update().where(chains.c.id == trial.chain_id, IS_FREE, *unmoved)
    return bool(connection.execute(take.values(free=False)).rowcount)


def extend(connection: Connection, trial: AnyRow, payload: Json, rng: np.random.Generator) -> None:
    """Give the chain that a trial holds a new head, and free it."""
    node = {"chain_id": trial.chain_id, "iteration": trial.iteration, "trial_id": trial.id}
    connection.execute(_ADD_NODE, node | {"payload": payload})
    _release(connection, trial.chain_id, 1, rng)


def end_trial(
    connection: Connection,
    trial: AnyRow,
    status: Status,
    reason: str | None,
    rng: np.random.Generator,
) -> None:
    """Close a live trial without passing anything on, and free any chain that it holds."""
    change(connection, trials, trial.id, status=status, failed_reason=reason)
    if trial.chain_id:
        _release(connection, trial.chain_id, 0, rng)


def remaining(connection: Connection, batch_id: int, steps: int | None = None) -> tuple[int, int]:
    """The responses that a batch's chains still need: in all, and in the chain that needs most.

    With ``steps``, no chain counts for more than so many.
    """
    query = select(func.sum(_need(steps)), func.max(_need(steps)))
    total, most = connection.execute(query.where(chains.c.batch_id == batch_id)).one()
    return total, most


def outlast(
    connection: Connection, batch_id: int, steps: int, workers: Select[int], count: int
) -> bool:
    """Whether a chain's next ``steps`` need more than these participants can give, at one each."""
    spent = select(trials.c.chain_id).where(
        trials.c.participant_id.in_(workers), trials.c.status != Status.LIVE
    )
    visits = Counter(connection.scalars(spent))
    needs = select(chains.c.id, _need(steps)).where(chains.c.batch_id == batch_id)
    return any(need > count - visits[chain] for chain, need in connection.execute(needs).all())


def _need(steps: int | None) -> ColumnElement[int]:
    need = chains.c.length - chains.c.depth
    return case((need > steps, steps), else_=need) if steps else need


def _release(connection: Connection, chain_id: int, steps: int, rng: np.random.Generator) -> None:
    connection.execute(_RELEASE, {"chain": chain_id, "steps": steps, "wait": rng.exponential()})
