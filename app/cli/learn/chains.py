"""`viewchain learn iterate` and `analyze`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from viewchain.app.cli.common import (
    NoReport,
    OneCohort,
    Out,
    Seed,
    Wcs,
    Yes,
    cell,
    print_result,
    print_table,
    start_work,
    track,
)
from viewchain.app.cli.data import task_table
from viewchain.app.cli.learn import asking
from viewchain.app.cli.learn.domains import English, Format, Source
from viewchain.simulations import defaults

if TYPE_CHECKING:
    from viewchain.simulations.learners.chain_studies import ChainResults


def iterate(
    learner: Annotated[
        str, typer.Option(metavar="L", help=f"{asking.LEARNER}, or nearest-neighbor.")
    ],
    out: Out,
    domain_name: Annotated[
        str, typer.Option("--domain", metavar="color|shepard")
    ] = defaults.LEARNING_DOMAIN,
    terms: Annotated[
        list[int] | None,
        typer.Option(metavar="K", help=f"The words in a chain: {defaults.TERMS}. Repeat for more."),
    ] = None,
    chains: Annotated[int, typer.Option(min=1, help="For each number of terms.")] = defaults.CHAINS,
    generations: Annotated[
        int, typer.Option(min=1, max=defaults.MAX_GENERATIONS)
    ] = defaults.GENERATIONS,
    examples_per_term: Annotated[int, typer.Option(min=1)] = defaults.EXAMPLES_PER_TERM,
    history: Annotated[
        int, typer.Option(min=0, help="Keep its last so many answers in the prompt.")
    ] = defaults.HISTORY,
    wcs: Wcs = None,
    english: English = None,
    source: Source = None,
    form: Format = None,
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
    """Pass random naming systems down chains of a learner, and analyse where they go."""
    from viewchain.simulations.learners import (
        ChainDesign,
        iterate_chains,
        open_domain,
        open_learner,
    )
    from viewchain.simulations.workers import Workers

    design = ChainDesign(
        terms=terms or [defaults.TERMS],
        chains=chains,
        generations=generations,
        examples_per_term=examples_per_term,
        history=history,
        seed=seed,
    )
    connection = asking.connection(base_url, key_env, concurrency, timeout, request)
    options = asking.options(prompts, retries=retries, dry_run=dry_run, yes=yes)
    results = iterate_chains(
        open_learner(learner, connection),
        open_domain(domain_name, form=form, wcs=wcs, english=english, source=source),
        out,
        design=design,
        asking=options,
        report=not no_report,
        workers=Workers(track=track),
    )
    _print(results, no_report=no_report)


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
    condition: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default each, in a folder of its own.")
    ] = None,
    cohort: OneCohort = None,
    wcs: Wcs = None,
    english: English = None,
    source: Source = None,
    seed: Seed = defaults.SEED,
    no_report: NoReport = False,
) -> None:
    """Analyse chains that people or models have run."""
    from viewchain.simulations.learners import analyze_chains

    workers = start_work("learn analyze", out)
    by_condition = analyze_chains(
        task_table(data, out, "learning", cohort),
        out,
        condition=condition,
        domain=domain_name,
        provenance=provenance,
        wcs=wcs,
        english=english,
        source=source,
        seed=seed,
        report=not no_report,
        workers=workers,
    )
    for results in by_condition:
        _print(results, no_report=no_report)


def _chains_in(means: dict[str, Any]) -> str:
    """Return how many chains these means rest on: "3", or "2 to 3" if the measures differ."""
    counts = {each["chains"] for each in means.values()} or {0}
    return str(min(counts)) if len(counts) == 1 else f"{min(counts)} to {max(counts)}"


def _print(results: "ChainResults", *, no_report: bool) -> None:
    if results.condition:
        typer.echo(f"Condition {results.condition}:")
    numbers = results.summary
    rows = {"at the start": numbers["learners"][results.learner]["first"]}
    rows |= {f"{name}, at the end": each["last"] for name, each in numbers["learners"].items()}
    keys = list(dict.fromkeys(key for row in rows.values() for key in row))
    print_table(
        ("mean", *keys, "chains"),
        (
            (title, *(cell(row.get(key, {}).get("mean"), ".4f") for key in keys), _chains_in(row))
            for title, row in rows.items()
        ),
    )
    typer.echo(f"Provenance: {', '.join(numbers['provenance'])}.")
    written = results.folder / ("generations.csv" if no_report else "report.html")
    print_result(numbers["notes"], written)
