"""Commands that turn data into results."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from viewchain.app.cli.common import (
    Jobs,
    NoReport,
    Objects,
    Out,
    Scheduler,
    Seed,
    cell,
    print_result,
    print_table,
    start_work,
)
from viewchain.app.cli.data import Convention, Data, Period, read_data
from viewchain.models import CircleModel, InputError, ViewModel
from viewchain.simulations import defaults

if TYPE_CHECKING:
    from viewchain.experiments.dataset import DataSet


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


Against = Annotated[
    Path | None,
    typer.Option(metavar="OTHER", help="A second data set or study, to compare with the first."),
]


def _by_space(setting: str) -> str:
    """Say what a setting of the model is by default."""
    on_the_sphere, on_a_circle = getattr(ViewModel, setting), getattr(CircleModel, setting)
    return f"{on_the_sphere} on the sphere, {on_a_circle} on a circle"


LatticePoints = Annotated[
    int | None, typer.Option(help=f"Model views: {_by_space('lattice_points')}.")
]
FinePoints = Annotated[
    int | None, typer.Option(help=f"Points of a KDE: {_by_space('fine_points')}.")
]
NamingVariance = Annotated[
    float | None,
    typer.Option(
        help=f"Smooths the words: {_by_space('naming_variance')}. By default, theories try several."
    ),
]
KdeVariance = Annotated[
    float | None, typer.Option(help=f"Smooths the responses: {_by_space('kde_variance')}.")
]


def analyze(
    data: Data,
    out: Out,
    objects: Objects = None,
    against: Against = None,
    modes: Annotated[
        str | None,
        typer.Option(metavar="N|best", help="How many modes to find: 6, or on a circle the best."),
    ] = None,
    bootstrap: Annotated[
        int, typer.Option(help="Samples of the chains; 100 or more.")
    ] = defaults.BOOTSTRAP,
    rotations: Annotated[
        int, typer.Option(help="Random rotations for each test.")
    ] = defaults.ROTATIONS,
    roll_sd: Annotated[float, typer.Option(help="Smooths roll, in radians.")] = defaults.ROLL_SD,
    lattice_points: LatticePoints = None,
    fine_points: FinePoints = None,
    naming_variance: NamingVariance = None,
    kde_variance: KdeVariance = None,
    seed: Seed = defaults.SEED,
    convention: Convention = None,
    period: Period = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_report: NoReport = False,
) -> None:
    """Find where memory drifts, whether chains mix, the prior, and how conditions differ."""
    from viewchain.simulations.views import AnalysisOptions, analyze_views, write_analysis

    options = AnalysisOptions(
        modes=_mode_count(modes),
        bootstrap=bootstrap,
        rotations=rotations,
        roll_sd=roll_sd,
        lattice_points=lattice_points,
        fine_points=fine_points,
        naming_variance=naming_variance,
        kde_variance=kde_variance,
        seed=seed,
    )
    workers = start_work("analyze", out, jobs, scheduler)
    dataset = _read(data, against, out, convention=convention, period=period)
    analysis = analyze_views(dataset, options, objects or (), workers)
    results = write_analysis(analysis, out, not no_report, workers)

    numbers = results["objects"]
    header = (
        "object",
        "chains",
        "converged_at",
        "mixing",
        "best_mode_count",
        "entropy_fall",
        "p_of_fall",
        "provenance",
    )
    print_table(
        header,
        (
            (
                name,
                each.get("convergence", {}).get("verdict", "-"),
                cell(each["converged_at"]),
                each.get("mixing", {}).get("verdict", "-"),
                cell(each.get("best_mode_count")),
                *(cell(each.get("naming_entropy", {}).get(key)) for key in ("fall", "p_value")),
                ", ".join(each["provenance"]),
            )
            for name, each in numbers.items()
        ),
    )
    gaps = (analysis.left_out, *(each.left_out for each in analysis.objects.values()))
    flags = analysis.flagged.sentences() if analysis.flagged else []
    print_result(
        [*_findings(numbers), *_left_out(gaps), *flags, *_comparisons(results)],
        out / ("analysis.json" if no_report else "report.html"),
    )


def simulate(
    data: Data,
    out: Out,
    objects: Objects = None,
    against: Against = None,
    betas: Annotated[list[float] | None, _grid("--beta", "The IB trade-off.")] = None,
    sigma_ps: Annotated[list[float] | None, _grid("--sigma-p", "A meaning's variance.")] = None,
    sigma_ss: Annotated[list[float] | None, _grid("--sigma-s", "A percept's variance.")] = None,
    space: Annotated[
        str | None,
        typer.Option(
            metavar="sphere|so3",
            help="For 3D views: so3 predicts roll with position. Angles are on a circle.",
        ),
    ] = None,
    permutations: Annotated[
        int, typer.Option(min=0, help="0 skips the test.")
    ] = defaults.PERMUTATIONS,
    bootstrap: Annotated[
        int, typer.Option(help="For intervals. 0 skips the theories.")
    ] = defaults.BOOTSTRAP,
    ib_steps: Annotated[
        int | None, typer.Option(min=0, help="Stop IB after this many plain updates.")
    ] = None,
    sampled_percepts: Annotated[
        bool, typer.Option("--sampled-percepts", help="Draw each step's view from the belief.")
    ] = False,
    source: Annotated[
        str, typer.Option(metavar="uniform|canonical|CSV", help="How often each view is meant.")
    ] = defaults.SOURCE,
    naming: Annotated[
        Path | None, typer.Option(metavar="CSV", help="In place of naming.csv, such as a model's.")
    ] = None,
    lattice_points: LatticePoints = None,
    fine_points: FinePoints = None,
    naming_variance: NamingVariance = None,
    kde_variance: KdeVariance = None,
    seed: Seed = defaults.SEED,
    convention: Convention = None,
    period: Period = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_report: NoReport = False,
) -> None:
    """Compare theories of memory bias, fit the paper's model, and write a report."""
    from viewchain.simulations.views import build_model, fit_views, write_results
    from viewchain.simulations.views.fitting.finding import rankings_across

    workers = start_work("simulate", out, jobs, scheduler)
    dataset = _read(data, against, out, convention=convention, period=period, naming=naming)
    model = build_model(
        dataset,
        space=space,
        betas=betas or None,
        sigma_ps=sigma_ps or None,
        sigma_ss=sigma_ss or None,
        ib_steps=ib_steps,
        lattice_points=lattice_points,
        fine_points=fine_points,
        naming_variance=naming_variance,
        kde_variance=kde_variance,
        sampled_percepts=sampled_percepts,
    )
    fit = fit_views(
        dataset,
        model,
        objects=objects or (),
        permutations=permutations,
        seed=seed,
        workers=workers,
        bootstrap=bootstrap,
        source=source,
    )
    results = write_results(fit, out, not no_report, workers)

    numbers = results["objects"]
    columns = ("r", "p_value", "one_word_r", "jsd", "beta", "sigma_p", "sigma_s")
    print_table(
        ("object", "winner", "gain", *columns, "provenance"),
        (
            (
                name,
                *_winner(each["theories"]),
                *(cell(each[key]) for key in columns),
                ", ".join(each["provenance"]),
            )
            for name, each in numbers.items()
        ),
    )
    lines = _findings(numbers)
    lines += [" ".join(sentences) for _, _, sentences in rankings_across(results)]
    lines += _left_out([each.left_out for each in fit.objects.values()])
    lines += [f"Not fitted: {reason}." for reason in fit.left_out.values()]
    lines += _comparisons(results)
    print_result(lines, out / ("fit.json" if no_report else "report.html"))


def _read(
    data: Path,
    against: Path | None,
    out: Path,
    *,
    convention: str | None,
    period: float | None,
    naming: Path | None = None,
) -> "DataSet":
    """Read a data set, or two as the conditions of one. ``naming`` is for the first."""
    from viewchain.experiments.dataset.joining import folder_labels, join_datasets

    first = read_data(data, out, convention, naming, period=period)
    if against is None:
        return first
    second = read_data(against, out / "against", convention, period=period)
    # A study is read from its export, but is known by its own folder's name.
    return join_datasets(first, second, labels=folder_labels(data, against))


def _winner(contest: dict[str, Any] | None) -> tuple[str, str]:
    """Return the winning theory, and its gain in bits a trial."""
    if not contest:
        return "-", "-"
    return contest["winner"], cell(contest["models"][contest["winner"]]["gain"]["value"])


def _mode_count(text: str | None) -> int | Literal["usual"] | None:
    if text is None:
        return "usual"
    if text.isdecimal():
        return int(text)
    if text.casefold() == "best":
        return None
    raise InputError(f"--modes is {text!r}; give a whole number, or best")


def _comparisons(results: dict[str, Any]) -> list[str]:
    """Return each comparison's finding, a sentence a line, and then its notes."""
    lines = []
    for each in results["comparisons"]:
        verdict, *details = each["finding"]
        lines.append(f"\n{each['object']}: {verdict}")
        lines += [f"  {sentence}" for sentence in (*details, *each["notes"])]
    gaps = results["not_compared"].items()
    return lines + [f"Not compared: {what}, since {why}." for what, why in gaps]


def _findings(numbers: dict[str, Any]) -> list[str]:
    """Return each object's finding, and then its notes."""
    lines = []
    for name, each in numbers.items():
        lines.append(f"\n{name}: {' '.join(each['finding'])}")
        lines += [f"{name}: {note}" for note in each["notes"]]
    return lines


def _left_out(gaps: Iterable[dict[str, str]]) -> list[str]:
    lines = (f"Left out: {what}, since {why}." for gap in gaps for what, why in gap.items())
    return list(dict.fromkeys(lines))
