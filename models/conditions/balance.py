"""Weights under which two conditions have the same stimuli.

Chains gather where their own condition draws them, so conditions differ in their stimuli as a
*result* of any other difference. Unweighted, less noise would pass for a weaker bias, because more
stimuli would lie at the modes, where the bias is 0.
"""

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.errors import InputError
from viewchain.models.steps.data import Steps

_STEPS_A_CELL = 8
_CELL_LIMITS = {"circle": (24, 180), "sphere": (60, 1600)}
LEAST_OVERLAP = 0.2


def balance(first: Steps, second: Steps) -> tuple[Floats, Floats, float]:
    """Weigh each condition's steps to the harmonic mean of the two densities of stimuli.

    Returns
    -------
    first_weights, second_weights : ndarray
        One for each step. Each sums to 1, and both put the same weight in every small cell.
    overlap : float
        The integral of that harmonic mean: 1 for the same stimuli, and 0 for none in common.

    Raises
    ------
    InputError
        If the overlap is under `LEAST_OVERLAP`.
    """
    space = first.space
    wanted = min(len(first), len(second)) // _STEPS_A_CELL
    lattice = space.lattice(int(np.clip(wanted, *_CELL_LIMITS[space.name])))
    first_cells = space.snap(first.stimuli, lattice)
    second_cells = space.snap(second.stimuli, lattice)
    first_counts = np.bincount(first_cells, minlength=len(lattice))
    second_counts = np.bincount(second_cells, minlength=len(lattice))

    first_shares = first_counts / len(first)
    second_shares = second_counts / len(second)
    common = 2 * first_shares * second_shares / (first_shares + second_shares).clip(1e-12)
    overlap = float(common.sum())
    if overlap < LEAST_OVERLAP:
        raise InputError(
            f"their stimuli overlap by only {overlap:.0%}, where {LEAST_OVERLAP:.0%} is needed"
        )
    common /= overlap
    first_weights = common[first_cells] / first_counts[first_cells]
    second_weights = common[second_cells] / second_counts[second_cells]
    return first_weights, second_weights, overlap
