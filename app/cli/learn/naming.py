"""`viewchain learn name`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from viewchain.app.cli.common import (
    NoReport,
    Objects,
    Out,
    Seed,
    Wcs,
    Yes,
    cell,
    print_result,
    print_table,
    track,
)
from viewchain.app.cli.learn import asking
from viewchain.app.cli.learn.domains import English, Format, Source
from viewchain.models.errors import InputError
from viewchain.simulations import defaults

if TYPE_CHECKING:
    from viewchain.simulations.learners import AskingOptions, Learner


def name(
    out: Out,
    learners: Annotated[
        list[str] | None,
        typer.Option("--learner", metavar="L", help=f"{asking.LEARNER}. Repeat for more."),
    ] = None,
    naming: Annotated[
        list[Path] | None,
        typer.Option(metavar="CSV", help="A model's earlier answers, as chip,word[,count]."),
    ] = None,
    wcs: Wcs = None,
    english: English = None,
    source: Source = None,
    form: Format = None,
    study: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Name this study's views, not the colors.")
    ] = None,
    objects: Objects = None,
    views: Annotated[int | None, typer.Option(min=1, help="Only the first so many views.")] = None,
    repeats: Annotated[
        int,
        typer.Option(min=1, max=defaults.MAX_REPEATS, help="Each with the words in a new order."),
    ] = defaults.REPEATS,
    prompts: asking.PromptsFile = None,
    base_url: asking.BaseUrl = None,
    key_env: asking.KeyEnv = None,
    concurrency: asking.Concurrency = defaults.CONCURRENCY,
    timeout: asking.Timeout = defaults.TIMEOUT_S,
    request: asking.Request = "{}",
    retries: asking.Retries = defaults.RETRIES,
    seed: Seed = defaults.SEED,
    dry_run: asking.DryRun = False,
    yes: Yes = False,
    no_report: NoReport = False,
) -> None:
    """Have models name the colors, and score them; or have one name a study's views."""
    from viewchain.simulations.learners import name_colors, open_domain, open_learner
    from viewchain.simulations.workers import Workers

    if study and (len(learners or ()) != 1 or naming or wcs or english or source or form):
        raise InputError("--study takes one --learner, and none of the options for color")
    if not study and (objects or views or not (learners or naming)):
        raise InputError("give --learner or --naming for color; --object and --views need --study")
    connection = asking.connection(base_url, key_env, concurrency, timeout, request)
    options = asking.options(prompts, retries=retries, dry_run=dry_run, yes=yes)
    # A list would keep every model's weights in memory until the last had had its turn.
    opened = iter([open_learner(each, connection) for each in learners or ()])
    if study:
        _name_views(
            next(opened),
            study,
            out,
            objects=objects or [],
            views=views,
            repeats=repeats,
            seed=seed,
            options=options,
        )
        return
    domain = open_domain("color", form=form, wcs=wcs, english=english, source=source)
    numbers = name_colors(
        opened,
        domain,
        out,
        naming=naming or (),
        repeats=repeats,
        seed=seed,
        asking=options,
        report=not no_report,
        workers=Workers(track=track),
    )
    _print_scores(numbers)
    print_result(numbers["notes"], out / ("summary.json" if no_report else "report.html"))


def _print_scores(numbers: dict[str, Any]) -> None:
    rows = [*numbers["learners"].values(), *filter(None, [numbers["english"]])]
    keys = (
        "words",
        "complexity",
        "accuracy",
        "epsilon",
        "ib_alignment",
        "wcs_alignment",
        "english_alignment",
        "english_gnid",
    )
    print_table(
        ("learner", *keys, "provenance"),
        (
            (row["learner"], *(cell(row.get(key), ".4f") for key in keys), row["provenance"])
            for row in rows
        ),
    )


def _name_views(
    learner: "Learner",
    folder: Path,
    out: Path,
    *,
    objects: list[str],
    views: int | None,
    repeats: int,
    seed: int,
    options: "AskingOptions",
) -> None:
    """Give the learner a study's naming task. The analyses know no study folder."""
    from viewchain.experiments.dataset.folder import mesh_path
    from viewchain.experiments.design.study import load_study
    from viewchain.experiments.running.lexicon import naming_task
    from viewchain.simulations.learners import name_views

    study = load_study(folder)
    names = list(dict.fromkeys(map(study.object_called, objects))) or study.objects
    if not names:
        raise InputError(f"{folder} has no objects; add one with `viewchain add-object`")
    found = name_views(
        learner,
        {name: study.mesh(name) for name in names},
        out,
        views=naming_task(study).first_views(views),
        words=naming_task(study).words,
        display=study.settings.display,
        mesh_files=[mesh_path(folder, name) for name in names],
        repeats=repeats,
        seed=seed,
        asking=options,
    )
    for name, each in found.chosen.items():
        named = each[each >= 0]
        typer.echo(f"{name}: {len(named):,} of {each.size:,} named. Words used: {len(set(named))}.")
    print_result(found.notes, out / "naming.csv")
    typer.echo(
        f"Its rows are {learner.provenance}. Fit them with `viewchain simulate DATA --naming`."
    )
