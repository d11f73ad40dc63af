"""What an analysis found of one object, in two or three sentences made from its numbers."""

from collections.abc import Mapping
from typing import Any

from viewchain.simulations.views.places import place_words
from viewchain.simulations.views.wording import (
    MATCHING,
    capitalized,
    coverage_caveat,
    listed,
    offset_clause,
    percent_range,
)

Numbers = Mapping[str, Any]

_MODES_NAMED = 4
_UNBOUNDED = 0.5  # An interval of a share that is wider than this says next to nothing.
_ASSUMING = "Estimated from single steps, for people who answer by sampling their belief"


def finding(numbers: Numbers, *, matching: bool) -> list[str]:
    """``numbers`` is the object's part of analysis.json."""
    if "mixing" in numbers:
        sentences = [_where_chains_go(numbers), _mixing(numbers), _prior(numbers)]
    elif "prior" in numbers:
        sentences = [_steps_alone(numbers), _prior(numbers), coverage_caveat(numbers["counts"])]
    else:
        sentences = ["There are no memory data to show where memory drifts.", *_others(numbers)]
    sentences = [each for each in sentences if each]
    return [MATCHING, *sentences[:2]] if matching else sentences


def _where_chains_go(numbers: Numbers) -> str:
    modes = numbers["modes"]
    verdict = numbers["convergence"]["verdict"]
    if not numbers["convergence"]["seeds_are_spread"]:
        return (
            f"Late responses are densest at {place_words(modes[0])}, but the chains all began "
            "close together, so that may only be where they began."
        )
    if verdict == "unchanged":
        return "The chains show no drift: their late responses are spread as their seeds were."
    if not numbers["best_mode_count"]:
        return "The late responses gather in no clear places."
    if numbers["best_mode_count"] == 1:
        modes = modes[:1]
    named = [f"{place_words(mode)} ({mode['weight']:.0%})" for mode in modes]
    if len(named) > _MODES_NAMED + 2:
        named[_MODES_NAMED:] = [f"{len(named) - _MODES_NAMED} other places"]
    timing = {
        "converged": f"and their spread stops changing at iteration {numbers['converged_at']}",
        "drifting": "and were still drifting when the chains ended",
        "undecided": "though the chains are too few or too short to show that they have settled",
        "untested": "though without participants' ids their settling cannot be tested",
    }
    return f"Responses drift to {listed(named)}, {timing[verdict]}."


def _mixing(numbers: Numbers) -> str:
    mixing = numbers["mixing"]
    if mixing["mixed"]:
        return (
            "The chains have mixed: they have forgotten where they began, so the late responses "
            "are a fair picture of the prior."
        )
    if mixing["verdict"] == "undecided":
        return (
            "It is not shown that the chains have forgotten where they began, so the shares of "
            "late responses may not be what memory prefers."
        )
    if mixing["seed_memory"]["value"] < 0.15:
        cause = "some places hardly ever exchange chains"
    else:
        cause = f"{mixing['same_mode_as_seed']:.0%} end in the region where they began"
    return (
        f"The chains have not mixed ({cause}), so the shares of late responses still depend on "
        "the seeds, and do not say what memory prefers."
    )


def _steps_alone(numbers: Numbers) -> str:
    count = f"{numbers['counts']['steps']:,} single trials"
    offset = _offset(numbers)
    also = f", and {offset}" if offset else ""
    if not numbers["modes"]:
        return f"The {count} show no place that memory is reliably drawn to{also}."
    places = [place_words(mode) for mode in numbers["modes"][: _MODES_NAMED + 2]]
    return f"In {count}, memory is drawn to {listed(places)}{also}."


def _offset(numbers: Numbers) -> str:
    prior = numbers["prior"]
    return offset_clause(
        prior["offset_deg"], prior["typical_error_deg"], numbers["counts"]["steps"]
    )


def _prior(numbers: Numbers) -> str:
    if "prior" not in numbers:
        return ""
    if "mixing" in numbers and not numbers["prior"]["peaks"] and (offset := _offset(numbers)):
        return f"{capitalized(offset)}, which is no pull toward any place."
    if not numbers["prior"]["observer_fits"]:
        return (
            "Single steps cannot give the prior's weights here: the estimate assumes that people "
            "answer by sampling their belief, and these clearly do not."
        )
    modes = sorted(numbers["modes"], key=lambda mode: -mode["prior_weight"]["value"])
    peaks = [place_words(peak) for peak in numbers["prior"]["peaks"]]
    if len(modes) < 2 or not peaks or numbers.get("best_mode_count") == 1:
        shape = (
            f"peaks at {listed(peaks)}, and may have weaker peaks too"
            if peaks
            else "has no reliable peak"
        )
        return f"{_ASSUMING}, the prior {shape}."
    first, weight = place_words(modes[0]), modes[0]["prior_weight"]
    low, high = weight["interval"]
    if high - low > _UNBOUNDED:
        return (
            f"Single steps cannot tell how much of the prior each place has: for {first} it may "
            f"be anything from {low:.0%} to {high:.0%}."
        )
    if low > max(mode["prior_weight"]["interval"][1] for mode in modes[1:]):
        return f"{_ASSUMING}, the prior is heaviest around {first}, with {percent_range(weight)}."
    return (
        f"{_ASSUMING}, the prior has {percent_range(weight)} around {first}, but no one place is "
        "clearly the heaviest."
    )


def _others(numbers: Numbers) -> list[str]:
    sentences = []
    if names := numbers.get("nameability"):
        sentences.append(
            f"People agree most on a name at {place_words(names['highest_at'])}, and the mean "
            f"nameability is {names['mean_of_views']:.2f}, where 1 is full agreement."
        )
    if canonical := numbers.get("canonical"):
        count = numbers["counts"]["canonical_views"]
        sentences.append(
            f"The {count:,} views chosen as typical are densest at "
            f"{place_words(canonical['commonest'])}."
        )
    return sentences
