"""Evaluating a user's own domain, or the names of an object's views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from viewchain import models
from viewchain.experiments.dataset import DataSet
from viewchain.experiments.dataset.domains import Items, Language, read_languages, read_source
from viewchain.experiments.dataset.matrices import read_distances, read_matrix
from viewchain.experiments.files.output import staged
from viewchain.experiments.files.text import file_hashes, file_name
from viewchain.models import InputError
from viewchain.models.arrays import Floats, normalize
from viewchain.models.naming_systems import gaussian_meanings, squared_distances
from viewchain.simulations import defaults
from viewchain.simulations.efficiency.evaluation import Evaluation, EvaluationOptions, evaluate
from viewchain.simulations.efficiency.findings import domain_finding
from viewchain.simulations.efficiency.results import details, page_values, write_tables
from viewchain.simulations.views.evidence import gather_names, model_for
from viewchain.simulations.workers import Workers


@dataclass(frozen=True)
class Domain:
    name: str  # empty for the only one
    items: Items
    evaluation: Evaluation
    hashes: Mapping[str, str] = field(default_factory=dict)  # of the files that it was read from
    parameters: Mapping[str, Any] = field(default_factory=dict)  # that made its meanings


def evaluate_domain(
    naming: Sequence[Path],
    *,
    meanings: Path | None = None,
    features: Path | None = None,
    distances: Path | None = None,
    variance: float | None = None,
    source: Path | None = None,
    options: EvaluationOptions | None = None,
    workers: Workers | None = None,
) -> Domain:
    """Score languages on a semantic domain that is given as tables.

    Parameters
    ----------
    naming : sequence of Path
        Tables of ``item`` and ``word``, and perhaps ``count`` and ``language``.
    meanings, features, distances : Path
        Exactly one: each item's weight on each state, its features, or its distance to each item.
    variance : float
        σ² of a meaning, in the squared units of the features or distances.
    source : Path, optional
        A ``probability`` for each item.
    options : EvaluationOptions, optional
    workers : Workers, optional

    Returns
    -------
    Domain
        For `write_domains`.
    """
    tables = {"meanings": meanings, "features": features, "distances": distances}
    given = [(kind, path) for kind, path in tables.items() if path]
    if len(given) != 1:
        raise InputError("give one of --meanings, --features and --distances")
    kind, table = given[0]
    items, distributions = read_meanings(kind, table, variance)
    languages = [each for path in naming for each in read_languages(path, items)]
    own_source = read_source(source, items) if source else None
    return Domain(
        "",
        items,
        evaluate(distributions, languages, options, own_source, workers=workers),
        hashes=file_hashes(table, *naming, source),
        parameters={"meanings_from": kind, "variance": variance},
    )


def read_meanings(kind: str, path: Path, variance: float | None) -> tuple[Items, Floats]:
    """From a table of ``meanings``, or as Gaussians over ``features`` or ``distances``."""
    if kind == "meanings":
        items, _, weights = read_matrix(path)
        items.require_all(
            (weights >= 0).all(axis=1) & weights.any(axis=1),
            f"{path} has no distribution (none negative, and not all 0) for",
        )
        return items, normalize(weights)
    if variance is None or not 0 < variance < np.inf:
        raise InputError(
            f"give --variance, above 0: a meaning's σ², in the squared units of the {kind}"
        )
    if kind == "features":
        items, _, features = read_matrix(path)
        return items, gaussian_meanings(squared_distances(features, features), variance)
    items, distances = read_distances(path)
    return items, gaussian_meanings(distances**2, variance)


def view_domains(
    data: DataSet,
    *,
    objects: Sequence[str] = (),
    sigma_p: float = defaults.VIEW_MEANING_VARIANCE,
    options: EvaluationOptions | None = None,
    workers: Workers | None = None,
) -> list[Domain]:
    """Each object's words on the lattice, against the meanings of its own viewspace."""
    model, domains = replace(model_for(data), sigma_ps=(sigma_p,)), []
    items = Items("lattice_point", [str(point) for point in range(model.lattice_points)])
    if not data.naming:
        raise InputError(f"{data.folder}: {data.lacks('naming', '')}")
    for name, key in _distinct_namings(data, objects).items():
        names = gather_names(data, key, model)
        language = Language(name, names.data.words, names.on_lattice, names.data.provenance)
        meanings = models.view_meanings(names.viewspace, sigma_p)
        evaluation = evaluate(meanings, [language], options, workers=workers)
        domains.append(Domain(name, items, evaluation, data.hashes, {"sigma_p": sigma_p}))
    return domains


def _distinct_namings(data: DataSet, objects: Sequence[str]) -> dict[str, str]:
    """Return keys of the data, by their titles. Names that several conditions share come once."""
    distinct = {}
    for key in data.objects(objects) if objects else sorted(data.naming):
        object_name = data.group(key).object
        siblings = [other for other in data.naming if data.group(other).object == object_name]
        shared = all(data.naming[other] is data.naming.get(key) for other in siblings)
        distinct[object_name if shared else key] = key
    return distinct


def write_domains(
    domains: Sequence[Domain], out: Path | str, *, workers: Workers | None = None
) -> None:
    """One report for all. A named domain's tables go in a folder of its name."""
    from viewchain.simulations.efficiency.plane import Plane, information_plane
    from viewchain.simulations.reporting import Drawing, save_figures, write_page

    with staged(Path(out), "efficiency") as folder:
        sections, drawings = {}, {}
        for each in domains:
            numbers = details(each.evaluation, each.hashes, each.parameters)
            write_tables(each.evaluation, each.items, numbers, folder / file_name(each.name))
            from_words = "sigma_p" in each.parameters
            finding = domain_finding(each.evaluation, meanings_from_words=from_words)
            sections[each.name] = numbers | page_values(each.evaluation) | {"finding": finding}
            for source in each.evaluation.by_source:
                stem = f"{file_name(each.name)}-plane-{source}".lstrip("-")
                draw = partial(information_plane, Plane.of(each.evaluation, source))
                drawings[each.name, source] = Drawing(stem, draw, each.evaluation.provenance)
        provenance = sorted({kind for each in domains for kind in each.evaluation.provenance})
        write_page(
            "efficiency.html",
            folder / "report.html",
            **numbers | {"provenance": provenance},
            sections=sections,
            pictures=save_figures(drawings, folder / "figures", workers or Workers()),
        )
