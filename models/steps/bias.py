"""The mean error at each place, as it was measured or as a theory predicts it."""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.modes import mode_rolls
from viewchain.models.resampling import few_units_factor
from viewchain.models.rotations import positions
from viewchain.models.spaces import SO3, SPHERE, Circle, Space
from viewchain.models.steps.data import Steps

_PLACES = {"circle": 120, "sphere": 130}
_SMOOTHING_DEG = {"circle": 5, "sphere": 9}  # the kernel's SD
_SURE_Z = 2
_FEWEST_STEPS = 8  # near a place, for its mean to be shown
_MOST_UNITS = 100  # More are taken in as many groups.


@dataclass(frozen=True)
class BiasMap:
    """Mean errors around evenly spaced places of a circle or the sphere.

    Attributes
    ----------
    places : ndarray
        Points of the space.
    means : ndarray
        The mean offset at each, as from `Space.offsets`. NaN where there are too few steps.
    errors : ndarray of shape (places,)
        Their standard errors along one dimension, over the steps' units.
    """

    space: Space
    places: Floats
    means: Floats
    errors: Floats

    def strongest(self) -> int | None:
        """Find the place whose bias is largest, after taking off two standard errors."""
        sure = np.linalg.norm(self.means, axis=1) - _SURE_Z * self.errors
        return int(np.nanargmax(sure)) if (sure > 0).any() else None

    def attractors(self) -> list[int]:
        """On a circle, find the places at which the bias reliably falls through zero."""
        signed = np.vecdot(self.means, Circle().forward(self.places))
        sure = np.flatnonzero(np.abs(signed) > _SURE_Z * self.errors)
        found = []
        for before, after in zip(sure, np.roll(sure, -1), strict=True):
            between = (before + np.arange((after - before) % len(signed) + 1)) % len(signed)
            if signed[before] > 0 > signed[after] and not np.isnan(signed[between]).any():
                found.append(int(between[np.abs(signed[between]).argmin()]))
        return sorted(found)


def map_bias(steps: Steps, offsets: Floats) -> BiasMap:
    """Average the steps' own offsets, or a theory's, by angle or by position on the sphere."""
    if steps.space != SO3:
        return _average(steps, steps.space, steps.stimuli, offsets)
    starts = positions(steps.stimuli)
    ends = positions(SO3.move(steps.stimuli, offsets))
    return _average(steps, SPHERE, starts, SPHERE.offsets(starts, ends))


def map_roll_bias(steps: Steps, offsets: Floats) -> BiasMap:
    """On SO(3), average the change of roll by the stimulus's roll."""
    circle = Circle()
    rolls = circle.locate(mode_rolls(steps.stimuli)[:, None])
    return _average(steps, circle, rolls, offsets[:, 2:] * circle.forward(rolls))


def _average(steps: Steps, space: Space, points: Floats, values: Floats) -> BiasMap:
    """Smooth values of the steps that were not guesses."""
    places = space.lattice(_PLACES[space.name])
    variance = np.radians(_SMOOTHING_DEG[space.name]) ** 2
    groups = steps.units % _MOST_UNITS
    with_counts = np.column_stack([values, np.ones(len(values))])
    members = [steps.plausible & (groups == group) for group in np.unique(groups)]
    sums = np.array([space.kernel(places, points[m], variance) @ with_counts[m] for m in members])

    counts = sums[:, :, -1:]
    total = counts.sum(axis=0).clip(1e-12)
    means = sums[:, :, :-1].sum(axis=0) / total
    squares = (((sums[:, :, :-1] - counts * means) / total) ** 2).sum(axis=(0, 2))
    errors = np.sqrt(
        squares * few_units_factor(min(steps.effective_units, _MOST_UNITS)) / space.dimensions
    )
    return BiasMap(space, places, np.where(total < _FEWEST_STEPS, np.nan, means), errors)
