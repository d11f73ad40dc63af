"""From the database to a data set folder."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from sqlalchemy import Connection, select

from experiments import money
from experiments.admission import Device
from experiments.batches import Batch, get_mesh
from experiments.database import Database
from experiments.dataset.folder import FORMAT, mesh_path
from experiments.dataset.output import staged
from experiments.dataset.tables import write_table
from experiments.dataset.views import with_angles
from experiments.progress import Progress, progress
from experiments.roster import Session, roster
from experiments.tables import Cohort, chains, nodes, participants, people, trials
from experiments.tasks import TASKS, Json, Naming
from models.errors import InputError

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
    for first in batches:
        for second in batches:
            if first.cohort is not second.cohort:
                clash = "are of different cohorts"
            elif first.id == second.id or first.object != second.object:
                continue
            elif first.task.name == second.task.name:
                clash = f"are different designs of {first.task.name} on {first.object}"
            elif first.design.mesh != second.design.mesh:
                clash = f"showed different meshes of {first.object}"
            else:
                continue
            raise InputError(
                f"batches {first.id} and {second.id} {clash}, so they cannot share a data set; "
                "choose with `viewchain export --batch`, from the list in `viewchain status`"
            )
    return batches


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
    (folder / "codebook.md").write_bytes((files("experiments") / "codebook.md").read_bytes())
    description = {
        "format": FORMAT,
        "viewchain": version("viewchain"),
        "cohort": batches[0].cohort,
        "batches": [
            {"id": b.id, **_labels(b), "mesh_sha256": b.design.mesh, "design": b.design.settings()}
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
    labels = _labels(batch)
    for node in connection.execute(query):
        who = {"participant": node.pseudonym, "answered_at": _time(node.answered_at)}
        for row in batch.task.rows(node.number, node.iteration, node.payload):
            yield labels | row | who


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
