"""Steps, and the independent units that they are held out and resampled in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from viewchain.models.arrays import Floats, Ints
from viewchain.models.resampling import MIN_PEOPLE, effective_count
from viewchain.models.spaces import Space

FOLDS = 5
_BLOCKS = 20  # of trials, where neither people nor chains can be held out
_GUESS_BEYOND = 4  # times the typical error; larger ones say nothing of how precise someone is
# The median length of a standard normal vector of 1, 2 or 3 dimensions.
_MEDIAN_LENGTHS = {1: 0.6745, 2: 1.1774, 3: 1.5382}


@dataclass(frozen=True)
class Steps:
    """Answered memory trials, one a row.

    Attributes
    ----------
    space : Space
    stimuli, responses : ndarray
        Points of the space.
    participants, chains : ndarray of int
        −1 where it is unknown.
    """

    space: Space
    stimuli: Floats
    responses: Floats
    participants: Ints
    chains: Ints

    def __len__(self) -> int:
        return len(self.stimuli)

    @cached_property
    def errors(self) -> Floats:
        """In radians."""
        return self.space.distance(self.stimuli, self.responses)

    @cached_property
    def offsets(self) -> Floats:
        """The vector from each stimulus to its response."""
        return self.space.offsets(self.stimuli, self.responses)

    @cached_property
    def margin(self) -> float | None:
        """The largest error, if larger ones may have been left out, as they are from chains.

        Conditioning on it does no harm where none were. None if errors reach across the space.
        """
        largest = float(self.errors.max())
        return largest if largest < 0.75 * np.pi else None

    @cached_property
    def typical_sd(self) -> float:
        """The SD of an error along one dimension, in radians, judged from the median error."""
        return max(float(np.median(self.errors)) / _MEDIAN_LENGTHS[self.space.dimensions], 1e-3)

    @cached_property
    def coverage(self) -> float:
        """The share of the space that is within a typical error of some stimulus."""
        places = self.space.lattice(1000)
        nearest = self.stimuli[self.space.snap(places, self.stimuli)]
        return float((self.space.distance(places, nearest) <= np.median(self.errors)).mean())

    @cached_property
    def plausible(self) -> np.ndarray:
        """Which responses are near enough to their stimuli to be memories rather than guesses."""
        return self.errors < _GUESS_BEYOND * self.typical_sd * self.imprecision

    @cached_property
    def imprecision(self) -> Floats:
        """For each step, the size of its participant's *other* errors, relative to everyone's.

        It is shrunk toward 1 by as much as the people's differences could be chance, so it is 1
        throughout if people do not differ.
        """
        sizes = self.errors.clip(max=_GUESS_BEYOND * self.typical_sd)
        sizes = sizes / max(sizes.mean(), 1e-12) - 1
        known = self.participants >= 0
        if not known.any():
            return np.ones(len(self))
        who = np.unique(self.participants, return_inverse=True)[1]
        other_trials = (np.bincount(who)[who] - 1) * known
        other_sums = (np.bincount(who, sizes)[who] - sizes) * known
        between = max(np.vdot(sizes, other_sums) / max(other_trials.sum(), 1), 0)
        within = max(sizes.var() - between, 1e-12)
        return (1 + between * other_sums / (between * other_trials + within)).clip(0.2)

    @cached_property
    def unit_kind(self) -> Literal["people", "chains", "trials"]:
        """What is held out: people if there are enough, or else chains, or blocks of trials."""
        if _can_be_held_out(self.participants):
            return "people"
        return "chains" if _can_be_held_out(self.chains) else "trials"

    @cached_property
    def units(self) -> Ints:
        """Each step's unit, numbered from 0."""
        if self.unit_kind == "trials":
            return np.arange(len(self)) * _BLOCKS // len(self)
        ids = self.participants if self.unit_kind == "people" else self.chains
        return np.unique(ids, return_inverse=True)[1]

    @cached_property
    def unit_sizes(self) -> Ints:
        return np.bincount(self.units)

    @property
    def effective_units(self) -> float:
        return effective_count(self.unit_sizes)

    def draw_folds(self, rng: np.random.Generator) -> Ints:
        """Deal the units into `FOLDS` folds of like size. Returns each unit's fold."""
        shuffled = rng.permutation(len(self.unit_sizes))
        by_size = shuffled[np.argsort(-self.unit_sizes[shuffled], kind="stable")]
        return np.argsort(by_size) % FOLDS


def _can_be_held_out(ids: Ints) -> bool:
    """Whether nearly every step has an id, and they are spread over enough of them."""
    known = ids[ids >= 0]
    if len(known) < 0.9 * len(ids):
        return False
    return round(effective_count(np.bincount(known))) >= MIN_PEOPLE
