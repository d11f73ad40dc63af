"""The files that every evaluation writes."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from viewchain import models
from viewchain.experiments.dataset.domains import Items
from viewchain.experiments.files.tables import write_table
from viewchain.simulations.efficiency.evaluation import (
    MEASURES,
    MODELS,
    SOURCES,
    Evaluation,
    System,
)
from viewchain.simulations.records import record, write_json

_POSITION = ("complexity", "accuracy")


def summary(evaluation: Evaluation) -> dict[str, Any]:
    """The contents of ``summary.json``: the means by source and model."""
    return {source: scored.means() for source, scored in evaluation.by_source.items()}


def details(
    evaluation: Evaluation, hashes: Mapping[str, str], parameters: Mapping[str, Any]
) -> dict[str, Any]:
    """The contents of ``details.json``."""

    def named(role: str) -> list[str]:
        return [each.name for each in evaluation.systems if each.role == role]

    sources = {}
    for name, scored in evaluation.by_source.items():
        source, meanings = scored.frontier.source, scored.frontier.meanings
        sources[name] = {
            "entropy": float(models.entropy(source)),
            "meaning_information": models.mutual_information(source[:, None] * meanings),
        }
    return record(hashes, {**parameters, **asdict(evaluation.options)}) | {
        "provenance": evaluation.provenance,
        "folds": evaluation.folds,
        "counted": named("counted"),
        "excluded": evaluation.excluded,
        "added": named("added"),
        "unusable": evaluation.unusable,
        "notes": evaluation.notes(),
        "sources": sources,
    }


def write_tables(
    evaluation: Evaluation, items: Items, numbers: Mapping[str, Any], folder: Path
) -> None:
    """``numbers`` is the contents of ``details.json``."""
    folder.mkdir(exist_ok=True)
    write_json(folder / "summary.json", summary(evaluation))
    write_json(folder / "details.json", numbers)
    scores = [*_POSITION, *MEASURES, *(f"held_out_{measure}" for measure in MEASURES)]
    columns = ("language", "role", "source", "model", *scores, "provenance")
    write_table(folder / "languages.csv", columns, _language_rows(evaluation))
    frontiers = {name: scored.frontier for name, scored in evaluation.by_source.items()}
    write_table(
        folder / "curves.csv",
        ("source", "beta", *_POSITION, "words"),
        (
            {"source": name, "beta": b, "complexity": c, "accuracy": a, "words": q.shape[1]}
            for name, each in frontiers.items()
            for b, c, a, q in zip(*vars(each.curve).values(), strict=True)
        ),
    )
    rows = np.column_stack([each.source for each in frontiers.values()]).tolist()
    write_table(
        folder / "sources.csv",
        (items.column, *frontiers),
        (
            {items.column: item, **dict(zip(frontiers, row, strict=True))}
            for item, row in zip(items.names, rows, strict=True)
        ),
    )


def alphabetical(systems: Iterable[System]) -> list[System]:
    """Sort by name, whatever its capitals and accents."""

    def plain_name(system: System) -> str:
        letters = unicodedata.normalize("NFKD", system.name.casefold())
        return "".join(letter for letter in letters if not unicodedata.combining(letter))

    return sorted(systems, key=plain_name)


def page_values(evaluation: Evaluation) -> dict[str, Any]:
    """What the macros of efficiency_parts.html need."""
    systems = alphabetical(evaluation.systems)
    return {
        "summary": summary(evaluation),
        "main_source": evaluation.main_source,
        "rows": [(each, evaluation.main.scores[each.name]) for each in systems],
        "models": MODELS,
        "source_names": SOURCES,
    }


def _language_rows(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    for system in evaluation.systems:
        about = {"language": system.name, "role": system.role}
        about["provenance"] = "; ".join(sorted(system.language.provenance))
        for source, scored in evaluation.by_source.items():
            for model, score in scored.scores[system.name].items():
                row = about | {"source": source, "model": model} | vars(score)
                if held_out := scored.held_out.get(system.name):
                    row |= {f"held_out_{m}": getattr(held_out[model], m) for m in MEASURES}
                yield row
