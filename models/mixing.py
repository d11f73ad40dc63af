"""Whether chains cross between their modes often enough to forget where they began.

Only then do the shares of late responses in the modes say what memory prefers. Otherwise each
share is that of the seeds which happened to start nearest to the mode.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.convergence import Convergence
from viewchain.models.resampling import Estimate, Nodes

# Chains have forgotten their seeds once less than this share of the seeds' influence is left.
_FORGOTTEN = 0.15


@dataclass(frozen=True)
class Mixing:
    """How chains move between modes.

    Attributes
    ----------
    verdict : {"mixed", "not mixed", "undecided"}
        ``undecided`` chains show no trace of their seeds, but are too few to rule one out, are
        still drifting, or have not been everywhere.
    transitions : ndarray of shape (modes, modes)
        The number of steps from each mode to each mode.
    timescale : float or None
        The iterations in which the slowest exchange between modes goes 63% of its way. None if
        some modes never exchange chains.
    same_mode : float
        The share of the last quarter's responses that are in their own seed's mode.
    same_mode_by_iteration, by_chance : ndarray
        That share at each iteration, and what it would be if the seeds made no difference.
    seed_memory : Estimate
        ``same_mode``, rescaled so that chance is 0 and all is 1: Cohen's kappa.
    """

    verdict: Literal["mixed", "not mixed", "undecided"]
    transitions: Floats
    timescale: float | None
    same_mode: float
    same_mode_by_iteration: Floats
    by_chance: Floats
    seed_memory: Estimate

    @property
    def mixed(self) -> bool:
        return self.verdict == "mixed"

    @property
    def crossing_share(self) -> float:
        """The share of steps that go from one mode to another."""
        return float(1 - np.trace(self.transitions) / max(self.transitions.sum(), 1))

    def numbers(self) -> dict[str, Any]:
        return {
            "mixed": self.mixed,
            "verdict": self.verdict,
            "transitions": self.transitions.astype(int).tolist(),
            "crossing_share": self.crossing_share,
            "slowest_timescale": self.timescale,
            "same_mode_as_seed": self.same_mode,
            "seed_memory": self.seed_memory.numbers(),
        }


def measure_mixing(
    nodes: Nodes, modes: Ints, settling: Convergence, draws: Floats, *, explored: bool = True
) -> Mixing:
    """Measure mixing from the mode that each node is in.

    ``draws`` is from `Nodes.resample`. ``explored`` says whether the chains have been in every part
    of the space; if not, a mode that they never met could hold any share of the prior.
    """
    paths = np.append(modes, -1)[nodes.index]  # (chains, iterations + 1); −1 for a missing node
    count = modes.max() + 1
    late = range(settling.last_quarter_from, len(settling.progress))
    weights = np.vstack([np.ones(len(paths)), draws[:, : len(paths)]])  # the data come first
    same, by_chance = _agreement(paths, late, count, weights)
    kappa = (same - by_chance) / np.maximum(1 - by_chance, 1e-9)
    error = kappa[1:].std() * np.sqrt(nodes.few_people_factor)
    seed_memory = Estimate.normal(kappa[0], error).within(-1, 1)

    # At a lag of one, chains that hover at a border would seem to cross it for good.
    lag = max(late[-1] // 4, 1)
    timescale = _slowest_timescale(_transitions(paths, count, lag), lag)
    too_slow = timescale is None or np.exp(-np.mean(late) / max(timescale, 1e-9)) > _FORGOTTEN

    verdict: Literal["mixed", "not mixed", "undecided"] = "undecided"
    if too_slow or seed_memory.low > _FORGOTTEN:
        verdict = "not mixed"
    elif seed_memory.high < _FORGOTTEN and explored and settling.verdict != "drifting":
        verdict = "mixed"
    everyone = np.ones((1, len(paths)))
    by_iteration = [_agreement(paths, [at], count, everyone) for at in range(late[-1] + 1)]
    return Mixing(
        verdict=verdict,
        transitions=_transitions(paths, count, 1),
        timescale=timescale,
        same_mode=float(same[0]),
        same_mode_by_iteration=np.array(by_iteration)[:, 0, 0],
        by_chance=np.array(by_iteration)[:, 1, 0],
        seed_memory=seed_memory,
    )


def _transitions(paths: Ints, count: int, lag: int) -> Floats:
    """Count the pairs of modes that a chain is in ``lag`` iterations apart."""
    before = paths[:, :-lag]
    after = paths[:, lag:]
    known = (before >= 0) & (after >= 0)
    counts = np.zeros((count, count))
    np.add.at(counts, (before[known], after[known]), 1)
    return counts


def _slowest_timescale(transitions: Floats, lag: int) -> float | None:
    """Return the implied timescale of the transition matrix's second largest eigenvalue."""
    never_left = transitions.sum(axis=1) == 0
    matrix = normalize(transitions + np.diag(never_left))
    sizes = np.sort(np.abs(np.linalg.eigvals(matrix)))
    second = sizes[-2] if len(sizes) > 1 else 0
    if second > 1 - 1e-9:
        return None
    return float(-lag / np.log(max(second, 1e-12)))


def _agreement(
    paths: Ints, iterations: Sequence[int], count: int, weights: Floats
) -> tuple[Floats, Floats]:
    """Return the share of some iterations' nodes that are in their seed's mode, and chance's.

    There is one value of each for each row of ``weights``, which has a weight for each chain.
    """
    seeds = (paths[:, :1] == np.arange(count)).astype(float)  # (chains, modes)
    ends = (paths[:, iterations, None] == np.arange(count)).sum(axis=1)
    ends = ends * seeds.sum(axis=1, keepdims=True)  # A chain without its seed says nothing.
    totals = np.maximum(weights @ ends.sum(axis=1), 1e-9)
    same = weights @ np.vecdot(seeds, ends) / totals
    seeds_by_mode = weights @ (seeds * ends.sum(axis=1, keepdims=True))
    return same, np.vecdot(seeds_by_mode, weights @ ends) / totals**2
