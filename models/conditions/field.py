"""One condition's bias at each of its stimuli, undistorted by guesses and by the margin.

A margin cuts off the far side of biased errors, and guesses have no bias, so both make a plain mean
too small, and more so where noise is larger. Each error is therefore weighed in a window that is
centred on the *biased* response and lies wholly inside the margin. That window loses as much on one
side as on the other, whatever the noise. The idea is that of Powell's symmetric trimming.
"""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, unit
from viewchain.models.errors import InputError
from viewchain.models.spaces import SO3, SPHERE
from viewchain.models.steps.data import Steps

# The curve through the errors is a sum of so many Gaussian bumps, each with this SD.
_BUMPS = {"circle": 60, "sphere": 240}
_BUMP_SD_DEG = {"circle": 6, "sphere": 11}
_WIDEST_WINDOW = 5  # times the typical error
_LEAST_SENSITIVITY = 0.1


@dataclass(frozen=True)
class BiasField:
    """What each step says of the bias. Lengths are in radians, and vectors as `Space.offsets`.

    Attributes
    ----------
    steps : Steps
    fitted : ndarray of shape (steps, coordinates)
        A smooth curve through the errors, at each stimulus. The margin still shrinks it.
    corrections : ndarray of shape (steps, coordinates)
        Added to ``fitted``, a noisy reading whose mean is the bias at that stimulus.
    windows : ndarray of shape (steps,)
        The radius around ``fitted`` in which a response counts.
    shrinkage : ndarray of shape (steps,)
        The factor by which a residual is too small, because the curve was fitted to it.
    """

    steps: Steps
    fitted: Floats
    corrections: Floats
    windows: Floats
    shrinkage: Floats


def measure_field(steps: Steps, *, room: Floats | None = None) -> BiasField:
    """Measure the bias of some steps on the sphere or on a circle.

    Parameters
    ----------
    steps : Steps
    room : ndarray of shape (steps,), optional
        The largest error that each step could have had and still be among the data, in radians.
        By default, the largest error of all. For 3D views, see `room_for_position`.

    Returns
    -------
    BiasField

    Raises
    ------
    InputError
        If responses are so scattered that they have no centre.
    """
    if room is None:
        room = np.full(len(steps), steps.errors.max())
    curve = _Curve.through(steps)
    fitted = curve.fit(steps.offsets * steps.plausible[:, None])
    # One correction is enough. Repeated, it lets the curve chase noise where windows are narrow,
    # and equal conditions then seem to differ in place.
    windows, corrections, sensitivity = _read_steps(steps, fitted, room)
    if sensitivity < _LEAST_SENSITIVITY:
        raise InputError("the responses are spread too evenly for their bias to be measured")
    return BiasField(steps, fitted, corrections, windows, curve.shrinkage())


def room_for_position(stimuli: Floats, responses: Floats) -> Floats:
    """Return how large each error of position could have been, given its error of roll.

    The margin of 3D views is on the whole rotation, so an error of roll uses up a part of it.

    Parameters
    ----------
    stimuli, responses : ndarray of shape (steps, 4)
        Quaternions. The largest angle between a pair is taken to be the margin.

    Returns
    -------
    ndarray of shape (steps,)
        In radians.
    """
    whole = SO3.distance(stimuli, responses)
    of_position = SPHERE.distance(SPHERE.locate(stimuli), SPHERE.locate(responses))
    # Of half angles, cos(whole) = cos(position) · cos(roll).
    cos_of_roll = np.cos(whole / 2) / np.cos(of_position / 2)
    cos_of_room = np.cos(whole.max() / 2) / cos_of_roll.clip(1e-12)
    return 2 * np.arccos(cos_of_room.clip(0, 1))


def _read_steps(steps: Steps, fitted: Floats, room: Floats) -> tuple[Floats, Floats, float]:
    """Return the windows, the corrections, and how much of a shift the windows let through."""
    inside_margin = room - np.linalg.norm(fitted, axis=1)
    windows = inside_margin.clip(1e-9, _WIDEST_WINDOW * steps.typical_sd)
    residuals = steps.offsets - fitted
    outwardness = (np.linalg.norm(residuals, axis=1) / windows).clip(max=1) ** 4
    weights = (1 - outwardness) ** 2
    # The derivative of a weighted residual with respect to a shift of the response.
    slopes = weights - 8 * outwardness * (1 - outwardness) / steps.space.dimensions
    corrections = residuals * (weights / _local_sensitivity(fitted, slopes))[:, None]
    return windows, corrections, float(slopes.mean())


def _local_sensitivity(fitted: Floats, slopes: Floats) -> Floats:
    """Fit the slopes to the size of the bias, since a large bias leaves only a narrow window.

    With one sensitivity for all steps, the errors of the largest biases would be understated.
    """
    terms = np.column_stack([np.ones(len(slopes)), np.vecdot(fitted, fitted)])
    line = terms @ np.linalg.lstsq(terms, slopes)[0]
    return line.clip(max(slopes.mean() / 3, _LEAST_SENSITIVITY), 1)


@dataclass(frozen=True)
class _Curve:
    """Ridge regression on bumps, which expects a bias of about the size of the noise."""

    stimuli: Floats
    bumps: Floats  # (steps, bumps)
    overlaps: Floats  # (bumps, bumps)
    solver: Floats  # (steps, bumps); its transpose takes values to the bumps' weights

    @classmethod
    def through(cls, steps: Steps) -> "_Curve":
        space = steps.space
        centres = space.lattice(_BUMPS[space.name])
        variance = np.radians(_BUMP_SD_DEG[space.name]) ** 2
        bumps = unit(space.kernel(steps.stimuli, centres, variance))
        overlaps = bumps.T @ bumps
        solver = bumps @ np.linalg.inv(overlaps + np.eye(len(centres)))
        return cls(steps.stimuli, bumps, overlaps, solver)

    def fit(self, offsets: Floats) -> Floats:
        smooth = self.bumps @ (self.solver.T @ offsets)
        off_the_surface = np.vecdot(smooth, self.stimuli)[:, None] * self.stimuli
        return smooth - off_the_surface

    def shrinkage(self) -> Floats:
        """Return the SD of each residual, if the errors are independent with an SD of 1."""
        leverage = np.vecdot(self.solver, self.bumps)
        variance_of_fit = np.vecdot(self.solver @ self.overlaps, self.solver)
        return np.sqrt(1 - 2 * leverage + variance_of_fit)
