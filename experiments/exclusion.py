"""Excluding people, which deletes nothing, and erasing those who withdraw their consent."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, and_, func, select

from experiments import chains
from experiments.batches import find_batches
from experiments.database import AnyRow, Database, change
from experiments.tables import (
    IS_LIVE,
    Outcome,
    Status,
    nodes,
    participants,
    people,
    tokens,
    trials,
)
from experiments.tables import chains as chain_table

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
    for person_id in person_ids:
        change(connection, people, person_id, excluded_reason=reason.strip() or "excluded")
    _interrupt(connection, trials.c.participant_id.in_(_sessions(person_ids)), "excluded", rng)
    if regrow:
        _cut(connection, _doomed(connection, person_ids), rng)


def include(connection: Connection, person_ids: Sequence[int]) -> None:
    """Undo an exclusion. Branches that were cut stay cut."""
    for person_id in person_ids:
        change(connection, people, person_id, excluded_reason=None)


def regrowth_cost(connection: Connection, person_ids: Sequence[int]) -> Cost:
    own, doomed = len(_own_nodes(connection, person_ids)), _doomed(connection, person_ids)
    theirs = select(participants.c.batch_id).where(participants.c.person_id.in_(person_ids))
    total = select(func.sum(chain_table.c.depth)).where(chain_table.c.batch_id.in_(theirs))
    return Cost(own, len(doomed) - own, connection.scalar(total) or 0)


def withdraw(database: Database, person_id: int) -> None:
    """Erase a person's answers, device and ids, from the tables and from the disk.

    What stays is a nameless row with their counts and pay, for the accounts and the cap. Later
    responses in their chains stay too, but not the stimuli that were copies of theirs.
    """
    rng, sessions = np.random.default_rng(), _sessions([person_id])
    own_trials = trials.c.participant_id.in_(sessions)
    own_nodes = nodes.c.trial_id.in_(select(trials.c.id).where(own_trials))
    with database.write() as connection:
        _interrupt(connection, own_trials, "excluded", rng)
        independent = _independent_batches(connection)
        # Nobody can build on an erased head, and a name can be replaced at no one's cost.
        replaced = [
            node
            for node in _own_nodes(connection, [person_id])
            if node.batch_id in independent or node.iteration == node.depth
        ]
        _cut(connection, replaced, rng)
        shown = trials.c.parent_id.in_(select(nodes.c.id).where(own_nodes))
        dependent = select(chain_table.c.id).where(chain_table.c.batch_id.not_in(independent))
        connection.execute(
            trials.update().where(shown, trials.c.chain_id.in_(dependent)).values(stimulus={})
        )
        connection.execute(trials.update().where(shown).values(parent_id=None))
        connection.execute(nodes.delete().where(own_nodes))
        connection.execute(trials.delete().where(own_trials))
        connection.execute(tokens.delete().where(tokens.c.participant_id.in_(sessions)))
        erased = dict.fromkeys(("submission", "device", "closing", "page"))
        connection.execute(
            participants.update()
            .where(participants.c.person_id == person_id)
            .values(outcome=func.coalesce(participants.c.outcome, Outcome.LEFT), active_until=0)
            .values(setup={}, marks={}, **erased)
        )
        change(connection, people, person_id, recruiter_id=None, withdrawn_at=time.time())
    _scrub(database)


def withdraw_again(database: Database, pseudonyms: Sequence[str]) -> None:
    """Erase any of these people whom a backup has brought back."""
    back = people.c.pseudonym.in_(pseudonyms) & people.c.withdrawn_at.is_(None)
    with database.read() as connection:
        person_ids = connection.scalars(select(people.c.id).where(back)).all()
    for person_id in person_ids:
        withdraw(database, person_id)


def _scrub(database: Database) -> None:
    """Rewrite the database's files, in whose free space deleted rows would linger."""
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
        else:
            connection.exec_driver_sql("VACUUM FULL people, participants, trials, nodes")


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
        _interrupt(connection, trials.c.chain_id == chain_id, "cut", rng)
        left = connection.execute(
            _nodes(nodes.c.chain_id == chain_id).order_by(nodes.c.iteration)
        ).all()
        depth = left[-1].iteration
        if batch_id in independent:  # The others move up to close the gap.
            for depth, node in enumerate(left):
                change(connection, nodes, node.id, iteration=depth)
        change(connection, chain_table, chain_id, depth=depth, free=True)


def _interrupt(
    connection: Connection, which: ColumnElement[bool], reason: str, rng: np.random.Generator
) -> None:
    for trial in connection.execute(select(trials).where(and_(IS_LIVE, which))).all():
        chains.end_trial(connection, trial, Status.INTERRUPTED, reason, rng)
