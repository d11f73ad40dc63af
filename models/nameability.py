"""How much people agree on a view's name, and whether chains drift to where they agree."""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, normalize
from viewchain.models.information import entropy
from viewchain.models.resampling import Nodes, p_value
from viewchain.models.spaces import Space

_LOOKUPS_AT_ONCE = 50_000


@dataclass(frozen=True)
class EntropyAlongChains:
    means: Floats  # bits, at each iteration
    errors: Floats
    fall: float  # from the seeds to the pooled iterations
    p_value: float
    p_by_iteration: Floats  # of the fall to iterations 1, 2, …, corrected for their number
    null_falls: Floats  # (rotations, iterations + 1)


def nameability(naming: Floats, words: int) -> Floats:
    """One minus the normalised entropy of each row of counts, over a lexicon of so many words."""
    return 1 - entropy(normalize(naming)) / np.log2(max(words, 2))


def entropy_along_chains(
    nodes: Nodes,
    views: Floats,
    named_views: Floats,
    counts: Floats,
    pooled_from: int,
    draws: Floats,
    turns: Floats,
    *,
    space: Space,
) -> EntropyAlongChains:
    """The mean naming entropy of the named view nearest to each node, and tests of its fall.

    Chains that gather anywhere change their mean entropy, so a fall is tested against those that
    ``turns`` of the naming map give. ``draws`` is from `Nodes.resample`.
    """
    entropies = entropy(normalize(counts))
    points, named = space.locate(views), space.locate(named_views)
    score = entropies[space.snap(points, named)]
    means = nodes.means(score)
    of_people = nodes.people_covariance(score).diagonal()
    of_chains = nodes.few_people_factor * (draws @ nodes.influence(score)).var(axis=0)
    errors = np.sqrt(of_chains + of_people)

    # The data go through the same lookup table as their rotations, so the test stays exact.
    table = entropies[space.snap(space.table_points(), named)].astype(np.float32)
    turns = np.vstack([space.no_turn, turns])
    order = np.argsort(nodes.iterations)
    starts, points = np.cumsum(nodes.sizes) - nodes.sizes, points[order]
    blocks = np.array_split(turns, min(len(turns) * len(views) // _LOOKUPS_AT_ONCE + 1, len(turns)))
    sums = [np.add.reduceat(table[space.table_rows(points, block)], starts) for block in blocks]
    turned = np.hstack(sums).T / nodes.sizes
    falls = turned[:, :1] - turned
    pool = normalize(nodes.sizes * (np.arange(len(means)) >= pooled_from).astype(float))
    standard = (falls - falls.mean(axis=0))[:, 1:] / np.maximum(falls.std(axis=0)[1:], 1e-9)
    return EntropyAlongChains(
        means,
        errors,
        float(means[0] - means @ pool),
        p_value(falls[0] @ pool, falls[1:] @ pool + 1e-9),
        np.array([p_value(each, standard[1:].max(axis=1) + 1e-9) for each in standard[0]]),
        falls[1:],
    )
