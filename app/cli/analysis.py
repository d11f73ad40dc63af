"""Commands that turn data into results."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import collection
from app.cli.common import Seed, print_table, track
from models import ViewModel


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter(
            "give one number, such as 1.5; repeat the option for more"
        ) from None


def _grid(name: str, meaning: str) -> typer.models.OptionInfo:
    return typer.Option(
        name,
        metavar="X",
        parser=_number,
        help=f"{meaning} Repeat it to give a grid in place of the default.",
    )


def simulate(
    data: Annotated[Path, typer.Argument(help="A data set folder, or a study folder.")],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    objects: Annotated[
        list[str] | None, typer.Option("--object", metavar="NAME", help="By default, all.")
    ] = None,
    betas: Annotated[list[float] | None, _grid("--beta", "The IB trade-off.")] = None,
    sigma_ps: Annotated[list[float] | None, _grid("--sigma-p", "A meaning's variance.")] = None,
    sigma_ss: Annotated[list[float] | None, _grid("--sigma-s", "A percept's variance.")] = None,
    permutations: Annotated[int, typer.Option(min=0, help="0 skips the test.")] = 10_000,
    ib_steps: Annotated[
        int | None, typer.Option(min=0, help="Stop IB after this many plain updates.")
    ] = None,
    lattice_points: Annotated[int, typer.Option(help="Model views.")] = ViewModel.lattice_points,
    fine_points: Annotated[int, typer.Option(help="Points of a KDE.")] = ViewModel.fine_points,
    naming_variance: Annotated[
        float, typer.Option(help="Smooths the words.")
    ] = ViewModel.naming_variance,
    kde_variance: Annotated[
        float, typer.Option(help="Smooths the responses.")
    ] = ViewModel.kde_variance,
    seed: Seed = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="By default, one for each core.")] = None,
    no_report: Annotated[
        bool, typer.Option("--no-report", help="Skip it and the figures.")
    ] = False,
) -> None:
    """Fit the Information Bottleneck model to memory and naming data, and write a report."""
    from experiments.dataset import read_dataset
    from experiments.study import is_study
    from simulations.views import fit_views, write_results
    from simulations.views.results import summary
    from simulations.workers import Workers

    model = ViewModel(
        tuple(betas or ViewModel.betas),
        tuple(sigma_ps or ViewModel.sigma_ps),
        tuple(sigma_ss or ViewModel.sigma_ss),
        ib_steps,
        lattice_points,
        fine_points,
        naming_variance,
        kde_variance,
    )
    if is_study(data):
        collection.export(data, out / "data")
        data = out / "data"
    fit = fit_views(
        read_dataset(data), model, objects or (), permutations, seed, Workers(jobs, track)
    )
    write_results(fit, out, report=not no_report)

    numbers = summary(fit)["objects"]
    columns = ("r", "p_value", "one_word_r", "jsd", "beta", "sigma_p", "sigma_s")
    print_table(
        ("object", *columns, "provenance"),
        (
            (
                name,
                *("-" if each[key] is None else f"{each[key]:.3g}" for key in columns),
                ", ".join(each["provenance"]),
            )
            for name, each in numbers.items()
        ),
    )
    for name, each in numbers.items():
        for note in each["notes"]:
            typer.echo(f"{name}: {note}")
    for reason in fit.left_out.values():
        typer.echo(f"Not fitted: {reason}.", err=True)
    typer.echo(f"Wrote {out / ('fit.json' if no_report else 'report.html')}")
