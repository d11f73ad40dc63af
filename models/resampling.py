"""The sampling error of statistics on chains: from which chains were run, and by which people."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from viewchain.models.arrays import Floats, Ints

LEVEL = 0.05
Z_95 = 1.96
MIN_PEOPLE = 5  # Fewer cannot stand for people in general.
_MOST_PERSISTENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """A value, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def normal(cls, value: float, error: float, *, units: float | None = None) -> Self:
        """From a standard error: by Student's t if it rests on so many independent ``units``."""
        reach = error * (Z_95 if units is None else t_95(units))
        return cls(float(value), float(value - reach), float(value + reach))

    def within(self, least: float, most: float) -> "Estimate":
        """Cut the estimate to the values that are possible."""
        return Estimate(*np.clip([self.value, self.low, self.high], least, most).tolist())

    def covers(self, truth: float) -> bool:
        return self.low <= truth <= self.high

    def numbers(self) -> dict[str, Any]:
        return {"value": self.value, "interval": [self.low, self.high]}


@dataclass(frozen=True)
class Nodes:
    """Where each node stands, and who gave it. A participant of −1 is unknown.

    A score is a number for each node. Statistics are built from its mean at each iteration.
    """

    chains: Ints
    iterations: Ints
    participants: Ints

    def __getitem__(self, which: np.ndarray | slice) -> "Nodes":
        return Nodes(self.chains[which], self.iterations[which], self.participants[which])

    @cached_property
    def sizes(self) -> Ints:
        """The nodes at each iteration."""
        return np.bincount(self.iterations)

    @cached_property
    def index(self) -> Ints:
        """The node of each chain at each iteration, or −1. Shape (chains, iterations + 1)."""
        index = np.full((self.chains.max() + 1, len(self.sizes)), -1)
        index[self.chains, self.iterations] = np.arange(len(self.chains))
        return index

    @property
    def people_known(self) -> bool:
        """Whether nearly every response says who gave it."""
        return bool((self.participants[self.iterations > 0] >= 0).mean() > 0.9)

    @cached_property
    def separate_people(self) -> Ints | None:
        """Each chain's person, if chains stay within people; otherwise None.

        People who share a chain count as one, so separate groups of people are found too.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        gave = (self.participants >= 0) & (self.iterations > 0)
        if not gave.any():
            return None
        chains = len(self.index)
        size = chains + self.participants.max() + 1
        links = self.chains[gave], chains + self.participants[gave]
        graph = coo_array((np.ones(gave.sum()), links), (size, size))
        groups = connected_components(graph, directed=False)[1][:chains]
        if round(effective_count(np.bincount(groups[self.chains[gave]]))) < MIN_PEOPLE:
            return None
        return np.unique(groups, return_inverse=True)[1]

    @property
    def units(self) -> Ints:
        """For each chain, the unit that is independent of the others: its person, or itself."""
        if self.separate_people is None:
            return np.arange(len(self.index))
        return self.separate_people

    @cached_property
    def few_people_factor(self) -> float:
        """What to multiply a variance over few people by, so that normal intervals still hold."""
        if self.separate_people is None:
            return 1
        sizes = np.bincount(self.units[self.chains[self.iterations > 0]])
        return few_units_factor(effective_count(sizes))

    def reached_by(self, share: float) -> int:
        """The last iteration with at least this share of the responses of the fullest one."""
        return 1 + int(np.flatnonzero(self.sizes[1:] >= share * self.sizes[1:].max())[-1])

    def means(self, score: Floats) -> Floats:
        return np.bincount(self.iterations, score) / self.sizes

    def influence(self, score: Floats) -> Floats:
        """What each chain adds to each iteration's mean. Shape (chains, iterations + 1)."""
        share = (score - self.means(score)[self.iterations]) / self.sizes[self.iterations]
        return np.append(share, 0)[self.index]

    def resample(self, rng: np.random.Generator, samples: int) -> Floats:
        """How often each chain is drawn, with its whole unit, in each sample. (samples, chains)."""
        present = np.bincount(self.units, (self.index >= 0).any(axis=1)) > 0
        draws = rng.multinomial(present.sum(), present / present.sum(), samples)
        return draws.astype(np.float32)[:, self.units]

    def covariance(self, score: Floats) -> Floats:
        """Of the score's means at any two iterations, from chains and people together."""
        influence = sums_by(self.units, self.influence(score))
        return self.few_people_factor * influence.T @ influence + self.people_covariance(score)

    def people_covariance(self, score: Floats) -> Floats:
        """The part that resampling chains misses, because one person answers in many of them."""
        spread, reach = self.people_effects(score[:, None])
        return max(spread[0, 0], 0) * reach.T @ reach

    def people_effects(self, scores: Floats) -> tuple[Floats, Floats]:
        """How people differ on n scores (n, n), and each one's weight in each iteration's mean.

        Each person is taken to shift a score by an amount of their own, of which a fixed share
        lasts into each later iteration. Both are estimated from how alike one person's steps are.
        """
        who, counts, (before, own, after) = self._steps
        shares = counts / self.sizes
        # Henderson's method of moments, for steps from which each iteration's mean is taken.
        each, fractions = counts.sum(axis=1), counts / np.maximum(counts.sum(axis=0), 1)
        noise = (each.sum() - np.vdot(counts, fractions)) / max(each.sum(), 1)
        pairs = each @ each - 2 * each @ (counts * fractions).sum(axis=1)
        pairs += np.vdot(counts.T @ counts, fractions.T @ fractions) - noise**2 * each.sum()
        too_few_answers = pairs < each.sum() / 2 or not len(who)
        if too_few_answers or self.separate_people is not None:  # Then the units hold this part.
            return np.zeros((scores.shape[1],) * 2), shares

        def change(to: Ints) -> tuple[Floats, Floats]:
            """Since the node before each step, less the iteration's mean; and each person's sum."""
            steps, at = (scores[to] - scores[before]) * (to >= 0)[:, None], self.iterations[own]
            mean = sums_by(at, steps) / np.maximum(np.bincount(at, to >= 0), 1)[:, None]
            steps -= mean[at] * (to >= 0)[:, None]
            return steps, sums_by(who, steps)

        (steps, sums), (later_steps, later_sums) = change(own), change(after)
        spread = (sums.T @ sums - noise * steps.T @ steps) / pairs
        lasting = (np.vdot(sums, later_sums) - noise * np.vdot(steps, later_steps)) / pairs
        persistence = lasting / max(np.trace(spread) * (after >= 0).mean(), 1e-30)
        for iteration in range(1, len(self.sizes)):
            shares[:, iteration] += (
                np.clip(persistence, 0, _MOST_PERSISTENCE) * shares[:, iteration - 1]
            )
        return spread, shares

    @cached_property
    def _steps(self) -> tuple[Ints, Floats, tuple[Ints, Ints, Ints]]:
        """Known people's steps: whose, how many by iteration, and the nodes around each."""
        index = np.pad(self.index, ((0, 0), (1, 1)), constant_values=-1)
        before, after = (index[self.chains, self.iterations + shift] for shift in (0, 2))
        own = np.flatnonzero((before >= 0) & (self.participants >= 0))
        people, who = np.unique(self.participants[own], return_inverse=True)
        counts = np.zeros((len(people), len(self.sizes)))
        np.add.at(counts, (who, self.iterations[own]), 1)
        return who, counts, (before[own], own, after[own])


def effective_count(sizes: Ints | Floats) -> float:
    """Return the number of equal groups that would be as informative as groups of these sizes."""
    return float(sizes.sum() ** 2 / np.vdot(sizes, sizes))


def t_95(units: float) -> float:
    """Return the standard errors that a 95% interval reaches, for a mean of so many units."""
    from scipy.special import stdtrit

    return float(stdtrit(units - 1, 1 - LEVEL / 2))


def few_units_factor(units: float) -> float:
    """Return what a variance over few units is multiplied by, so that normal intervals hold."""
    return (t_95(units) / Z_95) ** 2 * units / (units - 1)


def sums_by(groups: Ints, rows: Floats) -> Floats:
    """Add up the rows of each group. Shape (groups.max() + 1, columns)."""
    return np.column_stack([np.bincount(groups, column) for column in rows.T])


def two_sided_p(value: Floats | float, error: Floats | float) -> Floats:
    """Of a normal estimate with this standard error, if the truth is 0."""
    from scipy.special import ndtr

    return 2 * ndtr(-np.abs(value) / np.maximum(error, 1e-12))


def interval(samples: Floats) -> list[float]:
    """The middle 95% of the samples."""
    return np.quantile(samples, [LEVEL / 2, 1 - LEVEL / 2], method="nearest").tolist()


def widest_interval(sets: Floats) -> tuple[Floats, Floats]:
    """Return the ends that span the middle 95% of every set of samples. (sets, samples, ...)."""
    lows, highs = np.quantile(sets, [LEVEL / 2, 1 - LEVEL / 2], axis=1)
    return lows.min(axis=0), highs.max(axis=0)


def mean_interval(values: Floats) -> tuple[Floats, Floats]:
    """The mean of independent rows, and half the width of its 95% interval by Student's t.

    For one row that is NaN.
    """
    if len(values) < 2:
        return values[0], np.full(values.shape[1:], np.nan)
    error = values.std(axis=0, ddof=1) / np.sqrt(len(values))
    return values.mean(axis=0), t_95(len(values)) * error


def p_value(observed: float, null: Floats) -> float:
    """The share of the null distribution, counting the observation, that is at least as large."""
    return (1 + int((null >= observed).sum())) / (1 + len(null))
