"""Writing a fit to its output folder."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from experiments.dataset.files import file_name, staged
from simulations.views.evidence import MIN_CHAINS, Evidence
from simulations.views.fit import Fit, ObjectFit


def write_results(fit: Fit, out: Path | str, report: bool = True) -> None:
    """Write ``fit.json`` and a ``NAME.npz`` an object; with ``report``, that and its figures."""
    with staged(Path(out), "simulate") as folder:
        numbers = summary(fit)
        (folder / "fit.json").write_text(json.dumps(numbers, indent=2, allow_nan=False), "utf-8")
        for name, each in fit.objects.items():
            np.savez_compressed(folder / f"{file_name(name)}.npz", **_arrays(each))
        if report:
            from simulations.views.report import write_report

            write_report(fit, numbers, folder)


def summary(fit: Fit) -> dict[str, Any]:
    """The contents of ``fit.json``."""
    return {
        "viewchain": version("viewchain"),
        "input_sha256": fit.data.hashes,
        "parameters": asdict(fit.model) | {"permutations": fit.permutations, "seed": fit.seed},
        "fitted_together": list(fit.objects),
        "left_out": fit.left_out,
        "objects": {name: _numbers(each) for name, each in fit.objects.items()},
    }


def _numbers(fit: ObjectFit) -> dict[str, Any]:
    converged = fit.evidence.comparison.converged
    return {
        **fit.parameters,
        "r": fit.r,
        "jsd": fit.jsd,
        "p_value": fit.p_value,
        "one_word_r": fit.one_word_r,
        "complexity": float(fit.surface.complexity[fit.cell[:2]]),
        "accuracy": float(fit.surface.accuracy[fit.cell[:2]]),
        "one_word": fit.one_word,
        "on_edge": fit.on_edge,
        "pooled_iterations": [converged.start, converged.stop - 1],
        "pooled_responses": int(fit.evidence.comparison.responses[converged].sum()),
        "provenance": fit.evidence.provenance,
        "counts": fit.evidence.counts(),
        "notes": [*_model_notes(fit), *_data_notes(fit.evidence)],
    }


def _model_notes(fit: ObjectFit) -> Iterator[str]:
    """What a reader must know of the model before quoting the numbers."""
    if fit.model.ib_steps is not None:
        yield f"The encoders are not IB optima: they had --ib-steps {fit.model.ib_steps}."
    if fit.one_word:
        yield (
            "The best model has a single word, which is where IB ends at any β ≤ 1. Its chains "
            "only climb the average meaning, so it is no evidence for categories."
        )
    for name in fit.on_edge:
        if not (name == "beta" and fit.one_word):
            yield (
                f"The best {name} ({fit.parameters[name]:g}) is on the edge of its grid, so a "
                f"better one may lie beyond. Give another grid with a --{name.replace('_', '-')} "
                "for each value."
            )


def _data_notes(evidence: Evidence) -> Iterator[str]:
    """And of the data."""
    counts, memory = evidence.counts(), evidence.memory
    if "matching" in memory.conditions:
        yield "These are matching-control chains: they show the controls' bias, not memory's."
    if counts["chains_at_last_iteration"] != counts["chains"]:
        yield (
            f"Chains are unfinished: iteration {counts['iterations']} is reached by "
            f"{counts['chains_at_last_iteration']} of {counts['chains']}. Iterations are weighted "
            "by their responses."
        )
    if thin := int((evidence.comparison.responses < MIN_CHAINS).sum()):
        yield f"Iterations with under {MIN_CHAINS} responses: {thin}. Their noise lowers r."
    ends = np.zeros(memory.chains.max() + 1, int)
    np.maximum.at(ends, memory.chains, memory.iterations + 1)
    if holes := ends.sum() - len(memory.chains):
        yield f"Nodes missing from within chains, as after an exclusion: {holes}."
    if counts["fewest_names_a_view"] != counts["most_names_a_view"]:
        yield (
            f"Naming is uneven: the {counts['named_views']} named views have from "
            f"{counts['fewest_names_a_view']} to {counts['most_names_a_view']} names each."
        )
    for word in {"NA", "NaN", "#N/A"}.intersection(evidence.naming.words):
        yield f"{word} was fitted as a word. If it marks missing answers, remove those rows."


def _arrays(fit: ObjectFit) -> dict[str, Any]:
    evidence = fit.evidence
    return {
        "lattice": evidence.lattice,
        "words": np.array(evidence.naming.words),
        "lattice_naming": evidence.lattice_naming,
        "viewspace": evidence.viewspace,
        "fine_lattice": evidence.fine_lattice,
        "responses": evidence.comparison.responses,
        "memory_kde": evidence.comparison.memory_kde,
        "model_kde": fit.model_kde,
        "betas": fit.model.betas,
        "sigma_ps": fit.model.sigma_ps,
        "sigma_ss": fit.model.sigma_ss,
        "r": fit.surface.r,
        "complexity": fit.surface.complexity,
        "accuracy": fit.surface.accuracy,
        "null_r": fit.null,
    }
