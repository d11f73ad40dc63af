"""Growing chains: which one a participant gets, and handing it back.

A free chain is drawn with a chance in proportion to the responses that it still needs. That is
just enough favour to the shallow ones for all to finish together, while many people share in each
iteration. The draw is a race: each chain waits an exponential time whose rate is that need, and
the earliest `turn` wins, so it costs one index lookup however many chains there are.
"""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, bindparam, exists, func, select

from experiments.database import change
from experiments.tables import IS_FREE, chains, nodes, trials
from experiments.tasks import Json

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
_PAYLOAD = select(nodes.c.payload).where(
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
_ADD_NODE = nodes.insert()


@dataclass(frozen=True)
class Head:
    """The newest node of a chain."""

    chain_id: int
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
        rows = connection.execute(insert.returning(chains.c.id, chains.c.number), new).all()
        connection.execute(
            _ADD_NODE,
            [{"chain_id": row.id, "iteration": 0, "payload": seeds[row.number]} for row in rows],
        )
    return len(new)


def take(connection: Connection, batch_id: int, participant_id: int) -> Head | None:
    """Hold a free chain that the participant has never been given."""
    chain = connection.execute(
        _NEXT_FREE, {"batch": batch_id, "participant": participant_id}
    ).first()
    if chain is None:
        return None
    change(connection, chains, chain.id, free=False)
    payload = connection.execute(_PAYLOAD, {"chain": chain.id, "depth": chain.depth}).scalar_one()
    return Head(chain.id, chain.depth, payload)


def extend(connection: Connection, head: Head, trial_id: int, rng: np.random.Generator) -> None:
    """Give a held chain a new head, and free it."""
    node = {"chain_id": head.chain_id, "iteration": head.iteration, "payload": head.payload}
    connection.execute(_ADD_NODE, node | {"trial_id": trial_id})
    release(connection, head.chain_id, rng, steps=1)


def release(
    connection: Connection, chain_id: int, rng: np.random.Generator, steps: int = 0
) -> None:
    """Free a held chain for someone else, unless it is complete."""
    connection.execute(_RELEASE, {"chain": chain_id, "steps": steps, "wait": rng.exponential()})


def remaining(connection: Connection, batch_id: int) -> int:
    """The responses that a batch's chains still need."""
    need = select(func.sum(chains.c.length - chains.c.depth)).where(chains.c.batch_id == batch_id)
    return connection.scalar(need) or 0
