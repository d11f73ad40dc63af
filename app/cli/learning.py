"""`viewchain learn ...`: naming and iterated learning, by models and by people."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import asking
from app.cli.common import (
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
from app.cli.data import data_folder
from models.errors import InputError

if TYPE_CHECKING:
    from experiments.dataset.learning import LearningData
    from simulations.learners import Domain
    from simulations.learners.run_record import RunRecord

cli = typer.Typer(
    help="Naming and iterated learning, by language models and by people.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_LEARNER = "hf:MODEL[@REVISION] or openai:MODEL"
_Format = Annotated[
    str | None,
    typer.Option("--format", help="For color: srgb, lab or image. For shepard: numbers or image."),
]
_English = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Human naming to align to, as chip,word[,count].")
]
_Source = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="As chip,probability; by default the least informative."),
]


@cli.command()
def name(
    out: Out,
    learners: Annotated[
        list[str] | None,
        typer.Option("--learner", metavar="L", help=f"{_LEARNER}. Repeat for more."),
    ] = None,
    naming: Annotated[
        list[Path] | None,
        typer.Option(metavar="CSV", help="A model's earlier answers, as chip,word[,count]."),
    ] = None,
    wcs: Wcs = None,
    english: _English = None,
    source: _Source = None,
    form: _Format = None,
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
    from experiments.dataset.domains import read_languages
    from experiments.dataset.files import file_hashes
    from models.iterated_learning import MOST_UNANSWERED
    from simulations.learners.domains import stating
    from simulations.learners.naming import color_naming
    from simulations.learners.naming_results import language_of, write_color_naming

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

    domain = _domain("color", form, wcs, english, source)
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
        language = language_of(asker.learner, task.words, task.run(asker))
        if 1 - language.counts.any(axis=1).mean() <= MOST_UNANSWERED:
            languages.append(language)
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


@cli.command()
def iterate(
    learner: Annotated[str, typer.Option(metavar="L", help=f"{_LEARNER}, or nearest-neighbor.")],
    out: Out,
    domain_name: Annotated[str, typer.Option("--domain", metavar="color|shepard")] = "color",
    terms: Annotated[
        list[int] | None,
        typer.Option(metavar="K", help="The words in a chain: 4. Repeat for more."),
    ] = None,
    chains: Annotated[int, typer.Option(min=1, help="For each number of terms.")] = 5,
    generations: Annotated[int, typer.Option(min=1, max=500)] = 12,
    examples_per_term: Annotated[int, typer.Option(min=1)] = 6,
    history: Annotated[
        int, typer.Option(min=0, help="Keep its last so many answers in the prompt.")
    ] = 0,
    wcs: Wcs = None,
    english: _English = None,
    source: _Source = None,
    form: _Format = None,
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
    """Pass random naming systems down chains of a learner, and analyse where they go."""
    from simulations.learners.chains import ChainDesign, chain_runs, run_chains

    design = ChainDesign(terms or [4], chains, generations, examples_per_term, history, seed)
    connection = asking.connection(base_url, key_env, concurrency, timeout, request)
    session = asking.Session.open(
        [learner], connection, prompts, "learn iterate", out, retries, dry_run, yes
    )
    domain, who = _domain(domain_name, form, wcs, english, source), session.learners[0].name
    for asker in session.askers(
        chain_runs(domain, design, session.prompts), design.questions(domain)
    ):
        data = run_chains(asker, domain, design, session.prompts)
    if short := [each.name for each in data.chains if max(each.generations) < generations]:
        session.notes.append(
            f"Chain {', '.join(short)} ended early, at a generation with too few labels."
        )
    _analyse(
        who,
        data,
        domain,
        out,
        session.about(asdict(design) | {"format": domain.form}, {}),
        seed,
        no_report,
    )


@cli.command()
def analyze(
    data: Annotated[
        Path, typer.Argument(help="A study, a data set, a learning.csv, or Carr et al.'s JSON.")
    ],
    out: Out,
    domain_name: Annotated[
        str | None, typer.Option("--domain", metavar="color|shepard", help="If the file lacks it.")
    ] = None,
    provenance: Annotated[
        str | None, typer.Option(metavar="human|simulated|model-labelled", help="The same.")
    ] = None,
    wcs: Wcs = None,
    english: _English = None,
    source: _Source = None,
    seed: Seed = 0,
    no_report: NoReport = False,
) -> None:
    """Analyse chains that people or models have run."""
    from experiments.dataset.files import file_hashes
    from experiments.dataset.folder import find_table
    from experiments.dataset.learning import read_learning
    from simulations.learners.run_record import RunRecord

    start_work("learn analyze", out)
    if data.is_dir():
        folder = data_folder(data, out)
        data = find_table(folder, "learning.csv") or folder / "learning.csv"
    if data.parent.resolve() == out.resolve():
        raise InputError(f"the results would replace what is in {out}; choose another --out")
    chains = read_learning(data, domain_name, provenance)
    who = {"human": "people", "simulated": "simulated learners", "model-labelled": "the model"}
    about = RunRecord("learn analyze", {"seed": seed}, file_hashes(data))
    domain = _domain(chains.domain, None, wcs, english, source)
    _analyse(
        chains.learner or who.get("+".join(chains.provenance), "learners"),
        chains,
        domain,
        out,
        about,
        seed,
        no_report,
    )


@cli.command("prompts")
def show_prompts() -> None:
    """Print the default prompts, to edit and give as --prompts."""
    from simulations.learners.prompts import DEFAULTS

    typer.echo(DEFAULTS.read_text("utf-8"), nl=False)


def _domain(
    name: str, form: str | None, wcs: Path | None, english: Path | None, source: Path | None
) -> "Domain":
    from experiments.dataset.learning import DOMAINS
    from experiments.dataset.names import choose
    from experiments.dataset.wcs import download_wcs, read_wcs
    from simulations.learners import color_domain, shepard_domain

    if choose(name.lower().replace("colour", "color"), DOMAINS, "domain") == "color":
        return color_domain(read_wcs(wcs or download_wcs()), form, english, source)
    if english or source:
        raise InputError("--english and --source are for the color domain")
    return shepard_domain(form)


def _name_views(
    session: asking.Session,
    folder: Path,
    objects: list[str],
    views: int | None,
    parameters: dict[str, Any],
) -> None:
    from experiments.dataset.files import file_hashes
    from experiments.dataset.folder import mesh_path
    from experiments.study import load_study
    from simulations.learners.naming import view_naming
    from simulations.learners.naming_results import write_view_naming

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


def _analyse(
    who: str,
    data: "LearningData",
    domain: "Domain",
    out: Path,
    about: "RunRecord",
    seed: int,
    no_report: bool,
) -> None:
    from simulations.learners.chain_results import score_chains, write_chains

    numbers = write_chains(
        score_chains(who, data, domain, seed),
        domain,
        out,
        about,
        not no_report,
        start_work(about.command, out),
    )
    rows = {"at the start": numbers["learners"][who]["first"]}
    rows |= {f"{name}, at the end": each["last"] for name, each in numbers["learners"].items()}
    keys = list(dict.fromkeys(key for row in rows.values() for key in row))
    print_table(
        ("mean", *keys),
        (
            (title, *(cell(row.get(key, {}).get("mean"), ".4f") for key in keys))
            for title, row in rows.items()
        ),
    )
    typer.echo(f"Provenance: {', '.join(numbers['provenance'])}.")
    print_result(numbers["notes"], out / ("generations.csv" if no_report else "report.html"))
