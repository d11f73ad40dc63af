"""Small pieces of the sentences in which the reports of views say what they found."""

from collections.abc import Mapping, Sequence
from typing import Any

from viewchain.simulations.views.step_data import WELL_COVERED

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


def offset_clause(offset_deg: float, typical_error_deg: float, steps: int) -> str:
    """Say that every response on a circle is moved one way, if that is sure and not tiny."""
    if abs(offset_deg) < typical_error_deg * max(0.15, 4 / steps**0.5):
        return ""
    way = "larger" if offset_deg > 0 else "smaller"
    return (
        f"responses are moved by {abs(offset_deg):.1f}° toward {way} angles, whatever the stimulus"
    )


def coverage_caveat(counts: Mapping[str, Any]) -> str:
    if counts["step_coverage"] >= WELL_COVERED:
        return ""
    return (
        f"The stimuli come near only {counts['step_coverage']:.0%} of those that are possible, so "
        "a pull elsewhere would be missed."
    )
