"""From the database to a data set folder."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from itertools import combinations
from pathlib import Path

from sqlalchemy import Connection, select

from viewchain.experiments import money
from viewchain.experiments.database.connection import AnyRow, Database
from viewchain.experiments.database.tables import (
    Cohort,
    Status,
    chains,
    nodes,
    participants,
    people,
    trials,
)
from viewchain.experiments.dataset.folder import FORMAT, mesh_path
from viewchain.experiments.dataset.views import with_angles
from viewchain.experiments.files.output import staged
from viewchain.experiments.files.tables import write_table
from viewchain.experiments.people.roster import Session, roster
from viewchain.experiments.routing.batches import Batch, get_mesh
from viewchain.experiments.routing.progress import Progress, progress
from viewchain.experiments.session.admission import Device
from viewchain.experiments.tasks import TASKS, Json, Naming
from viewchain.models.errors import InputError

_WHO_COLUMNS = ("participant", "answered_at", "provenance")
_TRIAL_COLUMNS = (
    *("participant", "task", "object", "trial", "kind", "chain", "iteration", "status", "reason"),
    *dict.fromkeys(column for task in TASKS.values() for column in task.trial_columns),
    *("response_ms", "input", "bonus", "flags", "excluded", "cut"),
    *("assigned_at", "answered_at", "provenance"),
)
_PARTICIPANT_COLUMNS = (
    *("participant", "task", "object", "cohort", "recruiter", "outcome", "answered", "hits"),
    *("base_pay", "bonus", "flags", "excluded", *Device.model_fields),
    *("consented_at", "finished_at", "provenance"),
)


def export(
    database: Database,
    out: Path,
    cohort: Cohort | None = None,
    batch_ids: Sequence[int] = (),
) -> tuple[list[Progress], list[Progress]]:
    """Write one cohort's data, as of one moment. Returns the batches written and those left out.

    By default that is the live cohort if there is one, or else the one with most responses; and of
    each task and object, the design last worked on.
    """
    with database.read() as connection, staged(out, "export") as folder:
        available = [each for each in progress(connection) if each.participants]
        chosen = _named(available, batch_ids) if batch_ids else _latest(available, cohort)
        _write(connection, _compatible([each.batch for each in chosen]), folder)
    return chosen, [each for each in available if each not in chosen]


def export_every_design(database: Database, out: Path, cohort: Cohort) -> None:
    """Write all of a cohort's data, as data sets in folders of ``out``.

    The latest designs go in one called after the cohort, and each other batch in one of its own.
    """
    with database.read() as connection:
        available = [each for each in progress(connection) if each.participants]
        together: list[Batch] = []
        for each in _latest(available, cohort):
            if not any(_clash(each.batch, other) for other in together):
                together.append(each.batch)
        data_sets = {str(cohort): together}
        for batch in (each.batch for each in available):
            if batch.cohort is cohort and batch not in together:
                data_sets[f"{cohort}-batch-{batch.id}"] = [batch]
        for name, batches in data_sets.items():
            (out / name).mkdir(parents=True)
            _write(connection, batches, out / name)


def _named(available: list[Progress], batch_ids: Sequence[int]) -> list[Progress]:
    by_id = {each.batch.id: each for each in available}
    for batch_id in batch_ids:
        if batch_id not in by_id:
            raise InputError(f"batch {batch_id} has no data; `viewchain status` lists the batches")
    return [by_id[batch_id] for batch_id in sorted(set(batch_ids))]


def _latest(available: list[Progress], cohort: Cohort | None) -> list[Progress]:
    def rank(cohort: Cohort) -> tuple[bool, int]:
        return cohort is Cohort.LIVE, sum(
            e.responses for e in available if e.batch.cohort is cohort
        )

    cohort = cohort or max({each.batch.cohort for each in available}, key=rank, default=None)
    latest = {
        (each.batch.task.name, each.batch.object): each
        for each in sorted(available, key=lambda each: (each.responses > 0, each.last_seen))
        if each.batch.cohort is cohort
    }
    if not latest:
        raise InputError(
            f"the study has no {cohort or 'collected'} data; `viewchain status` shows what it has"
        )
    return [latest[key] for key in sorted(latest)]


def _compatible(batches: list[Batch]) -> list[Batch]:
    for first, second in combinations(batches, 2):
        if clash := _clash(first, second):
            raise InputError(
                f"batches {first.id} and {second.id} {clash}, so they cannot share a data set; "
                "choose with `viewchain export --batch`, from the list in `viewchain status`"
            )
    return batches


def _clash(first: Batch, second: Batch) -> str | None:
    """Why two batches cannot be in one data set, if so."""
    if first.cohort is not second.cohort:
        return "are of different cohorts"
    if first.object != second.object:
        return None
    if first.task.name == second.task.name:
        return f"are different designs of {first.task.name} on {first.object}"
    if first.design.mesh != second.design.mesh:
        return f"showed different meshes of {first.object}"
    return None


def _write(connection: Connection, batches: list[Batch], folder: Path) -> None:
    for name, task in TASKS.items():
        rows = (row for b in batches if b.task.name == name for row in _node_rows(connection, b))
        write_table(
            folder / f"{name}.csv",
            (*["object"] * task.shows_object, *task.columns, *_WHO_COLUMNS),
            with_angles(rows) if task.shows_object else rows,
        )
    write_table(
        folder / "trials.csv",
        _TRIAL_COLUMNS,
        (row for batch in batches for row in _trial_rows(connection, batch)),
    )
    exported = {batch.id for batch in batches}
    sessions = [s for s in roster(connection) if s.batch.id in exported and not s.row.withdrawn_at]
    write_table(folder / "participants.csv", _PARTICIPANT_COLUMNS, map(_participant_row, sessions))
    write_table(
        folder / "questions.csv",
        ("participant", "task", "object", "question", "answer", "provenance"),
        (
            {**_labels(s.batch), "participant": s.row.pseudonym, "question": name, "answer": answer}
            for s in sessions
            for name, answer in (s.row.closing or {}).items()
        ),
    )
    write_table(
        folder / "lexicon.csv",
        ("object", "word"),
        (
            {"object": batch.object, "word": word}
            for batch in batches
            if isinstance(batch.task, Naming)
            for word in batch.task.words
        ),
    )
    for batch in batches:
        if batch.design.mesh:
            path = mesh_path(folder, batch.object)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(get_mesh(connection, batch.design.mesh) or b"")
    (folder / "codebook.md").write_bytes(
        (files("viewchain.experiments.running") / "codebook.md").read_bytes()
    )
    description = {
        "format": FORMAT,
        "viewchain": version("viewchain"),
        "cohort": batches[0].cohort,
        "batches": [
            {"id": b.id, **_labels(b), "mesh_sha256": b.design.mesh, "design": b.design.stored()}
            for b in batches
        ],
    }
    (folder / "study.json").write_text(json.dumps(description, indent=2), "utf-8")


def _labels(batch: Batch) -> Json:
    return {"task": batch.task.name, "object": batch.object, "provenance": batch.provenance}


def _time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def _node_rows(connection: Connection, batch: Batch) -> Iterator[Json]:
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
            yield _labels(batch) | row | _who(node)
    if batch.task.every_answer_counts:
        for trial in _answers_outside_chains(connection, batch):
            payload = batch.task.judge(trial.stimulus, trial.response).payload or {}
            for row in batch.task.rows(0, batch.task.first_row, payload):
                yield _labels(batch) | row | _who(trial)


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


def _trial_rows(connection: Connection, batch: Batch) -> Iterator[Json]:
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
            **_labels(batch),
            **(trial.feedback or {}),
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


def _participant_row(session: Session) -> Json:
    row = session.row
    return {
        **_labels(session.batch),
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
