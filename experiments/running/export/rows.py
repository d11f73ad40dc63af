"""The rows of a data set's tables."""

from collections.abc import Iterator
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from viewchain.experiments import money
from viewchain.experiments.database.connection import AnyRow
from viewchain.experiments.database.tables import (
    Status,
    chains,
    nodes,
    participants,
    people,
    trials,
)
from viewchain.experiments.people.roster import Session
from viewchain.experiments.routing.batches import Batch
from viewchain.experiments.tasks import Json, Response


def labels(batch: Batch) -> Json:
    """Return the cells that say which batch a row is from."""
    return {
        "task": batch.task.name,
        "object": batch.object,
        "condition": batch.condition or batch.task.unnamed_condition,
        "provenance": batch.provenance,
    }


def _time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def node_rows(connection: Connection, batch: Batch) -> Iterator[Json]:
    query = (
        select(
            chains.c.number,
            *nodes.c["iteration", "payload"],
            people.c.pseudonym,
            trials.c.answered_at,
        )
        .join_from(chains, nodes)
        .outerjoin(trials, trials.c.id == nodes.c.trial_id)
        .outerjoin(participants, participants.c.id == trials.c.participant_id)
        .outerjoin(people)
        .where(people.c.excluded_reason.is_(None))
        .where(chains.c.batch_id == batch.id, nodes.c.failed_reason.is_(None))
        .where(nodes.c.iteration >= batch.task.first_row)
        .order_by(chains.c.number, nodes.c.iteration)
    )
    for node in connection.execute(query):
        for row in batch.task.rows(node.number, node.iteration, node.payload):
            yield labels(batch) | row | _who(node)
    if batch.task.every_answer_counts:
        for trial in _answers_outside_chains(connection, batch):
            payload = batch.task.judge(trial.stimulus, trial.response).payload or {}
            for row in batch.task.rows(0, batch.task.first_row, payload):
                yield labels(batch) | row | _who(trial)


def _who(answer: AnyRow) -> Json:
    return {"participant": answer.pseudonym, "answered_at": _time(answer.answered_at)}


def _answers_outside_chains(connection: Connection, batch: Batch) -> list[AnyRow]:
    """One for each person whose answer came late, or to a filler, and who has none in a chain."""
    in_chains = select(trials.c.participant_id).join(nodes, nodes.c.trial_id == trials.c.id)
    query = (
        select(trials, people.c.pseudonym)
        .select_from(people.join(participants).join(trials))
        .where(participants.c.batch_id == batch.id, people.c.excluded_reason.is_(None))
        .where(trials.c.status.in_((Status.LATE, Status.ACCEPTED)))
        .where(participants.c.id.not_in(in_chains))
        .order_by(trials.c.answered_at)
    )
    first: dict[int, AnyRow] = {}
    for trial in connection.execute(query):
        first.setdefault(trial.participant_id, trial)
    return list(first.values())


def trial_rows(connection: Connection, batch: Batch) -> Iterator[Json]:
    query = (
        select(trials, participants.c.setup, *people.c["pseudonym", "excluded_reason"])
        .add_columns(chains.c.number.label("chain"), nodes.c.failed_reason.label("cut"))
        .select_from(people.join(participants).join(trials))
        .outerjoin(nodes, nodes.c.trial_id == trials.c.id)
        .outerjoin(chains, chains.c.id == trials.c.chain_id)
        .where(participants.c.batch_id == batch.id)
        .order_by(participants.c.id, trials.c.number)
    )
    for trial in connection.execute(query):
        held = trial.response and trial.answered_at - trial.assigned_at
        marks = batch.marks(trial.response, trial.feedback, held) if trial.response else []
        yield {
            **labels(batch),
            **(trial.feedback or {}),
            **{key: (trial.response or {}).get(key) for key in Response.model_fields},
            **batch.task.trial_cells(trial.stimulus, trial.response, trial.setup),
            "participant": trial.pseudonym,
            "trial": trial.number,
            "kind": trial.kind,
            "chain": trial.chain,
            "iteration": trial.iteration,
            "status": trial.status,
            "reason": trial.failed_reason,
            "bonus": money.amount(trial.bonus),
            "flags": "; ".join(mark for mark in marks if ":" not in mark),
            "excluded": bool(trial.excluded_reason),
            "cut": bool(trial.cut),
            "assigned_at": _time(trial.assigned_at),
            "answered_at": _time(trial.answered_at),
        }


def participant_row(session: Session) -> Json:
    row = session.row
    return {
        **labels(session.batch),
        **(row.device or {}),
        "participant": row.pseudonym,
        "cohort": session.batch.cohort,
        "recruiter": row.recruiter,
        "outcome": session.state,
        "answered": row.answered,
        "hits": row.hits,
        "base_pay": session.base_pay,
        "bonus": session.bonus,
        "flags": "; ".join(session.flags),
        "excluded": row.excluded_reason,
        "consented_at": _time(row.consented_at),
        "finished_at": _time(row.finished_at),
    }


def question_rows(session: Session) -> Iterator[Json]:
    who = labels(session.batch) | {"participant": session.row.pseudonym}
    for question, answer in (session.row.closing or {}).items():
        yield who | {"question": question, "answer": answer}
