"""How commands are given a data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli import collection
from viewchain.app.cli.common import open_store

if TYPE_CHECKING:
    from viewchain.experiments.dataset import DataSet

Data = Annotated[Path, typer.Argument(help="A data set folder, or a study folder.")]
Convention = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Of views that are not in qx, qy, qz, qw: wxyz, xyzw, matrix, degrees or radians.",
    ),
]
Period = Annotated[
    float | None,
    typer.Option(
        metavar="DEGREES",
        help="After which a circle's stimulus repeats: 360, unless the data set says.",
    ),
]


def read_data(
    data: Path,
    out: Path,
    convention: str | None,
    naming: Path | None = None,
    *,
    period: float | None = None,
    with_trials: bool = True,
) -> "DataSet":
    """A study is exported first."""
    from viewchain.experiments.dataset import read_dataset
    from viewchain.experiments.design.study import is_study

    if is_study(data):
        collection.export(data, out / "data")
        data = out / "data"
    return read_dataset(data, naming, convention, period=period, with_trials=with_trials)


def task_table(data: Path, out: Path, task: str, cohort: str | None) -> Path:
    """The file itself, or a data set's table of a task. A study's is exported first."""
    from viewchain.experiments.dataset.folder import find_table
    from viewchain.experiments.design.study import is_study

    if is_study(data):
        from viewchain.experiments.running.export import export_task

        with open_store(data, only_to_read=True) as store:
            exported = export_task(store.database, out / "data", task, cohort=cohort)
        collection.print_export(out / "data", exported)
        data = out / "data"
    return (find_table(data, f"{task}.csv") or data / f"{task}.csv") if data.is_dir() else data
