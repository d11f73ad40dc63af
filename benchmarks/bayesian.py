"""Exact Bayesian observers, who answer with a sample of their posterior. Their prior is known."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import i0e, softmax

from benchmarks import planted
from viewchain.experiments.dataset import DataSet
from viewchain.models import SO3, SPHERE, Circle, Space
from viewchain.models.arrays import Floats, normalize, unit

_PEOPLE = planted.People(noise_deg=8)  # The noise is that of their percepts.


@dataclass(frozen=True)
class Observers:
    """Their prior is a mixture of von Mises-Fisher bumps, on the sphere or on a circle."""

    centres: Floats
    weights: Floats
    prior_sd_deg: float = 15
    space: Space = SPHERE
    people: planted.People = _PEOPLE

    def prior(self, points: Floats) -> Floats:
        """Return the prior, as a distribution over evenly spread points."""
        variance = np.radians(self.prior_sd_deg) ** 2
        return normalize(self.space.kernel(points, self.centres, variance) @ self.weights)

    def data(self, rng: np.random.Generator, chains: int = 500, length: int = 20) -> DataSet:
        def remember(stimuli: Floats, pull: Floats, noise: Floats) -> Floats:
            sds = np.radians(self.people.noise_deg) * noise
            points = self.sample_posterior(self.space.locate(stimuli), sds**-2, rng)
            if isinstance(self.space, Circle):
                return self.space.angles(points)[:, None]
            rolls = rng.normal(0, sds) * self.space.locate(stimuli)
            turn = Rotation.from_rotvec(rolls) * Rotation.from_rotvec(
                planted.turn_toward(stimuli, points)
            )
            return (Rotation.from_quat(stimuli) * turn).as_quat()

        views = self.space if isinstance(self.space, Circle) else SO3
        memory = planted.run_chains(views, remember, rng, chains, length, self.people)
        return planted.dataset(memory, space=views)

    def sample_posterior(
        self, points: Floats, precision: Floats, rng: np.random.Generator
    ) -> Floats:
        percepts = self._sample(precision * points, rng)
        prior_precision = np.radians(self.prior_sd_deg) ** -2
        # Each bump of the prior, times the likelihood, is again such a bump.
        bumps = (precision * percepts)[:, None] + prior_precision * self.centres
        sizes = np.linalg.norm(bumps, axis=2)
        log_volumes = sizes + np.log(
            i0e(sizes) if self.space != SPHERE else -np.expm1(-2 * sizes) / sizes
        )
        odds = softmax(np.log(self.weights) + log_volumes, axis=1)
        chosen = rng.multinomial(1, odds).argmax(axis=1)
        return self._sample(bumps[np.arange(len(points)), chosen], rng)

    def _sample(self, bumps: Floats, rng: np.random.Generator) -> Floats:
        """Draw once from each bump, given as its centre times its precision."""
        precision = np.linalg.norm(bumps, axis=1)
        centres = unit(bumps)
        if self.space == SPHERE:
            heights = 1 + np.log1p(rng.random(len(bumps)) * np.expm1(-2 * precision)) / precision
            distances = np.arccos(heights.clip(-1, 1))
        else:
            distances = np.abs(rng.vonmises(0, precision))
        directions = self.space.offsets(centres, unit(rng.normal(size=bumps.shape)))
        return self.space.move(centres, distances[:, None] * unit(directions))


def on_faces(front: float) -> Observers:
    """Observers with this share of their prior on the front, and the rest on the other faces."""
    weights = np.array([front, *[(1 - front) / 5] * 5])
    return Observers(planted.AXES, weights)
