"""Writing a fit to its output folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.files.output import staged
from viewchain.experiments.files.text import file_name
from viewchain.models import Circle, ViewModel
from viewchain.models.steps.bias import BiasMap, map_bias
from viewchain.models.steps.data import Steps
from viewchain.simulations.records import record, write_json
from viewchain.simulations.views.comparison.results import comparison_numbers
from viewchain.simulations.views.fitting.density_fit import DensityFit
from viewchain.simulations.views.fitting.finding import finding
from viewchain.simulations.views.fitting.fit import Fit, ObjectFit
from viewchain.simulations.views.places import direction_words, place_numbers
from viewchain.simulations.workers import Workers

_OF_THE_PAPERS_FIT = (
    *("beta", "sigma_p", "sigma_s", "r", "jsd", "amplitude", "p_value", "intervals"),
    *("one_word_r", "complexity", "accuracy", "one_word", "on_edge", "roll"),
)


def write_results(
    fit: Fit, out: Path | str, report: bool = True, workers: Workers | None = None
) -> dict[str, Any]:
    """Write ``fit.json`` and a ``NAME.npz`` an object; with ``report``, that and its figures.

    Returns the contents of ``fit.json``.
    """
    with staged(Path(out), "simulate") as folder:
        numbers = summary(fit)
        write_json(folder / "fit.json", numbers)
        for name, each in fit.objects.items():
            if each.densities:
                np.savez_compressed(folder / f"{file_name(name)}.npz", **_arrays(each.densities))
        if report:
            from viewchain.simulations.views.fitting.report import write_report

            write_report(fit, numbers, folder, workers or Workers())
    return numbers


def summary(fit: Fit) -> dict[str, Any]:
    """Return the contents of ``fit.json``."""
    is_divided = len(fit.by_condition) > 1
    together = [name for name, each in fit.objects.items() if each.densities]
    return record(fit.hashes, fit.model.settings() | fit.settings) | {
        "fitted_together": None if is_divided else together,
        "left_out": fit.left_out,
        **comparison_numbers(fit.comparisons),
        "across_objects": fit.across_objects(),
        "across_objects_by_condition": fit.across_objects_by_condition() if is_divided else {},
        "objects": {name: _numbers(each, fit.model) for name, each in fit.objects.items()},
    }


def _numbers(fit: ObjectFit, model: ViewModel) -> dict[str, Any]:
    counts: dict[str, object] = {}
    notes = [*fit.densities.notes()] if fit.densities else []
    for part in (fit.chains, fit.names, fit.steps):
        if part:
            counts |= part.counts()
            notes += part.notes()
    if fit.steps:
        notes += _lattice_notes(fit.steps.steps, model)
    numbers = {
        **(_papers_numbers(fit.densities) if fit.densities else dict.fromkeys(_OF_THE_PAPERS_FIT)),
        **(fit.chains.pooling() if fit.chains else {"converged_at": None}),
        "fitted_together": fit.fitted_together,
        "theories": fit.contest and fit.contest.numbers(),
        **_measured_bias(fit.steps.steps if fit.steps else None),
        "provenance": fit.provenance,
        "counts": counts,
        "notes": notes,
        "left_out": fit.left_out,
    }
    on_a_circle = isinstance(model.space, Circle)
    sentences = finding(numbers, matching=fit.group.matching, on_a_circle=on_a_circle)
    return {"finding": sentences, **fit.group.numbers(), **numbers}


def _papers_numbers(fit: DensityFit) -> dict[str, Any]:
    return {
        **fit.parameters,
        "r": fit.r,
        "jsd": fit.jsd,
        "amplitude": fit.amplitude,
        "p_value": fit.p_value,
        "intervals": {"r": fit.r_estimate.numbers()["interval"]},
        "one_word_r": fit.one_word_r,
        "complexity": float(fit.complexity[fit.cell[:2]]),
        "accuracy": float(fit.accuracy[fit.cell[:2]]),
        "one_word": fit.one_word,
        "on_edge": fit.on_edge,
        "roll": fit.rolls and fit.rolls.numbers(),
    }


def _measured_bias(steps: Steps | None) -> dict[str, Any]:
    """Say where the mean error is largest and, on a circle, which angles it leads to."""
    if steps is None:
        return {"strongest_bias": None}
    bias = map_bias(steps, steps.offsets)
    numbers: dict[str, Any] = {"strongest_bias": _strongest_bias(bias)}
    if isinstance(steps.space, Circle):
        numbers["attractors_deg"] = steps.space.angles(bias.places[bias.attractors()]).tolist()
    return numbers


def _strongest_bias(bias: BiasMap) -> dict[str, Any] | None:
    place = bias.strongest()
    if place is None:
        return None
    size = float(bias.space.degrees(np.linalg.norm(bias.means, axis=1))[place])
    start = bias.places[place]
    end = bias.space.move(start, bias.means[place])
    return place_numbers(bias.space, start) | {
        "mean_error_deg": size,
        "toward": direction_words(bias.space, start, end),
    }


def _lattice_notes(steps: Steps, model: ViewModel) -> Iterator[str]:
    spacing = model.space.spacing(model.lattice_points)
    if steps.typical_sd < spacing / 3:
        yield (
            f"Errors are small (an SD of {model.space.degrees(steps.typical_sd):.1f}°) beside the "
            f"lattice's cells ({model.space.degrees(spacing):.0f}°), which blurs any bias. Give "
            "more --lattice-points."
        )


def _arrays(fit: DensityFit) -> dict[str, Any]:
    chains, names = fit.evidence.chains, fit.evidence.names
    return {
        "lattice": names.lattice,
        "words": np.array(names.data.words),
        "lattice_naming": names.on_lattice,
        "viewspace": names.viewspace,
        "source": fit.evidence.source,
        "encoder": fit.encoder,
        "fine_lattice": chains.fine_lattice,
        "responses": chains.comparison.responses,
        "memory_kde": chains.comparison.memory_kde,
        "model_kde": fit.model_kde,
        "betas": fit.model.betas,
        "sigma_ps": fit.model.sigma_ps,
        "sigma_ss": fit.model.sigma_ss,
        "r": fit.surface,
        "complexity": fit.complexity,
        "accuracy": fit.accuracy,
        "null_r": fit.null,
    }
