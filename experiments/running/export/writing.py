"""The files of a data set."""

import json
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import Connection

from viewchain.experiments.dataset.folder import FORMAT, mesh_path
from viewchain.experiments.files.tables import write_table
from viewchain.experiments.people.roster import roster
from viewchain.experiments.routing.batches import Batch, find_batches, get_mesh
from viewchain.experiments.running.export import rows
from viewchain.experiments.session.admission import Device
from viewchain.experiments.tasks import Json, Task
from viewchain.experiments.tasks.stimulus_kinds import StimulusKind

_CODEBOOK = Path(__file__).with_name("codebook")
_PARTICIPANT_COLUMNS = (
    *("participant", "task", "object", "condition", "cohort", "recruiter", "outcome"),
    *("answered", "hits", "base_pay", "bonus", "flags", "excluded", *Device.model_fields),
    *("consented_at", "finished_at", "provenance"),
)


def write_data_set(connection: Connection, batches: list[Batch], folder: Path) -> None:
    """Write batches that can share a data set into an empty folder."""
    kind = next((batch.task.kind for batch in batches if batch.task.kind), None)
    tasks = _tasks_with_tables(connection, batches, kind)
    for task in tasks:
        own = [batch for batch in batches if batch.task.name == task.name]
        _write_task_table(connection, task, own, folder)
    _write_trials(connection, tasks, batches, folder)
    _write_people(connection, batches, folder)
    _write_other_tables(tasks, batches, kind, folder)
    _write_meshes(connection, batches, folder)
    _write_codebook(tasks, folder)
    _write_description(batches, kind, folder)


def _tasks_with_tables(
    connection: Connection, batches: list[Batch], kind: StimulusKind | None
) -> list[Task]:
    """Every task that the study has served, so that its exports all have the same files."""
    served = [batch.task for batch in find_batches(connection)]
    kind = kind or next((task.kind for task in reversed(served) if task.kind), None)
    tasks = {task.name: task for task in served if task.kind in (None, kind)}
    return list((tasks | {batch.task.name: batch.task for batch in batches}).values())


def _write_task_table(
    connection: Connection, task: Task, batches: list[Batch], folder: Path
) -> None:
    columns = [*task.table_columns(), "condition", "participant", "answered_at", "provenance"]
    nodes = (row for batch in batches for row in rows.node_rows(connection, batch))
    if task.kind:
        write_table(
            folder / f"{task.name}.csv", ["object", *columns], task.kind.with_derived_cells(nodes)
        )
    else:
        write_table(folder / f"{task.name}.csv", columns, nodes)


def _write_trials(
    connection: Connection, tasks: list[Task], batches: list[Batch], folder: Path
) -> None:
    every_design = [*tasks, *(batch.task for batch in batches)]
    columns = (
        *("participant", "task", "object", "condition", "trial", "kind", "chain", "iteration"),
        *("status", "reason"),
        *dict.fromkeys(column for task in every_design for column in task.trial_columns()),
        *("response_ms", "input", "bonus", "flags", "excluded", "cut"),
        *("assigned_at", "answered_at", "provenance"),
    )
    trials = (row for batch in batches for row in rows.trial_rows(connection, batch))
    write_table(folder / "trials.csv", columns, trials)


def _write_people(connection: Connection, batches: list[Batch], folder: Path) -> None:
    exported = {batch.id for batch in batches}
    sessions = [s for s in roster(connection) if s.batch.id in exported and not s.row.withdrawn_at]
    write_table(
        folder / "participants.csv", _PARTICIPANT_COLUMNS, map(rows.participant_row, sessions)
    )
    write_table(
        folder / "questions.csv",
        ("participant", "task", "object", "condition", "question", "answer", "provenance"),
        (row for session in sessions for row in rows.question_rows(session)),
    )


def _write_other_tables(
    tasks: list[Task], batches: list[Batch], kind: StimulusKind | None, folder: Path
) -> None:
    content: dict[str, list[Json]] = defaultdict(list)
    for batch in batches:
        for file, own in batch.task.other_tables().items():
            content[file] += [rows.labels(batch) | row for row in own]
    for task in tasks:
        for file, own in task.other_tables().items():
            write_table(folder / file, ("object", *own[0], "condition"), content[file])
    for file, own in (kind.other_tables() if kind else {}).items():
        write_table(folder / file, list(own[0]), own)


def _write_meshes(connection: Connection, batches: list[Batch], folder: Path) -> None:
    for batch in batches:
        if batch.design.mesh:
            path = mesh_path(folder, batch.object)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(get_mesh(connection, batch.design.mesh) or b"")


def _write_codebook(tasks: list[Task], folder: Path) -> None:
    kinds = {task.kind.name for task in tasks if task.kind}
    parts = [
        _CODEBOOK / "common.md",
        *(_CODEBOOK / f"{name}.md" for name in kinds),
        *(task.folder() / "codebook.md" for task in tasks),
    ]
    codebook = "\n".join(part.read_text("utf-8") for part in parts)
    (folder / "codebook.md").write_text(codebook, "utf-8")


def _write_description(batches: list[Batch], kind: StimulusKind | None, folder: Path) -> None:
    description = {
        "format": FORMAT,
        "viewchain": version("viewchain"),
        "cohort": batches[0].cohort,
        **(kind.description() if kind else {}),
        "batches": [
            {
                "id": batch.id,
                **rows.labels(batch),
                "mesh_sha256": batch.design.mesh,
                "design": batch.design.stored(),
            }
            for batch in batches
        ],
    }
    (folder / "study.json").write_text(json.dumps(description, indent=2), "utf-8")
