"""Small pieces of the sentences in which the reports of views say what they found."""

from collections.abc import Mapping, Sequence
from typing import Any

MATCHING = "These are matching-control data, so they show the controls' bias and not memory's."


def listed(phrases: Sequence[str]) -> str:
    """Join phrases as in "a, b and c"."""
    *first, last = phrases
    return f"{', '.join(first)} and {last}" if first else last


def percent_range(estimate: Mapping[str, Any]) -> str:
    low, high = estimate["interval"]
    return f"{estimate['value']:.0%} (95% interval {low:.0%} to {high:.0%})"


def capitalized(sentence: str) -> str:
    """Raise the first letter, and leave the rest as it is."""
    return sentence[:1].upper() + sentence[1:]
