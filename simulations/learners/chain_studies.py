"""Iterated learning from start to report: running a learner's chains, or analysing others'."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from viewchain.experiments.dataset.learning import LearningData, read_conditions
from viewchain.experiments.files.output import check_out, staged
from viewchain.experiments.files.text import file_hashes, file_name
from viewchain.models import InputError
from viewchain.simulations import defaults
from viewchain.simulations.learners.base import Learner
from viewchain.simulations.learners.chain_results import (
    score_chains,
    write_chain_files,
    write_chains,
)
from viewchain.simulations.learners.chains import ChainDesign, chain_runs, run_chains
from viewchain.simulations.learners.domains import Domain, open_domain
from viewchain.simulations.learners.interviews import AskingOptions, Interviews, Workload
from viewchain.simulations.learners.run_record import RunRecord
from viewchain.simulations.workers import Workers

_CONDITION_PREFIX = "condition-"  # so that one called data or figures takes no other folder
_WHO = {"human": "people", "simulated": "simulated learners", "model-labelled": "the model"}


@dataclass(frozen=True)
class ChainResults:
    """What was written about one learner's chains in one condition."""

    learner: str  # its key among the summary's learners
    folder: Path
    summary: dict[str, Any]  # the contents of summary.json
    condition: str = ""


def iterate_chains(
    learner: Learner,
    domain: Domain,
    out: Path | str,
    *,
    design: ChainDesign | None = None,
    asking: AskingOptions | None = None,
    report: bool = True,
    workers: Workers | None = None,
) -> ChainResults:
    """Pass random naming systems down chains of a learner, and write where they go.

    Parameters
    ----------
    learner : Learner
    domain : Domain
    out : Path or str
        The folder for the results. Answers that are logged there are not asked for again.
    design : ChainDesign, optional
    asking : AskingOptions, optional
    report : bool
        Whether to write the report and its figures, beside the tables.
    workers : Workers, optional

    Returns
    -------
    ChainResults
    """
    out = Path(out)
    design = design or ChainDesign()
    asking = asking or AskingOptions()
    interviews = Interviews([learner], command="learn iterate", out=out, options=asking)
    workload = Workload(chain_runs(domain, design, asking.prompts), design.questions(domain))
    for asker in interviews.askers(workload):
        data = run_chains(asker, domain, design, asking.prompts)
    if short := [each.name for each in data.chains if max(each.generations) < design.generations]:
        interviews.notes.append(
            f"Chain {', '.join(short)} ended early, at a generation with too few labels."
        )
    about = interviews.record(asdict(design) | {"format": domain.form}, {})
    scored = score_chains(learner.name, data, domain, design.seed)
    summary = write_chains(scored, domain, out, about, report, workers)
    return ChainResults(learner.name, out, summary)


def analyze_chains(
    path: Path | str,
    out: Path | str,
    *,
    condition: str | None = None,
    domain: str | None = None,
    provenance: str | None = None,
    wcs: Path | None = None,
    english: Path | None = None,
    source: Path | None = None,
    seed: int = defaults.SEED,
    report: bool = True,
    workers: Workers | None = None,
) -> list[ChainResults]:
    """Score chains that people or models have run, each condition apart, and write the results.

    Parameters
    ----------
    path : Path or str
        A learning.csv, or the JSON of Carr and colleagues.
    out : Path or str
        The folder for the results. Several conditions each get ``condition-NAME`` within it.
    condition : str, optional
        The only one to score.
    domain, provenance : str, optional
        For a file that does not state them.
    wcs, english, source : Path, optional
        As for `open_domain`.
    seed : int
        Of the baseline's examples.
    report : bool
        Whether to write the report and its figures, beside the tables.
    workers : Workers, optional

    Returns
    -------
    list of ChainResults
        One for each condition.
    """
    path = Path(path)
    out = Path(out)
    command = "learn analyze"
    check_out(out, command, ["report.html"])
    _refuse_to_replace(path, out)
    conditions = read_conditions(path, domain=domain, provenance=provenance, only=condition)
    about = RunRecord(command, {"seed": seed}, file_hashes(path))
    domains = _open_domains(conditions, wcs=wcs, english=english, source=source)
    results = []
    # All are staged at once, so that no condition's old results stay beside another's new ones.
    with staged(out, command) as scratch:
        for data in conditions:
            folder = _CONDITION_PREFIX + file_name(data.condition) if len(conditions) > 1 else ""
            who = data.learner or _WHO.get("+".join(data.provenance), "learners")
            own_domain = domains[data.domain]
            scored = score_chains(who, data, own_domain, seed)
            summary = write_chain_files(
                scored, own_domain, scratch / folder, about, report=report, workers=workers
            )
            results.append(ChainResults(who, out / folder, summary, data.condition))
    return results


def _refuse_to_replace(path: Path, out: Path) -> None:
    """Refuse input that stands where results go, since a new run removes the last one's."""
    folder = path.parent.resolve()
    if folder.name.startswith(_CONDITION_PREFIX) and folder != out.resolve():
        folder = folder.parent
    if folder == out.resolve():
        raise InputError(f"the results would replace what is in {out}; choose another --out")


def _open_domains(
    conditions: list[LearningData], *, wcs: Path | None, english: Path | None, source: Path | None
) -> dict[str, Domain]:
    """Open each domain once. If conditions differ in theirs, color's options go to color alone."""
    names = {each.domain for each in conditions}
    return {
        name: open_domain(name, wcs=wcs, english=english, source=source)
        if name == "color" or "color" not in names
        else open_domain(name)
        for name in names
    }
