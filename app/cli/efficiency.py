"""Commands that measure how efficient naming is: for color, views or any other domain."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import (
    Jobs,
    NoReport,
    Objects,
    Out,
    Scheduler,
    Seed,
    Wcs,
    cell,
    print_table,
    start_work,
)
from viewchain.app.cli.data import Convention, Data, read_data
from viewchain.simulations import defaults

if TYPE_CHECKING:
    from viewchain.simulations.efficiency import Evaluation

color = typer.Typer(
    help="Color naming in the World Color Survey.", no_args_is_help=True, rich_markup_mode=None
)
cli = typer.Typer(
    help="The efficiency of naming in other domains.", no_args_is_help=True, rich_markup_mode=None
)


def _file(text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="CSV", help=text)


Folds = Annotated[int, typer.Option(help="For the least-informative source; 1 uses all languages.")]
Betas = Annotated[int, typer.Option(help="The number of points on the IB curve.")]
Restarts = Annotated[int, typer.Option(help="Of RKK+, for each number of words.")]
MinResponses = Annotated[
    float,
    typer.Option(min=0, help="Exclude a language with fewer major-term answers for any item."),
]
MajorOnly = Annotated[bool, typer.Option("--major-only", help="IB too sees only major terms.")]


@color.command("evaluate")
def evaluate_color(
    out: Out,
    wcs: Wcs = None,
    naming: Annotated[
        list[Path] | None, _file("Adds a language, as chip,word[,count][,provenance].")
    ] = None,
    source: Annotated[Path | None, _file("Your own source, as chip,probability.")] = None,
    salience: Annotated[Path | None, _file("Or one interpolated from chip,salience.")] = None,
    space: Annotated[
        str, typer.Option(metavar="lab|luv", help="The color space.")
    ] = defaults.COLOR_SPACE,
    variance: Annotated[float, typer.Option(help="σ² of a meaning.")] = defaults.COLOR_VARIANCE,
    perturb: Annotated[
        float, typer.Option(help="The variance of noise in the meanings.")
    ] = defaults.COLOR_PERTURBATION,
    folds: Folds = defaults.FOLDS,
    major_only: MajorOnly = False,
    major_chips: Annotated[
        int, typer.Option(min=1, help="A major term is the commonest word for this many.")
    ] = defaults.COLOR_MAJOR_CHIPS,
    added_major_chips: Annotated[
        int, typer.Option(min=1, help="The same, for --naming.")
    ] = defaults.COLOR_ADDED_MAJOR_CHIPS,
    min_responses: MinResponses = defaults.COLOR_MIN_RESPONSES,
    betas: Betas = defaults.CURVE_POINTS,
    restarts: Restarts = defaults.COLOR_RESTARTS,
    polish: Annotated[
        bool, typer.Option("--polish", help="Improve RKK+ beyond the paper's k-means.")
    ] = False,
    gaussians: Annotated[
        int, typer.Option(help="Random systems for each number of words.")
    ] = defaults.COLOR_GAUSSIANS,
    languages: Annotated[
        list[str] | None, typer.Option("--language", metavar="NAME", help="Put it in the figures.")
    ] = None,
    seed: Seed = defaults.SEED,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    no_report: NoReport = False,
) -> None:
    """Score the survey's languages by IB, IB-C and RKK+, and write a report."""
    from viewchain.experiments.dataset.wcs import download_wcs, read_wcs
    from viewchain.simulations.color import ColorOptions, evaluate_color, write_color
    from viewchain.simulations.efficiency import EvaluationOptions

    options = ColorOptions(
        space=space,
        variance=variance,
        perturb=perturb,
        gaussians=gaussians,
        added_major_items=added_major_chips,
    )
    rules = EvaluationOptions(
        folds=folds,
        betas=betas,
        restarts=restarts,
        polish=polish,
        major_items=major_chips,
        min_responses=min_responses,
        major_only=major_only,
        seed=seed,
    )
    workers = start_work("color", out, jobs, scheduler)
    survey = read_wcs(wcs or download_wcs())
    found = evaluate_color(
        survey, options, rules, naming or (), source, salience, languages or (), workers
    )
    write_color(found, out, not no_report, workers)
    _print(found.evaluation)
    shares = (f"{name} {each.share_best:.1%}" for name, each in found.rotations.items())
    typer.echo(f"Languages that beat all their hue rotations: {', '.join(shares)}.")
    typer.echo(f"Wrote {out / ('summary.json' if no_report else 'report.html')}")


@cli.command()
def domain(
    naming: Annotated[list[Path], _file("As item,word[,count][,language]. Repeat for more.")],
    out: Out,
    meanings: Annotated[Path | None, _file("item, and its weight on each state.")] = None,
    features: Annotated[Path | None, _file("Or item, and its features.")] = None,
    distances: Annotated[Path | None, _file("Or item, and its distance to each item.")] = None,
    variance: Annotated[float | None, typer.Option(help="σ², for features or distances.")] = None,
    source: Annotated[Path | None, _file("Your own source, as item,probability.")] = None,
    folds: Folds = defaults.FOLDS,
    major_only: MajorOnly = False,
    major_items: Annotated[
        int, typer.Option(min=1, help="A major term is the commonest word for this many.")
    ] = defaults.MAJOR_ITEMS,
    min_responses: MinResponses = defaults.MIN_RESPONSES,
    betas: Betas = defaults.CURVE_POINTS,
    restarts: Restarts = defaults.RESTARTS,
    seed: Seed = defaults.SEED,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Score languages on a semantic domain of your own."""
    from viewchain.simulations.efficiency import EvaluationOptions
    from viewchain.simulations.efficiency.domains import evaluate_domain, write_domains

    options = EvaluationOptions(
        folds=folds,
        betas=betas,
        restarts=restarts,
        major_items=major_items,
        min_responses=min_responses,
        major_only=major_only,
        seed=seed,
    )
    workers = start_work("efficiency", out, jobs, scheduler)
    found = evaluate_domain(
        naming,
        meanings=meanings,
        features=features,
        distances=distances,
        variance=variance,
        source=source,
        options=options,
        workers=workers,
    )
    write_domains([found], out, workers=workers)
    _print(found.evaluation)
    typer.echo(f"Wrote {out / 'report.html'}")


@cli.command()
def views(
    data: Data,
    out: Out,
    objects: Objects = None,
    sigma_p: Annotated[
        float, typer.Option(help="A meaning's variance.")
    ] = defaults.VIEW_MEANING_VARIANCE,
    convention: Convention = None,
    betas: Betas = defaults.CURVE_POINTS,
    seed: Seed = defaults.SEED,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Place the names of each object's views on its own information plane."""
    from viewchain.simulations.efficiency import EvaluationOptions
    from viewchain.simulations.efficiency.domains import view_domains, write_domains

    options = EvaluationOptions(betas=betas, seed=seed)
    workers = start_work("efficiency", out, jobs, scheduler)
    dataset = read_data(data, out, convention, with_trials=False)
    domains = view_domains(
        dataset, objects=objects or (), sigma_p=sigma_p, options=options, workers=workers
    )
    write_domains(domains, out, workers=workers)
    for each in domains:
        typer.echo(f"{each.name}:")
        _print(each.evaluation)
    typer.echo(f"Wrote {out / 'report.html'}")


def _print(evaluation: "Evaluation") -> None:
    from viewchain.simulations.efficiency.evaluation import MEASURES

    print_table(
        ("source", "model", *MEASURES),
        (
            (source, model, *(cell(means[measure], ".3f") for measure in MEASURES))
            for source, scored in evaluation.by_source.items()
            for model, means in scored.means().items()
        ),
    )
    folds = f"in {evaluation.folds} folds" if evaluation.folds > 1 else "not cross-validated"
    typer.echo(
        f"Languages counted: {len(evaluation.counted)}, with the least-informative source (li) "
        f"{folds}. Excluded: {len(evaluation.excluded)}. "
        f"Provenance: {', '.join(evaluation.provenance)}."
    )
    for note in evaluation.notes():
        typer.echo(note)
    source, scored = evaluation.main_source, evaluation.main
    columns = ("complexity", "accuracy", *MEASURES)
    print_table(
        (f"added, by ib under {source}", *columns),
        (
            (
                each.name,
                *(cell(getattr(scored.scores[each.name]["ib"], key), ".3f") for key in columns),
            )
            for each in evaluation.systems
            if each.role == "added"
        ),
    )
