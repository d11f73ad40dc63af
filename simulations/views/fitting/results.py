"""Writing a fit to its output folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from experiments.dataset.files import file_name
from experiments.dataset.output import staged
from simulations.records import record, write_json
from simulations.views.fitting.density_fit import DensityFit
from simulations.views.fitting.fit import Fit
from simulations.workers import Workers


def write_results(
    fit: Fit, out: Path | str, report: bool = True, workers: Workers | None = None
) -> None:
    """Write ``fit.json`` and a ``NAME.npz`` an object; with ``report``, that and its figures."""
    with staged(Path(out), "simulate") as folder:
        numbers = summary(fit)
        write_json(folder / "fit.json", numbers)
        for name, each in fit.objects.items():
            np.savez_compressed(folder / f"{file_name(name)}.npz", **_arrays(each.densities))
        if report:
            from simulations.views.fitting.report import write_report

            write_report(fit, numbers, folder, workers or Workers())


def summary(fit: Fit) -> dict[str, Any]:
    """The contents of ``fit.json``."""
    return record(fit.hashes, fit.model.settings() | fit.settings) | {
        "fitted_together": list(fit.objects),
        "left_out": fit.left_out,
        "objects": {name: _numbers(each.densities) for name, each in fit.objects.items()},
    }


def _numbers(fit: DensityFit) -> dict[str, Any]:
    chains, names = fit.evidence.chains, fit.evidence.names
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
        **chains.pooling(),
        "theories": None,
        "roll": fit.rolls and fit.rolls.numbers(),
        "provenance": fit.evidence.provenance,
        "counts": chains.counts() | names.counts(),
        "notes": [*_model_notes(fit), *chains.notes(), *names.notes()],
    }


def _model_notes(fit: DensityFit) -> Iterator[str]:
    """What a reader must know of the model before quoting the numbers."""
    if fit.model.ib_steps is not None:
        yield f"The encoders are not IB optima: they had --ib-steps {fit.model.ib_steps}."
    if fit.model.sampled_percepts:
        yield "Percepts were sampled, once a chain, so r varies a little with --seed."
    if fit.one_word:
        yield (
            "The best model has a single word, which is where IB ends at any β ≤ 1. Its chains "
            "only climb the average meaning, so it is no evidence for categories."
        )
    if fit.amplitude < 0.5:
        yield (
            f"The model's bias is only {fit.amplitude:.0%} as strong as the data's. r measures "
            "where a bias lies, not its strength."
        )
    for name in fit.on_edge:
        if not (name == "beta" and fit.one_word):
            yield (
                f"The best {name} ({fit.parameters[name]:g}) is on the edge of its grid, so a "
                f"better one may lie beyond. Give another grid with a --{name.replace('_', '-')} "
                "for each value."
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
