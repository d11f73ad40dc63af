"""How the commands are told what is named."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from viewchain.simulations.learners import Domain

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


def open_domain(
    name: str, form: str | None, wcs: Path | None, english: Path | None, source: Path | None
) -> "Domain":
    from viewchain.experiments.dataset.learning import DOMAINS
    from viewchain.experiments.dataset.wcs import download_wcs, read_wcs
    from viewchain.experiments.files.names import choose
    from viewchain.simulations.learners import color_domain, shepard_domain

    if choose(name.lower().replace("colour", "color"), DOMAINS, "domain") == "color":
        return color_domain(read_wcs(wcs or download_wcs()), form, english, source)
    if english or source:
        raise InputError("--english and --source are for the color domain")
    return shepard_domain(form)
