"""How the commands are told what is named."""

from pathlib import Path
from typing import Annotated

import typer

Format = Annotated[
    str | None,
    typer.Option("--format", help="For color: srgb, lab or image. For shepard: numbers or image."),
]
English = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Human naming to align to, as chip,word[,count].")
]
Source = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="As chip,probability; by default the least informative."),
]
