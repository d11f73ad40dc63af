"""`viewchain learn iterate` and `analyze`."""

from dataclasses import asdict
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
)
from viewchain.app.cli.data import task_table
from viewchain.app.cli.learn import asking
from viewchain.app.cli.learn.domains import English, Format, Source, open_domain
from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from viewchain.experiments.dataset.learning import LearningData
    from viewchain.simulations.learners import Domain
    from viewchain.simulations.learners.run_record import RunRecord


def iterate(
    learner: Annotated[
        str, typer.Option(metavar="L", help=f"{asking.LEARNER}, or nearest-neighbor.")
    ],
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
    english: English = None,
    source: Source = None,
    form: Format = None,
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
    from viewchain.simulations.learners.chains import ChainDesign, chain_runs, run_chains

    design = ChainDesign(terms or [4], chains, generations, examples_per_term, history, seed)
    connection = asking.connection(base_url, key_env, concurrency, timeout, request)
    session = asking.Session.open(
        [learner], connection, prompts, "learn iterate", out, retries, dry_run, yes
    )
    domain, who = open_domain(domain_name, form, wcs, english, source), session.learners[0].name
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
    cohort: OneCohort = None,
    wcs: Wcs = None,
    english: English = None,
    source: Source = None,
    seed: Seed = 0,
    no_report: NoReport = False,
) -> None:
    """Analyse chains that people or models have run."""
    from viewchain.experiments.dataset.learning import read_learning
    from viewchain.experiments.files.text import file_hashes
    from viewchain.simulations.learners.run_record import RunRecord

    start_work("learn analyze", out)
    data = task_table(data, out, "learning", cohort)
    if data.parent.resolve() == out.resolve():
        raise InputError(f"the results would replace what is in {out}; choose another --out")
    chains = read_learning(data, domain_name, provenance)
    who = {"human": "people", "simulated": "simulated learners", "model-labelled": "the model"}
    about = RunRecord("learn analyze", {"seed": seed}, file_hashes(data))
    domain = open_domain(chains.domain, None, wcs, english, source)
    _analyse(
        chains.learner or who.get("+".join(chains.provenance), "learners"),
        chains,
        domain,
        out,
        about,
        seed,
        no_report,
    )


def _chains_in(means: dict[str, Any]) -> str:
    """Return how many chains these means rest on: "3", or "2 to 3" if the measures differ."""
    counts = {each["chains"] for each in means.values()} or {0}
    return str(min(counts)) if len(counts) == 1 else f"{min(counts)} to {max(counts)}"


def _analyse(
    who: str,
    data: "LearningData",
    domain: "Domain",
    out: Path,
    about: "RunRecord",
    seed: int,
    no_report: bool,
) -> None:
    from viewchain.simulations.learners.chain_results import score_chains, write_chains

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
        ("mean", *keys, "chains"),
        (
            (title, *(cell(row.get(key, {}).get("mean"), ".4f") for key in keys), _chains_in(row))
            for title, row in rows.items()
        ),
    )
    typer.echo(f"Provenance: {', '.join(numbers['provenance'])}.")
    print_result(numbers["notes"], out / ("generations.csv" if no_report else "report.html"))
