"""Taking people's responses out of the chains: by exclusion, which deletes nothing, or for good."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, and_, func, select

from viewchain.experiments.database.connection import AnyRow, change
from viewchain.experiments.database.tables import (
    IS_LIVE,
    Status,
    nodes,
    participants,
    people,
    trials,
)
from viewchain.experiments.database.tables import chains as chain_table
from viewchain.experiments.routing import chains
from viewchain.experiments.routing.batches import find_batches

_ALIVE = nodes.c.failed_reason.is_(None)


@dataclass(frozen=True)
class Cost:
    """What cutting some people's responses out of their chains would undo."""

    own: int
    others: int  # later responses, which built on theirs
    of: int  # all responses in those batches


def exclude(connection: Connection, person_ids: Sequence[int], reason: str, regrow: bool) -> None:
    """Leave people out of analyses. Any trials that they go on to do are fillers."""
    rng = np.random.default_rng()
    # A reason could say who it was that withdrew.
    chosen = people.update().where(people.c.id.in_(person_ids), people.c.withdrawn_at.is_(None))
    connection.execute(chosen.values(excluded_reason=reason.strip() or "excluded"))
    interrupt_trials(
        connection, trials.c.participant_id.in_(_sessions(person_ids)), "excluded", rng
    )
    if regrow:
        _cut(connection, _doomed(connection, person_ids), rng)


def include(connection: Connection, person_ids: Sequence[int]) -> None:
    """Undo an exclusion. Branches that were cut stay cut."""
    for person_id in person_ids:
        change(connection, people, person_id, excluded_reason=None)


def regrowth_cost(connection: Connection, person_ids: Sequence[int]) -> Cost:
    own, doomed = len(_own_nodes(connection, person_ids)), _doomed(connection, person_ids)
    theirs = select(participants.c.batch_id).where(participants.c.person_id.in_(person_ids))
    responses = func.sum(chain_table.c.depth - chain_table.c.gaps)
    total = select(responses).where(chain_table.c.batch_id.in_(theirs))
    return Cost(own, len(doomed) - own, connection.scalar(total) or 0)


def delete_responses(connection: Connection, person_id: int) -> None:
    """Delete a person's trials and nodes, and the copies that others saw as stimuli.

    Later responses in their chains stay, after a gap.
    """
    rng = np.random.default_rng()
    own_trials = trials.c.participant_id.in_(_sessions([person_id]))
    own_nodes = nodes.c.trial_id.in_(select(trials.c.id).where(own_trials))
    interrupt_trials(connection, own_trials, "excluded", rng)
    independent = _independent_batches(connection)
    replaced = []
    for node in _own_nodes(connection, [person_id]):
        # Nobody can build on an erased head, and a name can be replaced at no one's cost.
        if node.batch_id in independent or node.iteration == node.depth:
            replaced.append(node)
        else:
            its_chain = chain_table.update().filter_by(id=node.chain_id)
            connection.execute(its_chain.values(gaps=chain_table.c.gaps + 1))
    _cut(connection, replaced, rng)
    shown = trials.c.parent_id.in_(select(nodes.c.id).where(own_nodes))
    dependent = select(chain_table.c.id).where(chain_table.c.batch_id.not_in(independent))
    connection.execute(
        trials.update().where(shown, trials.c.chain_id.in_(dependent)).values(stimulus={})
    )
    connection.execute(trials.update().where(shown).values(parent_id=None))
    connection.execute(nodes.delete().where(own_nodes))
    connection.execute(trials.delete().where(own_trials))


def _sessions(person_ids: Sequence[int]) -> Select[int]:
    return select(participants.c.id).where(participants.c.person_id.in_(person_ids))


def _independent_batches(connection: Connection) -> set[int]:
    return {batch.id for batch in find_batches(connection) if batch.task.independent_responses}


def _nodes(*conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    columns = *nodes.c["id", "chain_id", "iteration"], *chain_table.c["batch_id", "depth"]
    return select(*columns).join_from(nodes, chain_table).where(_ALIVE, *conditions)


def _own_nodes(connection: Connection, person_ids: Sequence[int]) -> list[AnyRow]:
    theirs = select(trials.c.id).where(trials.c.participant_id.in_(_sessions(person_ids)))
    return list(connection.execute(_nodes(nodes.c.trial_id.in_(theirs))))


def _doomed(connection: Connection, person_ids: Sequence[int]) -> list[AnyRow]:
    """These people's nodes, and all that were built on them."""
    independent, doomed = _independent_batches(connection), {}
    for node in _own_nodes(connection, person_ids):
        doomed[node.id] = node
        if node.batch_id not in independent:
            later = _nodes(nodes.c.chain_id == node.chain_id, nodes.c.iteration > node.iteration)
            doomed |= {each.id: each for each in connection.execute(later)}
    return list(doomed.values())


def _cut(connection: Connection, doomed: list[AnyRow], rng: np.random.Generator) -> None:
    """Fail nodes, and set their chains to regrow. A trial in flight there can only come in late."""
    independent = _independent_batches(connection)
    for node in doomed:
        change(connection, nodes, node.id, failed_reason="cut")
    for chain_id, batch_id in {node.chain_id: node.batch_id for node in doomed}.items():
        interrupt_trials(connection, trials.c.chain_id == chain_id, "cut", rng)
        left = connection.execute(
            _nodes(nodes.c.chain_id == chain_id).order_by(nodes.c.iteration)
        ).all()
        depth = left[-1].iteration
        if batch_id in independent:  # The others move up to close the gap.
            for depth, node in enumerate(left):
                change(connection, nodes, node.id, iteration=depth)
        gaps = depth + 1 - len(left)
        change(connection, chain_table, chain_id, depth=depth, gaps=gaps, free=True)


def interrupt_trials(
    connection: Connection, which: ColumnElement[bool], reason: str, rng: np.random.Generator
) -> None:
    """End those of these trials that are live."""
    for trial in connection.execute(select(trials).where(and_(IS_LIVE, which))).all():
        chains.end_trial(connection, trial, Status.INTERRUPTED, reason, rng)
