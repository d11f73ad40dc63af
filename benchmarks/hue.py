"""Variants of the theories, on people's memory for hue: what explains more of the ceiling?

Run it as ``python -m benchmarks.hue DATA``, on a data set of hues with names and a colors.csv.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from viewchain import models
from viewchain.app.cli.common import print_table
from viewchain.experiments.dataset import read_dataset
from viewchain.models.arrays import Floats, normalize
from viewchain.models.steps.estimates import Lead
from viewchain.models.steps.factors import Factor, Parameter, Table
from viewchain.models.steps.free import fit_free
from viewchain.models.steps.held_out import Baseline, cross_validate, fit_candidates
from viewchain.models.steps.likelihood import Pull, StepLikelihood
from viewchain.models.steps.windows import Windows
from viewchain.simulations.views.evidence import gather_names, model_for, random_for
from viewchain.simulations.views.fitting.looks import find_looks
from viewchain.simulations.views.step_data import gather_steps


@dataclass(frozen=True)
class OnlySampled(Table):
    """A factor that acts through γ alone."""

    def derivatives(self, values: Floats) -> list[Pull]:
        return [Pull(tilt=self.log_factor), Pull(), Pull()]


@dataclass(frozen=True)
class Both(Factor):
    """Two factors whose pulls add up."""

    first: Table
    second: Table

    @property
    def parameters(self) -> Sequence[Parameter]:
        return [*self.first.parameters, *self.second.parameters]

    def pull(self, values: Floats) -> Pull:
        own, other = np.split(values, 2)
        return Pull(*map(np.add, self.first.pull(own), self.second.pull(other)))

    def derivatives(self, values: Floats) -> list[Pull]:
        return self.first.derivatives(values) + self.second.derivatives(values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = read_dataset(parser.parse_args().data)
    (name,) = data.objects()
    model = model_for(data)
    names = gather_names(data, name, model)
    steps = gather_steps(data, name, model.space).steps
    windows = Windows.around(steps, names.lattice)
    baseline = Baseline.fit(StepLikelihood(steps, windows), random_for(0, name, "folds"))

    def ib(*, root: bool = False, least_informative: bool = False) -> Iterator[Table]:
        for variance, sigma_p in product(model.naming_variances, model.sigma_ps):
            smoothed = names.smoothed(variance)
            source = normalize(np.ones(len(names.lattice)))
            if least_informative:
                source = models.least_informative_source(smoothed.on_lattice)
            distances = np.sqrt(smoothed.viewspace) if root else smoothed.viewspace
            meanings = models.view_meanings(distances, sigma_p)
            for encoder in models.ib_curve(source, meanings, model.betas).encoders:
                yield Table.of(windows, models.reconstructions(source, meanings, encoder))

    change = find_looks(data, name, model.space)(names.lattice)["change"]
    slow_change = Table.of(windows, np.exp(-0.5 * change / change.std()))
    usual = list(ib())
    variants: dict[str, Iterable[Factor]] = {
        "IB, as `simulate` fits it": usual,
        "... with γ alone": [OnlySampled(windows, each.log_factor) for each in usual],
        "... with the least-informative source": ib(least_informative=True),
        "... with meanings from the root of the JSD": ib(root=True),
        "... with shape added": [Both(each, slow_change) for each in usual],
    }
    ceiling = baseline.bits_gained(fit_free(baseline)).sum()
    rows = []
    for label, factors in variants.items():
        bits = baseline.bits_gained(cross_validate(baseline, fit_candidates(baseline, factors)))
        gain = Lead.of(bits, steps).estimate
        share = bits.sum() / ceiling
        rows.append(
            (label, f"{gain.value:.3f} ({gain.low:.3f} to {gain.high:.3f})", f"{share:.0%}")
        )
    print_table(("Variant", "Gain", "Share of the ceiling"), rows)


if __name__ == "__main__":
    main()
