"""One object's prior, estimated from its single steps, and the prior's mass in each mode."""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, normalize
from viewchain.models.modes import nearest
from viewchain.models.resampling import Estimate
from viewchain.models.steps.data import Steps
from viewchain.models.steps.likelihood import StepLikelihood
from viewchain.models.steps.prior import Prior, estimate_prior
from viewchain.models.steps.windows import Windows
from viewchain.simulations.views.landmarks import Landmarks
from viewchain.simulations.views.step_data import StepData

_LATTICE_POINTS = {"sphere": 324, "circle": 120}
_FINER = 20  # points in each cell, by which cells are shared between regions
_FEWEST_RESPONSES = 10
_SURE = 0.995  # the share of draws in which a peak must stand above its surroundings


@dataclass(frozen=True)
class PriorFromSteps:
    """``weights`` are for the chains' modes if there are any, and otherwise for ``peaks``."""

    data: StepData
    prior: Prior
    peaks: Floats  # points at which the prior is reliably higher than around them
    weights: list[Estimate]


def prior_from_steps(
    data: StepData, landmarks: Landmarks | None, rng: np.random.Generator
) -> PriorFromSteps:
    space = data.steps.space
    windows = Windows.around(data.steps, space.lattice(_LATTICE_POINTS[space.name]))
    prior = estimate_prior(StepLikelihood(data.steps, windows), rng)
    peaks = _reliable_peaks(prior, windows)
    # Where nothing was shown or answered, a peak is only the smoothing's guess.
    peaks = peaks[_is_answered(data.steps, peaks)]
    centres = np.array([mode.centre for mode in landmarks.modes]) if landmarks else peaks
    if not len(centres):
        return PriorFromSteps(data, prior, peaks, [])

    points = space.lattice(_FINER * len(windows.lattice))
    in_regions = np.zeros((len(windows.lattice), len(centres)))
    np.add.at(in_regions, (space.snap(points, windows.lattice), nearest(points, centres)), 1)
    return PriorFromSteps(data, prior, peaks, prior.weights(normalize(in_regions)))


def _is_answered(steps: Steps, points: Floats) -> np.ndarray:
    """Find the points that have many remembered responses near them."""
    distances = steps.space.distance(points[:, None], steps.responses[steps.plausible])
    return (distances < steps.typical_sd).sum(axis=1) >= _FEWEST_RESPONSES


def _reliable_peaks(prior: Prior, windows: Windows) -> Floats:
    """Find the cells that are the highest of their neighbourhoods; the highest first."""
    near = windows.cells[:, : max(windows.cells.shape[1] // 2, 3)]
    tops = np.flatnonzero(prior.density[near].argmax(axis=1) == 0)
    tops = tops[np.argsort(-prior.density[tops])]
    logs = np.log(prior.draws + 1e-300)
    stands_out = logs[:, :, tops] > logs[:, :, near[tops]].mean(axis=-1)
    return windows.lattice[tops[stands_out.mean(axis=1).min(axis=0) >= _SURE]]
