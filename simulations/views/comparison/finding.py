"""What a comparison of two conditions found, in sentences made from its numbers."""

from collections.abc import Mapping
from typing import Any

from viewchain.models.resampling import LEVEL
from viewchain.simulations.views.places import place_words
from viewchain.simulations.views.wording import listed

Numbers = Mapping[str, Any]

_ASPECTS = {
    "strength": "in the strength of the bias",
    "place": "in where the bias pulls",
    "noise": "in noise",
}
_SMALLEST_P = 0.001  # The tests' approximations say little about anything smaller.


def finding(numbers: Numbers, *, pair_count: int) -> list[str]:
    """``numbers`` is one of ``comparisons``, and ``pair_count`` how many were tested."""
    verdict = [_verdict(numbers, pair_count)] if numbers["over_people"] else _untested(numbers)
    return [*verdict, _strength(numbers), _place(numbers), _noise(numbers)]


def _untested(numbers: Numbers) -> list[str]:
    first, second = numbers["conditions"]
    return [
        f"“{first}” and “{second}” cannot be tested without a participant column.",
        "Any difference may only reflect who took part, and these intervals are too narrow.",
    ]


def _p_words(p_value: float) -> str:
    return f"p < {_SMALLEST_P}" if p_value < _SMALLEST_P else f"p = {p_value:.2g}"


def _verdict(numbers: Numbers, pair_count: int) -> str:
    first, second = numbers["conditions"]
    p = _p_words(numbers["p_adjusted"])
    if pair_count > 1:
        p += f", corrected for {pair_count} comparisons"
    if not numbers["differs_in"]:
        return f"No difference is shown between “{first}” and “{second}” ({p})."
    aspects = [_ASPECTS[aspect] for aspect in numbers["differs_in"]]
    return f"“{first}” and “{second}” differ {listed(aspects)} ({p})."


def _strength(numbers: Numbers) -> str:
    first, second = numbers["conditions"]
    strength = numbers["strength"]
    sizes = _against(strength["bias_deg"][second], strength["bias_deg"][first])
    if strength["ratio"]:
        effect = f"The bias in “{second}” is {_times(strength['ratio'], first)}: {sizes}"
    else:
        low, high = strength["difference_deg"]["interval"]
        effect = (
            f"The bias in “{second}” and “{first}” is {sizes} (95% interval of the difference "
            f"{low:z.1f}° to {high:z.1f}°)"
        )
    return effect + _ending(numbers, "strength")


def _place(numbers: Numbers) -> str:
    similarity = numbers["place"]["similarity"]
    if not similarity:
        return "Where they pull cannot be compared, since at least one shows no reliable bias."
    low, high = similarity["interval"]
    effect = (
        f"a similarity of {similarity['value']:z.2f} (95% interval {low:z.2f} to {high:z.2f}), "
        "where 1 is the same pattern"
    )
    if "place" not in numbers["differs_in"]:
        return f"They are not shown to pull toward different places: their patterns have {effect}."
    largest = numbers["largest_difference"]
    where = f", and differ most near {place_words(largest)}" if largest else ""
    return f"Their patterns of pull have {effect}{where}."


def _noise(numbers: Numbers) -> str:
    first, second = numbers["conditions"]
    noise = numbers["noise"]
    sizes = _against(noise["sd_deg"][second], noise["sd_deg"][first])
    effect = f"The noise in “{second}” is {_times(noise['ratio'], first)}: {sizes}"
    return effect + _ending(numbers, "noise")


def _ending(numbers: Numbers, aspect: str) -> str:
    """End a sentence, so that an effect which was not shown is never quoted as if it were."""
    if aspect in numbers["differs_in"] or not numbers["over_people"]:
        return "."
    if numbers[aspect]["p_value"] < LEVEL:
        return ". That difference could be chance, given the number of tests."
    return ". That difference could be chance."


def _times(ratio: Numbers, first: str) -> str:
    low, high = ratio["interval"]
    return f"{ratio['value']:.2f} times that in “{first}” (95% interval {low:.2f} to {high:.2f})"


def _against(second: Numbers, first: Numbers) -> str:
    return f"{second['value']:.1f}° against {first['value']:.1f}°"
