"""The tables and the report of naming by models."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.dataset.domains import Language, tally
from viewchain.experiments.dataset.views import QUATERNION
from viewchain.experiments.files.output import staged
from viewchain.experiments.files.tables import write_table
from viewchain.models.arrays import Floats, Ints
from viewchain.simulations.learners.base import Learner
from viewchain.simulations.learners.domains import Domain
from viewchain.simulations.learners.findings import naming_finding
from viewchain.simulations.learners.measures import SCORES, Row, score
from viewchain.simulations.learners.run_record import RunRecord
from viewchain.simulations.records import write_json
from viewchain.simulations.workers import Workers


def language_of(learner: Learner, words: Sequence[str], chosen: Ints) -> Language:
    """From the result of `Naming.run`."""
    items = np.nonzero(chosen >= 0)[1]
    provenance = frozenset({learner.provenance})
    return tally(learner.name, chosen.shape[1], items, words, chosen[chosen >= 0], 1, provenance)


def write_color_naming(
    languages: Sequence[Language],
    domain: Domain,
    out: Path | str,
    about: RunRecord | None = None,
    report: bool = True,
    workers: Workers | None = None,
) -> dict[str, Any]:
    """Returns the contents of summary.json."""

    def scored(language: Language) -> Row:
        provenance = "; ".join(sorted(language.provenance))
        return {
            "learner": language.name,
            **score(domain, language.counts),
            "provenance": provenance,
        }

    rows, about = list(map(scored, languages)), about or RunRecord()
    numbers = about.summary(
        domain,
        [
            f"{r['learner']} uses one word, which has ε = 0 yet says nothing."
            for r in rows
            if r["words"] == 1
        ],
        provenance=sorted({kind for each in languages for kind in each.provenance}),
        learners={row["learner"]: row for row in rows},
        english=domain.english and scored(domain.english),
    )
    with staged(Path(out), about.command) as folder:
        write_json(folder / "summary.json", numbers)
        write_table(folder / "learners.csv", ("learner", *SCORES, "provenance"), rows)
        write_table(
            folder / "colors.csv",
            ("language", "chip", "word", "count", "provenance"),
            (
                {
                    "language": each.name,
                    "chip": domain.items.names[item],
                    "word": each.words[word],
                    "count": f"{each.counts[item, word]:g}",
                    "provenance": row["provenance"],
                }
                for each, row in zip(languages, rows, strict=True)
                for item, word in np.argwhere(each.counts).tolist()
            ),
        )
        if report:
            _write_report(languages, domain, numbers, folder, workers or Workers())
    return numbers


def write_view_naming(
    learner: Learner,
    words: Sequence[str],
    views: Floats,
    chosen: Mapping[str, Ints],
    out: Path | str,
    about: RunRecord,
) -> None:
    """``chosen`` has the result of `Naming.run` for each object."""
    rows = (
        {
            "object": name,
            "view": view,
            **dict(zip(QUATERNION, views[view].tolist(), strict=True)),
            "word": words[each[repeat, view]],
            "learner": learner.name,
            "provenance": learner.provenance,
        }
        for name, each in chosen.items()
        for repeat, view in np.argwhere(each >= 0).tolist()
    )
    with staged(Path(out), about.command) as folder:
        columns = ("object", "view", *QUATERNION, "word", "learner", "provenance")
        write_table(folder / "naming.csv", columns, rows)
        write_json(folder / "summary.json", about.summary(None, provenance=[learner.provenance]))


def _write_report(
    languages: Sequence[Language],
    domain: Domain,
    numbers: dict[str, Any],
    folder: Path,
    workers: Workers,
) -> None:
    from viewchain.simulations.learners import figures
    from viewchain.simulations.reporting import Drawing, save_figures, write_page

    maps = {f"{n}. {each.name}": each.counts for n, each in enumerate(languages, 1)}
    if domain.english:
        maps = {f"English: {domain.english.name}": domain.english.counts} | maps
    draws = {
        "plane": partial(
            figures.namers, figures.Backdrop.of(domain), list(numbers["learners"].values())
        ),
        "maps": partial(
            figures.named_maps,
            {name: figures.mode_map(domain, counts) for name, counts in maps.items()},
        ),
    }
    drawings = {stem: Drawing(stem, draw, numbers["provenance"]) for stem, draw in draws.items()}
    write_page(
        "color_naming.html",
        folder / "report.html",
        **numbers,
        sentences=naming_finding(list(numbers["learners"].values()), numbers["english"]),
        words={
            each.name: dict(
                zip(
                    each.words,
                    np.bincount(
                        each.counts.argmax(axis=1)[each.counts.any(axis=1)],
                        minlength=len(each.words),
                    ).tolist(),
                    strict=True,
                )
            )
            for each in languages
        },
        pictures=save_figures(drawings, folder / "figures", workers),
    )
