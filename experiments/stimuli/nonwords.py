"""Made-up words for categories. No two begin alike."""

from collections.abc import Sequence

import numpy as np

NONWORDS = (
    *("Bimo", "Dovu", "Fepi", "Gudo", "Hezo", "Jiku", "Kavu", "Lomi", "Mufe"),
    *("Nizo", "Pagu", "Reko", "Sefu", "Tiba", "Vonu", "Wemi", "Yabo", "Zupe"),
)


def draw_words(words: Sequence[str], count: int, rng: np.random.Generator) -> list[str]:
    return [words[index] for index in rng.permutation(len(words))[:count]]
