"""The probability of each step, under any theory's pull.

The space is cut into cells around the points of a lattice, and a response is scored as the cell
that it falls in. So K is a distribution over cells that sums to exactly 1, however sharp a factor
is, and no theory can gain from an error of integration. A stimulus reaches only the cells of its
window; a response further away can only be a guess.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize, unit
from viewchain.models.resampling import sums_by
from viewchain.models.spaces import SO3, Circle
from viewchain.models.steps.data import Steps
from viewchain.models.steps.windows import Windows

_LARGEST_LOGIT = 60  # keeps float32 clear of overflow and of slow, denormal numbers
_CLASS_WIDTH = 0.2  # of a class of people's precision, as a logarithm


class Pull(NamedTuple):
    """What a theory does to the response to a stimulus in each cell. Either part may be None."""

    tilt: Any = None  # a table that is added to log K: γ · log f
    shift: Any = None  # a vector for each cell, by which the noise is moved


@dataclass(frozen=True)
class Prediction:
    """What one set of parameters says of the steps."""

    kernel: Floats  # K, of shape (groups, window)
    remembered: Floats  # for each step, the probability that its response was no guess
    log_probability: Floats  # of each response, in nats
    guess_slope: Floats  # its derivative by the guess rate


@dataclass(frozen=True)
class Groups:
    """Steps that share one K: their stimuli are within half a cell, and their people as precise.

    Computing K once for each group keeps the cost nearly the same however many steps there are.
    """

    of_steps: Ints  # each step's group
    cells: Ints  # each group's cell of the lattice
    stimuli: Floats  # its mean stimulus
    imprecision: Floats

    @classmethod
    def of(cls, steps: Steps, lattice: Floats) -> "Groups":
        space = steps.space
        cells = space.snap(steps.stimuli, lattice)
        finer = space.snap(steps.stimuli, space.lattice(len(lattice) * max(3, 2**space.dimensions)))
        classes = np.rint(np.log(steps.imprecision) / _CLASS_WIDTH).astype(int)
        keys = np.column_stack([cells, finer, classes])
        _, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        # A quaternion and its negative are one view, so each is first put on its group's side.
        sides = np.sign(np.vecdot(steps.stimuli, steps.stimuli[first][group]))
        stimuli = unit(sums_by(group, sides[:, None] * steps.stimuli))
        imprecision = np.bincount(group, steps.imprecision) / np.bincount(group)
        return cls(group, cells[first], stimuli, imprecision)


class StepLikelihood:
    """Steps, made ready to be scored many times.

    The noise is ``exp(Σ weight · term)``, with enough terms that a theory cannot gain by giving it
    a better shape. Two are as wide as the participant's other errors suggest: one is Gaussian, and
    one has heavy tails. A third is Gaussian and the same for everyone. On SO(3) a fourth lets roll
    be more or less precise than position. On a circle a fourth moves every response the same way,
    which is no pull toward anywhere.
    """

    def __init__(self, steps: Steps, windows: Windows):
        self.steps = steps
        self.windows = windows
        self.groups = Groups.of(steps, windows.lattice)
        self.stimulus_cells = self.groups.cells[self.groups.of_steps]
        self.response_cells = steps.space.snap(steps.responses, windows.lattice)
        is_response = windows.cells[self.stimulus_cells] == self.response_cells[:, None]
        self._in_window = is_response.any(axis=1)
        self._responses = self.groups.of_steps * is_response.shape[1] + is_response.argmax(axis=1)

        self._offsets = self._offsets_from(self.groups.stimuli)
        self._sds = steps.typical_sd * self.groups.imprecision
        self.noise_terms = self._noise_terms(self._offsets, self._sds)
        self._log_passing: Floats | None = None
        self._if_guessed: Floats = np.full(len(steps), 1 / len(windows.lattice))
        if steps.margin is not None:
            self._condition_on_margin(steps.margin)

    def with_noise_moved(self, shifts: Floats, widths: Floats) -> "StepLikelihood":
        """Return a copy whose noise is shifted by a vector, and widened, for each stimulus cell."""
        cells = self.groups.cells
        centres = self.steps.space.move(self.groups.stimuli, shifts[cells])
        moved = copy(self)
        moved.noise_terms = self._noise_terms(
            self._offsets_from(centres), self._sds * widths[cells]
        )
        return moved

    def predict(self, noise: Floats, guess_rate: float, pull: Pull) -> Prediction:
        """Score every step, given the weights of the noise's terms and a theory's pull."""
        kernel = np.tensordot(noise.astype(np.float32), self.noise_terms, 1)
        if pull.tilt is not None:
            kernel += pull.tilt.take(self.groups.cells, axis=0)
        if pull.shift is not None:
            kernel += np.einsum("vg,vgw->gw", self._slopes(pull.shift), self._offsets)
        if self._log_passing is not None:
            kernel += self._log_passing
        kernel.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT, out=kernel)
        np.exp(kernel, out=kernel)
        kernel *= 1 / (kernel @ np.ones(kernel.shape[1], np.float32))[:, None]
        if_remembered = kernel.take(self._responses).astype(float) * self._in_window
        probability = (1 - guess_rate) * if_remembered + guess_rate * self._if_guessed
        return Prediction(
            kernel=kernel,
            remembered=(1 - guess_rate) * if_remembered / probability,
            log_probability=np.log(probability),
            guess_slope=(self._if_guessed - if_remembered) / probability,
        )

    def scores(self, prediction: Prediction, derivatives: list[Pull]) -> Floats:
        """Differentiate each step's log probability. Shape (parameters, steps).

        The parameters are the guess rate, the noise's weights, and one for each derivative given.
        """
        of_steps = self.groups.of_steps

        def excess(term: Floats) -> Floats:
            """By how much a term of log K is higher at each response than was expected."""
            return term.take(self._responses) - np.vecdot(prediction.kernel, term).take(of_steps)

        scores = np.zeros((1 + len(self.noise_terms) + len(derivatives), len(self.steps)))
        of_noise, of_pull = np.split(scores[1:], [len(self.noise_terms)])
        for row, term in zip(of_noise, self.noise_terms, strict=True):
            row += excess(term)
        beyond_mean = [excess(part) for part in self._offsets] if derivatives else []
        for row, (tilt, shift) in zip(of_pull, derivatives, strict=True):
            if tilt is not None:
                row += excess(tilt.take(self.groups.cells, axis=0))
            if shift is not None:
                for slopes, beyond in zip(self._slopes(shift), beyond_mean, strict=True):
                    row += slopes.take(of_steps) * beyond
        scores *= prediction.remembered
        scores[0] = prediction.guess_slope
        return scores

    def expected_counts(self, prediction: Prediction, rows: np.ndarray) -> Floats:
        """Return a table of how many of these steps' remembered responses each cell should have."""
        from scipy.sparse import csr_array

        count = len(self.groups.cells)
        weights = np.bincount(self.groups.of_steps, prediction.remembered * rows, count)
        shape = len(self.windows.lattice), count
        return (
            csr_array((weights, (self.groups.cells, np.arange(count))), shape) @ prediction.kernel
        )

    def surprise(self, prediction: Prediction, rows: np.ndarray) -> Floats:
        """Return how many more of these steps' responses each cell has than was expected."""
        seen = np.bincount(
            self.response_cells, prediction.remembered * rows, len(self.windows.cells)
        )
        return seen - self.windows.by_response(self.expected_counts(prediction, rows))

    def mean_offsets(self, prediction: Prediction) -> Floats:
        """Return the vector from each step's stimulus to the mean of its K: the predicted bias."""
        return np.vecdot(self._offsets, prediction.kernel).T[self.groups.of_steps]

    def describe_noise(self, noise: Floats) -> dict[str, Floats]:
        """Describe the noise with each row of weights, in radians.

        Returns its ``sd`` along one dimension and, on a circle, its ``offset`` to larger angles.
        """
        some = self.groups.of_steps[:: len(self.steps) // 60 + 1]
        logits = np.tensordot(noise.astype(np.float32), self.noise_terms[:, some], 1)
        kernels = normalize(np.exp(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)))
        variance = np.vecdot(kernels, (self._offsets[:, some] ** 2).sum(axis=0)).mean(axis=1)
        described = {}
        if isinstance(self.steps.space, Circle):
            described["offset"] = np.vecdot(kernels, self._forward(self._offsets)[some]).mean(
                axis=1
            )
            variance -= described["offset"] ** 2
        of_cells = self.windows.spacing**2 / 12  # from snapping the responses
        return {
            "sd": np.sqrt((variance / self.steps.space.dimensions - of_cells).clip(0)),
            **described,
        }

    def _forward(self, offsets: Floats) -> Floats:
        """On a circle, turn offsets into signed distances. Shape (groups, window)."""
        directions = Circle().forward(self.groups.stimuli).astype(np.float32)
        return np.einsum("gv,vgw->gw", directions, offsets)

    def _offsets_from(self, points: Floats) -> Floats:
        """From a point for each group to each cell of its window. (vector, groups, window)."""
        cells = self.windows.lattice.astype(np.float32)[self.windows.cells[self.groups.cells]]
        offsets = self.steps.space.offsets(points[:, None].astype(np.float32), cells)
        return np.ascontiguousarray(np.moveaxis(offsets, -1, 0), np.float32)

    def _variances(self, sds: Floats) -> Floats:
        """No noise is narrower than that which snapping the responses to cells adds."""
        return (sds.clip(self.windows.spacing / 4) ** 2).astype(np.float32)

    def _slopes(self, shift: Floats) -> Floats:
        """Return the slope of log K that moves each group's noise by its cell's shift."""
        return shift.T.take(self.groups.cells, axis=1) / self._variances(self._sds)

    def _noise_terms(self, offsets: Floats, sds: Floats) -> Floats:
        parts = offsets**2 / (2 * self._variances(sds)[:, None])
        half_squares = parts.sum(axis=0)
        typical_variance = self._variances(np.array(self.steps.typical_sd))
        for_everyone = (offsets**2).sum(axis=0) / (2 * typical_variance)
        terms = [-half_squares, -np.log1p(half_squares), -for_everyone]
        if self.steps.space == SO3:
            terms.append(-parts[2])
        if isinstance(self.steps.space, Circle):
            terms.append(
                self._forward(offsets) * (self.steps.typical_sd / self._variances(sds))[:, None]
            )
        return np.array(terms)

    def _condition_on_margin(self, margin: float) -> None:
        """Keep only the part of each cell that is within the margin."""
        from scipy.special import log_expit

        space, lattice = self.steps.space, self.windows.lattice
        softness = self.windows.spacing / 6  # a logistic edge, about as wide as a cell

        def log_passing(distances: Floats) -> Floats:
            return log_expit((margin - distances) / softness)

        self._log_passing = log_passing(np.linalg.norm(self._offsets, axis=0)).astype(np.float32)
        some = self.steps.stimuli[:: len(self.steps) // 100 + 1, None]
        cells_within = np.exp(log_passing(space.distance(some, lattice))).sum(axis=1).mean()
        stimuli = self.groups.stimuli[self.groups.of_steps]
        reached = space.distance(stimuli, lattice[self.response_cells])
        self._if_guessed = np.exp(log_passing(reached)) / cells_within
