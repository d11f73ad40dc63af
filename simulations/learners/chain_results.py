"""The tables and the report of iterated learning, by a model or by people."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.dataset.learning import COLUMNS, Chain, LearningData, chain_rows
from viewchain.experiments.files.output import staged
from viewchain.experiments.files.tables import write_table
from viewchain.models.iterated_learning import counts_of
from viewchain.simulations import defaults
from viewchain.simulations.learners.chains import baseline_chains
from viewchain.simulations.learners.domains import Domain
from viewchain.simulations.learners.findings import learning_finding
from viewchain.simulations.learners.measures import MEASURES, SCORES, ChainScores
from viewchain.simulations.learners.neighbor import NearestNeighbor
from viewchain.simulations.learners.run_record import RunRecord
from viewchain.simulations.records import write_json
from viewchain.simulations.workers import Workers

_GENERATION_COLUMNS = (
    "chain",
    "generation",
    *SCORES,
    "stability",
    "terms",
    "learner",
    "provenance",
)
_MEAN_COLUMNS = (
    "learner",
    "terms",
    "generation",
    "measure",
    "mean",
    "low",
    "high",
    "chains",
    "provenance",
)
_MOST_CHAINS, _MOST_GENERATIONS = 12, 14  # in the mode maps


def score_chains(
    learner: str, data: LearningData, domain: Domain, seed: int = defaults.SEED
) -> list[ChainScores]:
    """The learner's, and beside it the baseline's."""
    runs = {learner: data}
    if learner != NearestNeighbor.name:
        runs[NearestNeighbor.name] = baseline_chains(data, domain, seed)
    return [ChainScores.of(name, each, domain) for name, each in runs.items()]


def write_chains(
    scored: Sequence[ChainScores],
    domain: Domain,
    out: Path | str,
    about: RunRecord | None = None,
    report: bool = True,
    workers: Workers | None = None,
) -> dict[str, Any]:
    """Returns the contents of summary.json."""
    about = about or RunRecord()
    with staged(Path(out), about.command) as folder:
        return write_chain_files(scored, domain, folder, about, report=report, workers=workers)


def write_chain_files(
    scored: Sequence[ChainScores],
    domain: Domain,
    folder: Path,
    about: RunRecord,
    *,
    report: bool,
    workers: Workers | None,
) -> dict[str, Any]:
    """Do the work of `write_chains`, in a folder that the caller has staged."""
    own = scored[0]
    condition = {"condition": own.data.condition} if own.data.condition else {}
    about = replace(about, parameters={**about.parameters, **condition})
    numbers = about.summary(
        domain,
        _notes(own),
        provenance=sorted(own.data.provenance),
        learners={
            each.learner: {
                **each.ends(),
                "rotations": each.rotation_summary(),
                "by_terms": {terms: each.ends(terms) for terms in each.conditions},
            }
            for each in scored
        },
    )
    means = [row for each in scored for row in each.means()]
    folder.mkdir(exist_ok=True)
    write_json(folder / "summary.json", numbers)
    for file, each in zip(("generations.csv", "baseline.csv"), scored, strict=False):
        write_table(folder / file, _GENERATION_COLUMNS, each.generations)
    write_table(folder / "means.csv", _MEAN_COLUMNS, means)
    whose = {"learner": own.learner, "provenance": "; ".join(numbers["provenance"]), **condition}
    write_table(
        folder / "learning.csv",
        (*COLUMNS, *whose),
        (row | whose for chain in own.data.chains for row in chain_rows(domain.name, chain)),
    )
    if report:
        _write_report(scored, domain, numbers, means, folder, workers or Workers())
    return numbers


def _notes(scores: ChainScores) -> list[str]:
    notes, last = [], scores.last_generations
    if collapsed := sum(row["words"] == 1 for row in last):
        notes.append(
            f"{collapsed} of {len(last)} chains end with one word. That is optimal at β = 1, with "
            "ε = 0 and an IB alignment of 1, yet says nothing: read both beside complexity."
        )
    lengths = [max(chain.generations) for chain in scores.data.chains]
    if len(set(lengths)) > 1:
        notes.append(
            "The chains differ in length, so later means rest on fewer of them: "
            f"{lengths.count(max(lengths))} of {len(lengths)} at generation {max(lengths)}."
        )
    if unanswered := sum(row["unanswered"] for row in scores.generations):
        notes.append(f"Items with no answer: {unanswered:,}. No word is guessed for them.")
    return notes


def _write_report(
    scored: Sequence[ChainScores],
    domain: Domain,
    numbers: dict[str, Any],
    means: list[dict[str, Any]],
    folder: Path,
    workers: Workers,
) -> None:
    from viewchain.simulations.learners import figures
    from viewchain.simulations.reporting import Drawing, save_figures, write_page

    draws: dict[str, Callable[[], Any]] = {
        "plane": partial(
            figures.trajectories,
            figures.Backdrop.of(domain),
            {each.learner: each.generations for each in scored},
        ),
        "generations": partial(figures.by_generation, [r for r in means if r["terms"] == "all"]),
    }
    for terms in scored[0].conditions:
        draws[f"generations-{terms}-terms"] = partial(
            figures.by_generation, [r for r in means if r["terms"] == terms]
        )
    if any(each.rotations for each in scored):
        draws["rotations"] = partial(figures.rotations, {e.learner: e.rotations for e in scored})
    drawings = {stem: Drawing(stem, draw, numbers["provenance"]) for stem, draw in draws.items()}

    own = scored[0].data.chains
    shown = list(
        map(str, _spread(sorted({n for c in own for n in c.generations}), _MOST_GENERATIONS))
    )
    if len({max(chain.generations) for chain in own}) > 1:
        shown[-1] = "last"

    def maps(chain: Chain) -> dict[str, Any]:
        systems = {str(n): each.system for n, each in chain.generations.items()}
        systems["last"] = systems[str(max(chain.generations))]
        return {n: figures.mode_map(domain, counts_of(systems[n])) for n in shown if n in systems}

    across = figures.PALETTES_ACROSS if domain.chips else _MOST_CHAINS
    for prefix, each in zip(("maps", "baseline-maps"), scored, strict=False):
        chains = _spread(each.data.chains, _MOST_CHAINS if prefix == "maps" else across)
        for start in range(0, len(chains), across):
            by_chain = {(c.name, c.terms): maps(c) for c in chains[start : start + across]}
            stem = f"{prefix}-{start // across + 1}"
            draw = partial(figures.maps_through_time, by_chain, shown)
            drawings[stem] = Drawing(stem, draw, sorted(each.data.provenance))
    write_page(
        "learning.html",
        folder / "report.html",
        **numbers,
        by_terms={k: {each.learner: each.ends(k) for each in scored} for k in scored[0].conditions},
        sentences=learning_finding(scored),
        measures=MEASURES,
        chains=len(own),
        last=scored[0].last_generations,
        pictures=save_figures(drawings, folder / "figures", workers),
    )


def _spread(things: Sequence[Any], most: int) -> list[Any]:
    """Evenly, from the first to the last."""
    return [things[n] for n in np.unique(np.linspace(0, len(things) - 1, most).round().astype(int))]
