"""The ways to export. Each reads the database as of one moment."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection

from viewchain.experiments.database.connection import Database
from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.design.study import is_study
from viewchain.experiments.files.names import choose
from viewchain.experiments.files.output import staged
from viewchain.experiments.routing.batches import Batch, is_of_present_condition
from viewchain.experiments.routing.progress import Progress, progress
from viewchain.experiments.running.export import choosing
from viewchain.experiments.running.export.writing import write_data_set
from viewchain.experiments.store.opening import open_store
from viewchain.models.errors import InputError

Exported = tuple[list[Progress], list[Progress]]  # the batches written, and those left out


def export_study(
    folder: Path | str, out: Path | str, *, cohort: str | None = None, batches: Sequence[int] = ()
) -> Exported:
    """Write a study's data as a data set folder, as ``viewchain export`` does.

    Parameters
    ----------
    folder : path
        The study folder.
    out : path
        The data set folder to write.
    cohort : {"live", "pilot", "simulated"}, optional
        By default live if there is one, or else the one with most responses. Of each task, object
        and condition, the design last worked on is taken.
    batches : sequence of int
        Exactly these batches instead, as ``viewchain status`` numbers them.

    Returns
    -------
    written, left_out : list of Progress
        The batches that are in the data set, and the others that have data.
    """
    out = Path(out)
    if is_study(out):
        raise InputError(f"{out} is a study folder; give another --out, such as {out / 'data'}")
    chosen = Cohort(choose(cohort, Cohort, "cohort")) if cohort else None
    with open_store(folder, only_to_read=True) as store:
        return export(store.database, out, chosen, batches)


def export(
    database: Database, out: Path, cohort: Cohort | None = None, batch_ids: Sequence[int] = ()
) -> Exported:
    """Do `export_study` on a database that is open."""
    with database.read() as connection:
        available = _with_people(connection)
        if batch_ids:
            return _write(connection, choosing.numbered(available, batch_ids), available, out)
        chosen = choosing.latest(_of_present_conditions(connection, available), cohort)
        return _write(connection, chosen, available, out)


def export_task(database: Database, out: Path, task: str, *, cohort: str | None = None) -> Exported:
    """Write the fullest design of a task that shows no object, with all of its conditions."""
    with database.read() as connection:
        available = _with_people(connection)
        chosen = choosing.fullest(_of_present_conditions(connection, available), task, cohort)
        return _write(connection, chosen, available, out)


def export_every_design(database: Database, out: Path, cohort: Cohort) -> None:
    """Write all of a cohort's data, as data sets in folders of ``out``.

    The latest designs go in one called after the cohort, and each other batch in one of its own.
    """
    with database.read() as connection:
        available = _with_people(connection)
        together: list[Batch] = []
        for each in choosing.latest(_of_present_conditions(connection, available), cohort):
            if not any(choosing.clash(each.batch, other) for other in together):
                together.append(each.batch)
        data_sets = {str(cohort): together}
        for batch in (each.batch for each in available):
            if batch.cohort is cohort and batch not in together:
                data_sets[f"{cohort}-batch-{batch.id}"] = [batch]
        for name, batches in data_sets.items():
            (out / name).mkdir(parents=True)
            write_data_set(connection, batches, out / name)


def _with_people(connection: Connection) -> list[Progress]:
    return [each for each in progress(connection) if each.participants]


def _of_present_conditions(connection: Connection, available: list[Progress]) -> list[Progress]:
    """A condition that has left a pilot was never randomised against those that came after it.

    If a task has data from no other, they stay.
    """
    present = [each for each in available if is_of_present_condition(connection, each.batch)]
    superseded = {(e.batch.task.name, e.batch.cohort) for e in present if e.batch.condition}
    return [
        each
        for each in available
        if each in present or (each.batch.task.name, each.batch.cohort) not in superseded
    ]


def _write(
    connection: Connection, chosen: list[Progress], available: list[Progress], out: Path
) -> Exported:
    batches = [each.batch for each in chosen]
    choosing.require_compatible(batches)
    with staged(out, "export") as folder:
        write_data_set(connection, batches, folder)
    return chosen, [each for each in available if each not in chosen]
