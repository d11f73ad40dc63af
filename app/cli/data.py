"""How commands are given a data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import collection

if TYPE_CHECKING:
    from experiments.dataset import DataSet

Data = Annotated[Path, typer.Argument(help="A data set folder, or a study folder.")]
Convention = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Of views that are not in qx, qy, qz, qw: wxyz, xyzw, matrix, degrees or radians.",
    ),
]


def data_folder(data: Path, out: Path) -> Path:
    """A study is exported first."""
    from experiments.study import is_study

    if not is_study(data):
        return data
    collection.export(data, out / "data")
    return out / "data"


def read_data(
    data: Path, out: Path, convention: str | None, naming: Path | None = None
) -> "DataSet":
    from experiments.dataset import read_dataset

    return read_dataset(data_folder(data, out), naming, convention)
