"""Writing an analysis to its output folder."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.dataset.conditions import Group
from viewchain.experiments.dataset.word_list import WordList
from viewchain.experiments.files.output import staged
from viewchain.models.divergence_tests import DivergenceTests
from viewchain.models.nameability import nameability
from viewchain.models.resampling import LEVEL
from viewchain.models.view_model import space_settings
from viewchain.simulations.records import record, write_json
from viewchain.simulations.views.analysis.finding import finding
from viewchain.simulations.views.analysis.measures import Analysis, ObjectAnalysis
from viewchain.simulations.views.comparison.results import comparison_numbers
from viewchain.simulations.views.places import place_numbers
from viewchain.simulations.workers import Workers

_CLEARLY_BETTER = 0.02  # silhouette


def write_analysis(
    analysis: Analysis, out: Path | str, report: bool = True, workers: Workers | None = None
) -> dict[str, Any]:
    """Write ``analysis.json`` and, with ``report``, a page and figures. Return its numbers."""
    with staged(Path(out), "analyze") as folder:
        numbers = summary(analysis)
        write_json(folder / "analysis.json", numbers)
        if report:
            from viewchain.simulations.views.analysis.report import write_report

            write_report(analysis, numbers, folder, workers or Workers())
    return numbers


def summary(analysis: Analysis) -> dict[str, Any]:
    """Return the contents of ``analysis.json``."""
    data, words = analysis.data, analysis.words
    parameters = asdict(analysis.options) | {"convention": data.convention}
    parameters |= space_settings(analysis.options.model(data).space)
    if not any(each.chains and each.chains.has_roll for each in analysis.objects.values()):
        parameters["roll_sd"] = None
    return record(analysis.hashes, parameters) | {
        "left_out": analysis.left_out,
        "word_list": words and _word_list(words),
        "flags": analysis.flagged and analysis.flagged.numbers(),
        **comparison_numbers(analysis.comparisons),
        "objects": {
            name: _numbers(each, data.group(name)) for name, each in analysis.objects.items()
        },
    }


def _word_list(words: WordList) -> dict[str, Any]:
    return {
        "participants": words.participants,
        "people": words.people,
        "provenance": sorted(words.provenance),
    }


def _numbers(found: ObjectAnalysis, group: Group) -> dict[str, Any]:
    chains, names, landmarks = found.chains, found.names, found.landmarks
    numbers: dict[str, Any] = {"converged_at": None, "modes": _modes(found)}
    counts: dict[str, object] = {}
    if chains and found.divergences:
        counts |= chains.counts()
        numbers |= chains.pooling()
        tested = chains.convergence.verdict != "untested"
        numbers["convergence"] = {
            "verdict": chains.convergence.verdict,
            "seeds_are_spread": chains.seeds_are_spread,
            "roll_drifts": found.roll_drifts,
            "progress": chains.convergence.progress.tolist(),
            "late_drift_p": chains.convergence.late_drift_p,
            "to_seeds": _divergences(found.divergences[0], tested=tested),
            "successive": _divergences(found.divergences[1], tested=tested),
        }
    if landmarks:
        numbers |= {"mode_support": landmarks.support, "best_mode_count": landmarks.best_count}
    if found.mixing:
        numbers["mixing"] = found.mixing.numbers()
    if prior := found.prior:
        counts |= prior.data.counts()
        numbers["prior"] = {
            "observer": "samples the posterior",
            "observer_fits": prior.prior.observer_fits,
            "offset_deg": float(prior.data.steps.space.degrees(prior.prior.offset)),
            "typical_error_deg": float(prior.data.steps.space.degrees(prior.data.steps.typical_sd)),
            "intervals_over": prior.data.steps.unit_kind,
            "peaks": [place_numbers(prior.data.steps.space, peak) for peak in prior.peaks],
            "on_lattice": prior.prior.density.round(8).tolist(),
        }
    if names:
        counts |= names.counts()
        numbers["nameability"] = {
            "lexicon_size": names.lexicon_size,
            "mean_of_views": float(nameability(names.data.counts, names.lexicon_size).mean()),
            "highest_at": place_numbers(
                names.space, names.lattice[names.lattice_nameability.argmax()]
            ),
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
        commonest = place_numbers(canonical.space, canonical.lattice[canonical.kde.argmax()])
        numbers["canonical"] = canonical.numbers | {"commonest": commonest}
    if found.rejections:
        numbers["rejections"] = found.rejections.numbers()
    numbers |= {"provenance": found.provenance, "counts": counts, "notes": list(_notes(found))}
    sentences = finding(numbers, matching=group.matching)
    return {"finding": sentences, **group.numbers(), **numbers, "left_out": found.left_out}


def _modes(found: ObjectAnalysis) -> list[dict[str, Any]]:
    """Describe the chains' modes or, for steps alone, the prior's peaks."""
    modes = []
    if (chains := found.chains) and (landmarks := found.landmarks):
        seeds = landmarks.mode_of(chains.points[chains.nodes.iterations == 0])
        for number, mode in enumerate(landmarks.modes):
            modes.append(mode.numbers() | {"seed_weight": float((seeds == number).mean())})
    elif found.prior:
        space = found.prior.data.steps.space
        for peak in found.prior.peaks:
            modes.append(place_numbers(space, peak) | {"weight": None, "seed_weight": None})
    for number, each in enumerate(modes):
        each["prior_weight"] = found.prior and found.prior.weights[number].numbers()
    return modes


def _divergences(tests: DivergenceTests, *, tested: bool) -> dict[str, Any]:
    """Lists are by iteration, from 0."""
    significant = np.flatnonzero((tests.p < LEVEL) & tested)
    return {
        "jsd": [None, *tests.jsd.tolist()],
        "standard_error": [None, *tests.errors.tolist()],
        "p_of_change": [None, None, *(p if tested else None for p in tests.p.tolist())],
        "last_significant_change": int(significant[-1]) + 2 if len(significant) else None,
    }


def _notes(found: ObjectAnalysis) -> Iterator[str]:
    for part in (found.chains, found.names):
        yield from part.notes() if part else ()
    if found.prior:
        yield from found.prior.data.notes()
    if found.roll_drifts:
        yield "Positions have settled, but roll is still drifting, so its peaks are an average."
    if landmarks := found.landmarks:
        shown, best = len(landmarks.modes), landmarks.best_count
        if not best:
            yield "The responses fall into no clear clusters, so these modes are arbitrary."
        elif best == 1:
            yield "The responses have one reliable peak, so these modes are only parts of it."
        elif landmarks.support.get(best, -1) > landmarks.support.get(shown, -1) + _CLEARLY_BETTER:
            yield f"{best} modes fit better than these {shown}; --modes {best} shows them."
