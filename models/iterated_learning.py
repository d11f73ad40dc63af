"""Iterated learning. A system is here one word for each item, as an index; −1 is no answer."""

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize

EXAMPLES_PER_TERM = 6
MOST_UNANSWERED = 0.1  # of a system's items, or it is neither scored nor passed on


def random_system(items: int, terms: int, rng: np.random.Generator) -> Ints:
    """Each word goes to as many items as any other, to within one."""
    return rng.permutation(np.arange(items) % terms)


def draw_examples(system: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Different items, among those that have a word."""
    return rng.permutation(np.flatnonzero(system >= 0))[:count]


def is_answered(system: Ints) -> bool:
    return bool((system < 0).mean() <= MOST_UNANSWERED)


def encoder_of(counts: Floats, source: Floats) -> Floats:
    """An item with no answer gets the system's average use of words, which says nothing of it."""
    answered = counts.sum(axis=1) > 0
    encoder = normalize(counts + ~answered[:, None])
    encoder[~answered] = normalize((source[answered] + 1e-300) @ encoder[answered])
    return encoder


def counts_of(system: Ints) -> Floats:
    """Shape (items, words).

    >>> counts_of(np.array([1, -1, 0])).tolist()
    [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]
    """
    return (system[:, None] == np.arange(system.max() + 1)).astype(float)
