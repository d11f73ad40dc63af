"""Naming from start to results: by models, of the colors or of objects' views."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewchain.experiments.dataset.domains import read_languages
from viewchain.experiments.files.text import file_hashes
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import InputError
from viewchain.models.arrays import Floats, Ints
from viewchain.models.iterated_learning import is_answered
from viewchain.simulations import defaults
from viewchain.simulations.learners.base import Learner
from viewchain.simulations.learners.domains import Domain, stating
from viewchain.simulations.learners.interviews import AskingOptions, Interviews, Workload
from viewchain.simulations.learners.naming import color_naming, view_naming
from viewchain.simulations.learners.naming_results import (
    language_of,
    write_color_naming,
    write_view_naming,
)
from viewchain.simulations.workers import Workers

_COMMAND = "learn name"


@dataclass(frozen=True)
class NamedViews:
    """A learner's words for objects' views."""

    chosen: dict[str, Ints]  # by object: each view's word, or −1, with shape (repeats, views)
    notes: list[str]


def name_colors(
    learners: Iterable[Learner],
    domain: Domain,
    out: Path | str,
    *,
    naming: Sequence[Path] = (),
    repeats: int = defaults.REPEATS,
    seed: int = defaults.SEED,
    asking: AskingOptions | None = None,
    report: bool = True,
    workers: Workers | None = None,
) -> dict[str, Any]:
    """Have learners name the colors, score those that answer enough, and write the results.

    Parameters
    ----------
    learners : iterable of Learner
        Given as an iterator, each is freed after its turn.
    domain : Domain
        From `color_domain`.
    out : Path or str
        The folder for the results. Answers that are logged there are not asked for again.
    naming : sequence of Path
        Tables of earlier answers, which are model-labelled unless they state otherwise.
    repeats : int
        How often each chip is asked, each time with the words in a new order.
    seed : int
    asking : AskingOptions, optional
    report : bool
        Whether to write the report and its figures, beside the tables.
    workers : Workers, optional

    Returns
    -------
    dict
        The contents of summary.json.
    """
    asking = asking or AskingOptions()
    interviews = Interviews(learners, command=_COMMAND, out=Path(out), options=asking)
    earlier = [
        stating(each, "model-labelled")
        for path in naming
        for each in read_languages(path, domain.items)
    ]
    names = interviews.names + [each.name for each in earlier]
    if not names:
        raise InputError("give a learner, or a table of earlier naming")
    if repeated := {each for each in names if names.count(each) > 1}:
        raise InputError(f"{min(repeated)} is there twice; give each learner once")

    task = color_naming(domain, asking.prompts, repeats, seed)
    languages = []
    for asker in interviews.askers(Workload([task.run], task.questions)):
        chosen = task.run(asker)
        if is_answered(chosen.max(axis=0)):
            languages.append(language_of(asker.learner, task.words, chosen))
        else:
            interviews.notes.append(f"Not scored: {asker.failure()}.")
    languages += earlier
    if not languages:
        raise InputError(interviews.notes[0])
    parameters = {"repeats": repeats, "seed": seed, "format": domain.form}
    about = interviews.record(parameters, file_hashes(*naming))
    return write_color_naming(languages, domain, out, about, report, workers)


def name_views(
    learner: Learner,
    meshes: Mapping[str, Mesh],
    out: Path | str,
    *,
    views: Floats,
    words: Sequence[str],
    display: Display,
    mesh_files: Sequence[Path] = (),
    repeats: int = defaults.REPEATS,
    seed: int = defaults.SEED,
    asking: AskingOptions | None = None,
) -> NamedViews:
    """Have a vision model do the naming task, and write its naming.csv.

    Parameters
    ----------
    learner : Learner
    meshes : mapping of str to Mesh
        By the object's name.
    out : Path or str
        The folder for the results. Answers that are logged there are not asked for again.
    views : ndarray of shape (views, 4)
        Unit quaternions.
    words : sequence of str
        Those on offer.
    display : Display
        The camera and the light.
    mesh_files : sequence of Path
        The files whose hashes the results record.
    repeats : int
        How often each view is asked, each time with the words in a new order.
    seed : int
    asking : AskingOptions, optional

    Returns
    -------
    NamedViews
    """
    asking = asking or AskingOptions()
    interviews = Interviews([learner], command=_COMMAND, out=Path(out), options=asking)
    tasks = {
        name: view_naming(name, mesh, views, display, words, asking.prompts, repeats, seed)
        for name, mesh in meshes.items()
    }
    questions = sum(each.questions for each in tasks.values())
    chosen = {}
    for asker in interviews.askers(Workload([each.run for each in tasks.values()], questions)):
        for name, task in tasks.items():
            chosen[name] = task.run(asker)
            if (chosen[name] < 0).all():
                raise InputError(asker.failure())
    parameters = {"repeats": repeats, "seed": seed, "views": len(views)}
    about = interviews.record(parameters, file_hashes(*mesh_files))
    write_view_naming(learner, words, views, chosen, out, about)
    return NamedViews(chosen, interviews.notes)
