"""What learners did, in plain sentences for the top of their reports."""

from collections.abc import Sequence

import numpy as np

from viewchain.models.resampling import mean_interval
from viewchain.simulations.learners.measures import ChainScores, Row

_BEST = "the best trade-off between simple and accurate naming"


def count_chains(count: int) -> str:
    """Return "1 chain" or "3 chains"."""
    return "1 chain" if count == 1 else f"{count} chains"


def learning_finding(scored: Sequence[ChainScores]) -> list[str]:
    """Say whether the chains grew efficient, and more so than the baseline's.

    Parameters
    ----------
    scored
        The learner's chains, and then the baseline's if there is one.
    """
    own, *baselines = scored
    if not own.last_generations:
        return [
            "No chain has gone beyond its random start, so nothing can be said of learning yet.",
            f"The values below describe the start of {count_chains(len(own.data.chains))}.",
        ]
    return [
        _change_sentence(own),
        *(_baseline_sentence(own, baseline) for baseline in baselines),
        _caveat_sentence(own),
    ]


def naming_finding(learners: Sequence[Row], english: Row | None) -> list[str]:
    """Say which learner names colors most efficiently, and which most as people do.

    Parameters
    ----------
    learners
        The rows of learners.csv.
    english
        The same scores for English speakers, if they were given.
    """
    # One word for everything loses nothing, so it would always win.
    informative = [row for row in learners if row["words"] > 1]
    if not informative:
        return [
            "No learner used more than one word, so their words say nothing about color.",
            "One word always counts as perfectly efficient, so the scores below mean little.",
        ]

    best = min(informative, key=lambda row: row["epsilon"])
    efficiency = (
        f"{best['learner']} uses {best['words']} words, and falls {best['epsilon']:z.2f} bits "
        f"short of {_BEST}"
    )
    if len(informative) > 1:
        efficiency += f", the least of the {len(informative)} learners that use several words"
    if english:
        efficiency += f"; English falls {english['epsilon']:z.2f} bits short"

    measure = "english_alignment" if english else "wcs_alignment"
    people = "English" if english else "the World Color Survey's languages"
    closest = max(informative, key=lambda row: row[measure])
    likeness = (
        f"The categories of {closest['learner']} match those of {people} "
        f"{'best, ' if len(informative) > 1 else ''}at {closest[measure]:z.2f} on a scale from "
        "0 (unrelated) to 1 (the same)."
    )
    caveat = (
        "These scores have no intervals, and another prompt or another run may change them, so "
        "do not rely on small differences."
    )
    return [f"{efficiency}.", likeness, caveat]


def _change_sentence(own: ChainScores) -> str:
    first, last = _paired("epsilon", own.first_generations, own.last_generations)
    verdict, interval = _compare(
        last - first,
        lower="became more efficient",
        higher="became less efficient",
        unclear="did not clearly change in efficiency",
    )
    return (
        f"In {count_chains(len(last))} of {own.learner}, naming {verdict}: it fell "
        f"{first.mean():z.2f} bits short of {_BEST} at the start, and {last.mean():z.2f} at the "
        f"end ({interval})."
    )


def _baseline_sentence(own: ChainScores, baseline: ChainScores) -> str:
    copied, learned = _paired("epsilon", baseline.last_generations, own.last_generations)
    verdict, interval = _compare(
        learned - copied,
        lower="is better than",
        higher="is worse than",
        unclear="cannot be told apart from",
    )
    return (
        f"That {verdict} a simulated baseline that only copies the nearest "
        f"example, which ends {copied.mean():z.2f} bits short ({interval})."
    )


def _caveat_sentence(own: ChainScores) -> str:
    last = own.last_generations
    caveats = []
    if len(last) < len(own.data.chains):
        caveats.append(f"only {len(last)} of the {len(own.data.chains)} chains went past the start")
    ends = {row["generation"] for row in last}
    if len(ends) > 1:
        caveats.append(f"the chains end at different generations, from {min(ends)} to {max(ends)}")
    if collapsed := sum(row["words"] == 1 for row in last):
        caveats.append(
            f"{count_chains(collapsed)} ended with one word, which counts as perfectly efficient "
            "yet says nothing"
        )
    if caveats:
        return f"Read this with care: {'; '.join(caveats)}."
    before, after = _paired("words", own.first_generations, last)
    return (
        f"The mean number of words in use was {before.mean():.1f} at the start and "
        f"{after.mean():.1f} at the end."
    )


def _paired(measure: str, some: Sequence[Row], others: Sequence[Row]) -> np.ndarray:
    """Return a measure in both sets of rows, for the chains in both. Shape (2, chains)."""
    by_chain = {row["chain"]: row[measure] for row in some}
    pairs = [(by_chain[row["chain"]], row[measure]) for row in others if row["chain"] in by_chain]
    return np.transpose(pairs)


def _compare(differences: np.ndarray, *, lower: str, higher: str, unclear: str) -> tuple[str, str]:
    """Choose the verdict that the paired differences support, and describe their interval."""
    if len(differences) == 1:
        return unclear, "one chain gives no interval"
    mean, half = map(float, mean_interval(differences))
    low, high = mean - half, mean + half
    interval = f"95% interval of the difference: {low:z.2f} to {high:z.2f}".replace("-", "−")
    if high < 0:
        return lower, interval
    if low > 0:
        return higher, interval
    return unclear, interval
