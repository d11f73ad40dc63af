"""The rolls that a model on SO(3) predicts in each mode of the data."""

from dataclasses import dataclass

import numpy as np

from viewchain import models
from viewchain.models import modes
from viewchain.models.arrays import Floats, normalize
from viewchain.models.semantics import roll_dependence_p
from viewchain.simulations.defaults import ROLL_SD
from viewchain.simulations.views.evidence import Chains, Names
from viewchain.simulations.views.landmarks import Mode, find_landmarks

_PROMINENCE = 0.05  # of the uniform density, by which a peak rises above its trough
_WORDS_LEVEL = 0.01


@dataclass(frozen=True)
class RollPrediction:
    mode: Mode
    density: Floats  # at each of `modes.ROLLS_DEG`, relative to uniform
    peaks_deg: list[int]


@dataclass(frozen=True)
class Rolls:
    words_p: float  # of the words' dependence on roll
    predictions: list[RollPrediction]

    def numbers(self) -> dict[str, object]:
        return {
            "words_depend_on_roll": self.words_p < _WORDS_LEVEL,
            "words_p_value": self.words_p,
            "modes": [
                each.mode.numbers() | {"predicted_roll_modes_deg": each.peaks_deg}
                for each in self.predictions
            ],
        }


def predict_rolls(
    chains: Chains,
    names: Names,
    model_kde: Floats,
    naming_variance: float,
    rng: np.random.Generator,
) -> Rolls:
    """Chains amplify noise in the names too, so peaks are named only if words depend on roll."""
    found = find_landmarks(chains, None, ROLL_SD, rng).modes
    words_p = roll_dependence_p(
        names.data.counts, names.data.views, names.lattice, naming_variance, rng
    )
    views, weights = chains.fine_lattice, chains.comparison.pooled(model_kde)
    cluster = modes.nearest(models.positions(views), np.array([mode.centre for mode in found]))
    predictions = []
    for number, mode in enumerate(found):
        kernels = modes.roll_kernels(views, mode.position, ROLL_SD)
        density = normalize(weights * (cluster == number) + 1e-30) @ kernels
        peaks = [
            int(modes.ROLLS_DEG[top])
            for top, trough in modes.circular_peaks(density)
            if words_p < _WORDS_LEVEL and density[top] - density[trough] > _PROMINENCE
        ]
        predictions.append(RollPrediction(mode, density, peaks))
    return Rolls(words_p, predictions)
