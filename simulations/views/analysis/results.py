"""Writing an analysis to its output folder."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from experiments.dataset.output import staged
from models.divergence_tests import DivergenceTests
from models.nameability import nameability
from models.resampling import LEVEL
from simulations.records import record, write_json
from simulations.views.analysis.measures import Analysis, ObjectAnalysis
from simulations.workers import Workers

_CLEARLY_BETTER = 0.02  # silhouette


def write_analysis(
    analysis: Analysis, out: Path | str, report: bool = True, workers: Workers | None = None
) -> None:
    """Write ``analysis.json``; with ``report``, that and its figures."""
    with staged(Path(out), "analyze") as folder:
        numbers = summary(analysis)
        write_json(folder / "analysis.json", numbers)
        if report:
            from simulations.views.analysis.report import write_report

            write_report(analysis, numbers, folder, workers or Workers())


def summary(analysis: Analysis) -> dict[str, Any]:
    """The contents of ``analysis.json``."""
    words = analysis.words
    return record(
        analysis.hashes, asdict(analysis.options) | {"convention": analysis.data.convention}
    ) | {
        "left_out": analysis.left_out,
        "word_list": words and asdict(words) | {"provenance": sorted(words.provenance)},
        "objects": {name: _numbers(each) for name, each in analysis.objects.items()},
    }


def _numbers(found: ObjectAnalysis) -> dict[str, Any]:
    chains, names, landmarks = found.chains, found.names, found.landmarks
    numbers: dict[str, Any] = {"converged_at": None, "modes": []}
    counts: dict[str, object] = {}
    if chains and found.divergences:
        counts |= chains.counts()
        numbers |= chains.pooling()
        numbers["convergence"] = {
            "verdict": chains.convergence.verdict,
            "roll_drifts": found.roll_drifts,
            "progress": chains.convergence.progress.tolist(),
            "late_drift_p": chains.convergence.late_drift_p,
            "to_seeds": _steps(found.divergences[0]),
            "successive": _steps(found.divergences[1]),
        }
    if landmarks:
        numbers["modes"] = [mode.numbers() for mode in landmarks.modes]
        numbers |= {"mode_support": landmarks.support, "best_mode_count": landmarks.best_count}
    if names:
        counts |= names.counts()
        numbers["nameability"] = {
            "lexicon_size": names.lexicon_size,
            "mean_of_views": float(nameability(names.data.counts, names.lexicon_size).mean()),
            "on_lattice": names.lattice_nameability.round(5).tolist(),
        }
    if entropy := found.entropy:
        numbers["naming_entropy"] = {
            "bits": entropy.means.tolist(),
            "standard_error": entropy.errors.tolist(),
            "fall": entropy.fall,
            "p_value": entropy.p_value,
            "p_by_iteration": [None, *entropy.p_by_iteration.tolist()],
        }
    if canonical := found.canonical:
        counts["canonical_views"] = len(canonical.data.views)
        counts["canonical_participants"] = canonical.data.participants
        numbers["canonical"] = canonical.numbers
    if found.rejections:
        numbers["rejections"] = found.rejections.numbers()
    described = {"provenance": found.provenance, "counts": counts, "notes": list(_notes(found))}
    return numbers | described | {"left_out": found.left_out}


def _steps(tests: DivergenceTests) -> dict[str, Any]:
    """Lists are by iteration, from 0."""
    significant = np.flatnonzero(tests.p < LEVEL)
    return {
        "jsd": [None, *tests.jsd.tolist()],
        "standard_error": [None, *tests.errors.tolist()],
        "p_of_change": [None, None, *tests.p.tolist()],
        "last_significant_change": int(significant[-1]) + 2 if len(significant) else None,
    }


def _notes(found: ObjectAnalysis) -> Iterator[str]:
    for part in (found.chains, found.names):
        yield from part.notes() if part else ()
    if found.roll_drifts:
        yield "Positions have settled, but roll is still drifting, so its peaks are an average."
    if landmarks := found.landmarks:
        shown, best = len(landmarks.modes), landmarks.best_count
        if not best:
            yield "The responses fall into no clear clusters, so these modes are arbitrary."
        elif landmarks.support.get(best, -1) > landmarks.support.get(shown, -1) + _CLEARLY_BETTER:
            yield f"{best} modes fit better than these {shown}; --modes {best} shows them."
