"""`viewchain learn name`."""

from pathlib import Path
from typing import Annotated, Any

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
    start_work,
)
from viewchain.app.cli.learn import asking
from viewchain.app.cli.learn.domains import English, Format, Source, open_domain
from viewchain.models.errors import InputError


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
        int, typer.Option(min=1, max=100, help="Each with the words in a new order.")
    ] = 1,
    prompts: asking.PromptsFile = None,
    base_url: asking.BaseUrl = None,
    key_env: asking.KeyEnv = None,
    concurrency: asking.Concurrency = 4,
    timeout: asking.Timeout = 120,
    request: asking.Request = "{}",
    retries: asking.Retries = 2,
    seed: Seed = 0,
    dry_run: asking.DryRun = False,
    yes: Yes = False,
    no_report: NoReport = False,
) -> None:
    """Have models name the colors, and score them; or have one name a study's views."""
    from viewchain.experiments.dataset.domains import read_languages
    from viewchain.experiments.files.text import file_hashes
    from viewchain.models.iterated_learning import is_answered
    from viewchain.simulations.learners.domains import stating
    from viewchain.simulations.learners.naming import color_naming
    from viewchain.simulations.learners.naming_results import language_of, write_color_naming

    if study and (len(learners or ()) != 1 or naming or wcs or english or source or form):
        raise InputError("--study takes one --learner, and none of the options for color")
    if not study and (objects or views or not (learners or naming)):
        raise InputError("give --learner or --naming for color; --object and --views need --study")
    connection = asking.connection(base_url, key_env, concurrency, timeout, request)
    session = asking.Session.open(
        learners or [], connection, prompts, "learn name", out, retries, dry_run, yes
    )
    parameters = {"repeats": repeats, "seed": seed}
    if study:
        return _name_views(session, study, objects or [], views, parameters)

    domain = open_domain("color", form, wcs, english, source)
    earlier = [
        stating(each, "model-labelled")
        for path in naming or ()
        for each in read_languages(path, domain.items)
    ]
    names = [each.name for each in session.learners] + [each.name for each in earlier]
    if repeated := {each for each in names if names.count(each) > 1}:
        raise InputError(f"{min(repeated)} is there twice; give each learner once")
    task, languages = color_naming(domain, session.prompts, repeats, seed), []
    for asker in session.askers([task.run], task.questions):
        chosen = task.run(asker)
        if is_answered(chosen.max(axis=0)):
            languages.append(language_of(asker.learner, task.words, chosen))
        else:
            session.notes.append(f"Not scored: {asker.failure()}.")
    if not languages + earlier:
        raise InputError(session.notes[0])
    about = session.about(parameters | {"format": domain.form}, file_hashes(*naming or ()))
    numbers = write_color_naming(
        languages + earlier, domain, out, about, not no_report, start_work(about.command, out)
    )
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
    print_result(numbers["notes"], out / ("summary.json" if no_report else "report.html"))
    return None


def _name_views(
    session: asking.Session,
    folder: Path,
    objects: list[str],
    views: int | None,
    parameters: dict[str, Any],
) -> None:
    from viewchain.experiments.dataset.folder import mesh_path
    from viewchain.experiments.design.study import load_study
    from viewchain.experiments.files.text import file_hashes
    from viewchain.simulations.learners.naming import view_naming
    from viewchain.simulations.learners.naming_results import write_view_naming

    study, (learner,) = load_study(folder), session.learners
    names = list(dict.fromkeys(map(study.object_called, objects))) or study.objects
    if not names:
        raise InputError(f"{folder} has no objects; add one with `viewchain add-object`")
    settings, rotations = study.settings, study.settings.naming.first_views(views)
    words = settings.naming.words
    tasks = {
        name: view_naming(
            name,
            study.mesh(name),
            rotations,
            settings.display,
            words,
            session.prompts,
            **parameters,
        )
        for name in names
    }
    chosen = {}
    for asker in session.askers(
        [each.run for each in tasks.values()], sum(each.questions for each in tasks.values())
    ):
        for name, task in tasks.items():
            chosen[name] = task.run(asker)
            if (chosen[name] < 0).all():
                raise InputError(asker.failure())
    for name, each in chosen.items():
        named = each[each >= 0]
        typer.echo(f"{name}: {len(named):,} of {each.size:,} named. Words used: {len(set(named))}.")
    about = session.about(
        parameters | {"views": len(rotations)}, file_hashes(*(mesh_path(folder, n) for n in names))
    )
    write_view_naming(learner, words, rotations, chosen, session.out, about)
    print_result(session.notes, session.out / "naming.csv")
    typer.echo(
        f"Its rows are {learner.provenance}. Fit them with `viewchain simulate DATA --naming`."
    )
