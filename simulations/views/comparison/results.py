"""The comparisons of conditions, as analysis.json and fit.json give them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from viewchain.models import Circle
from viewchain.models.resampling import MIN_PEOPLE, Estimate
from viewchain.simulations.views.comparison.finding import finding
from viewchain.simulations.views.comparison.measures import Comparisons, Pair, Side
from viewchain.simulations.views.places import place_numbers

HYPOTHESIS = "the two conditions are the same in the strength and place of the bias, and in noise"
_WELL_OVERLAPPED = 0.5


def comparison_numbers(found: Comparisons) -> dict[str, Any]:
    """Return the keys that both results files have at their top level."""
    tested = sum(pair.over_people for pair in found.pairs)
    return {
        "comparisons": [_numbers(pair, pair_count=tested) for pair in found.pairs],
        "not_compared": found.left_out,
    }


def _numbers(pair: Pair, *, pair_count: int) -> dict[str, Any]:
    contrast = pair.contrast
    sides = pair.first, pair.second

    def by_condition(estimates: tuple[Estimate, Estimate]) -> dict[str, Any]:
        return {side.name: each.numbers() for side, each in zip(sides, estimates, strict=True)}

    def if_tested(p_value: float) -> float | None:
        return p_value if pair.over_people else None

    def tests(aspect: str) -> dict[str, float | None]:
        p_value = if_tested(contrast.p_values[aspect])
        return {"p_value": p_value, "p_adjusted": pair.adjusted.get(aspect)}

    numbers = {
        "object": pair.first.group.object,
        "conditions": [side.name for side in sides],
        "hypothesis": HYPOTHESIS,
        "p_value": if_tested(contrast.p_value),
        "p_adjusted": pair.p_adjusted,
        "bias_p_value": if_tested(contrast.bias_p_value),
        "differs_in": pair.differs_in,
        "strength": {
            "ratio": _if_known(contrast.strength.ratio),
            "difference_deg": contrast.strength.difference_deg.numbers(),
            "bias_deg": by_condition(contrast.strength.each_deg),
            **tests("strength"),
        },
        "place": {"similarity": _if_known(contrast.place.similarity), **tests("place")},
        "noise": {
            "ratio": contrast.noise.ratio.numbers(),
            "sd_deg": by_condition(contrast.noise.each_deg),
            **tests("noise"),
        },
        "largest_difference": _largest_difference(pair),
        "stimulus_overlap": contrast.overlap,
        "counts": {side.name: _counts(side) for side in sides},
        "people_in_both": pair.people_in_both,
        "over_people": pair.over_people,
        "notes": list(_notes(pair)),
    }
    return {"finding": finding(numbers, pair_count=pair_count), **numbers}


def _if_known(estimate: Estimate | None) -> dict[str, Any] | None:
    return estimate.numbers() if estimate else None


def _counts(side: Side) -> dict[str, Any]:
    steps = side.data.steps
    return side.data.counts() | {"intervals_over": steps.unit_kind, "units": len(steps.unit_sizes)}


def _largest_difference(pair: Pair) -> dict[str, Any] | None:
    """Describe where the biases differ most, if they have been shown to differ."""
    difference = pair.contrast.difference
    place = difference.strongest()
    if place is None or not {"strength", "place"}.intersection(pair.differs_in):
        return None
    size = difference.space.degrees(float(np.linalg.norm(difference.means[place])))
    return place_numbers(difference.space, difference.places[place]) | {"size_deg": float(size)}


def _notes(pair: Pair) -> Iterator[str]:
    for side in (pair.first, pair.second):
        steps = side.data.steps
        if side.group.matching:
            yield f"“{side.name}” is a matching control, with the controls' bias and not memory's."
        if steps.unit_kind != "people":
            yield (
                f"{side.data.file} names fewer than {MIN_PEOPLE} participants for “{side.name}”, "
                f"or leaves many unnamed, so the intervals are over {steps.unit_kind}."
            )
    if pair.people_in_both:
        yield (
            f"{pair.people_in_both:,} participant(s) have the same id in both conditions, and each "
            "counts as one person."
        )
    if pair.contrast.overlap < _WELL_OVERLAPPED:
        yield (
            f"The conditions' stimuli overlap by only {pair.contrast.overlap:.0%}, and are "
            "compared only where they do."
        )
    if not isinstance(pair.first.data.steps.space, Circle):
        yield "This compares the positions of views. Roll is not compared."
