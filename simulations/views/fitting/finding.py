"""What a fit found, in two or three sentences made from its numbers."""

from collections.abc import Mapping
from typing import Any

from viewchain.models.resampling import LEVEL
from viewchain.models.steps.contest import CEILING, NEGLIGIBLE_LEAD
from viewchain.simulations.views.fitting.theories import OF_WORDS
from viewchain.simulations.views.places import place_words
from viewchain.simulations.views.wording import (
    MATCHING,
    capitalized,
    coverage_caveat,
    listed,
    offset_clause,
)

Numbers = Mapping[str, Any]

# A bias is found four times in five from about this many times the standard error of all trials.
_DETECTED_AT = 10
_MOST = 0.8  # of the best theory's gain

# Each theory's title in tables and figures.
TITLES = {
    "no_bias": "No bias",
    "axes": "Axes",
    "shape": "Shape",
    "frequency": "Frequency",
    "one_word": "One word",
    "nameability": "Nameability",
    "categories": "Categories",
    "ib": "IB",
    "other_naming": "Another object's words",
    CEILING: "The ceiling",
}
# What memory is drawn to under each, in words that need no definition.
_DRAWN_TO = {
    "axes": "the object's faces",
    "shape": "views that stand out by their looks",
    "frequency": "typical views",
    "one_word": "views that are named as many others are",
    "nameability": "views that are easy to name",
    "categories": "the centres of people's own words",
    "ib": "the centres of efficient word categories",
    "other_naming": "the word categories of another object",
}
_ON_A_CIRCLE = {
    "axes": "evenly spaced angles",
    "shape": "angles that stand out by how fast their color changes",
}


def finding(numbers: Numbers, *, matching: bool, on_a_circle: bool) -> list[str]:
    """``numbers`` is an object's part of fit.json."""
    if not (contest := numbers["theories"]):
        return [
            *([MATCHING] if matching else []),
            _papers_fit(numbers),
            "That alone cannot show that words explain memory, since both may follow the "
            "stimulus's shape, and no rival theory was fitted.",
        ]
    drawn_to = dict(_DRAWN_TO)
    if on_a_circle:
        drawn_to = {k: v.replace("views", "angles") for k, v in drawn_to.items()} | _ON_A_CIRCLE
    sentences = [_answer(contest, drawn_to), _size(numbers), _caveat(numbers)]
    return [MATCHING, *sentences[:2]] if matching else [each for each in sentences if each]


def rankings_across(numbers: Numbers) -> list[tuple[str, Numbers, list[str]]]:
    """List each ranking across objects in fit.json: its condition or "", itself and its finding."""
    if across := numbers["across_objects"]:
        return [("", across, finding_across(across))]
    return [
        (condition, across, finding_across(across, condition=condition))
        for condition, across in numbers["across_objects_by_condition"].items()
    ]


def finding_across(across: Numbers, *, condition: str = "") -> list[str]:
    """``across`` is ``across_objects`` of fit.json."""
    these, new = across["these_objects"], across["new_objects"]
    count = len(across["objects"])
    where = f", in “{condition}”" if condition else ""
    first = f"Over these {count} objects together{where}: {verdict(these)}."
    if these["winner"] == "no_bias":
        return [first, "That is a mean, so a single object can still have a bias."]
    if new["winner"] == these["winner"]:
        return [first, "The objects agree well enough to expect the same winner for others."]
    return [first, "They are too few, or too unlike, to expect the same of other objects."]


def verdict(ranking: Numbers) -> str:
    """Name the winner, and any theories that tie with it."""
    winner, *others = (TITLES[name] for name in ranking["tied"])
    if ranking["winner"] == "no_bias":
        return "no theory beats no bias"
    if not others:
        return f"{winner} wins"
    return f"{listed([winner, *others])} tie, and {winner} is the simplest"


def _answer(contest: Numbers, drawn_to: Mapping[str, str]) -> str:
    """Say whether words predict memory."""
    models, winner, best = contest["models"], contest["winner"], contest["best"]

    def pull(name: str) -> str:
        return f"a pull toward {drawn_to[name]} (“{TITLES[name]}”)"

    if winner == "no_bias":
        if models[CEILING]["gain"]["interval"][0] > NEGLIGIBLE_LEAD:
            return (
                "Memory is biased, but none of the theories, with or without words, predicts how."
            )
        return (
            "These people share no reliable pull on memory, so there is none for words to explain."
        )
    with_words = [name for name in contest["tied"] if name in OF_WORDS]
    without_words = [name for name in contest["tied"] if name not in OF_WORDS]
    if "ib" not in models:
        ties = ", though it ties with others" if len(contest["tied"]) > 1 else ""
        return f"There are no names to test, and memory is best predicted by {pull(best)}{ties}."
    gains = {name: each["gain"]["value"] for name, each in models.items()}
    best_with_words = max(
        (name for name in gains if name in OF_WORDS), key=lambda name: gains[name]
    )
    if not with_words:
        sure = models[best]["minus"][best_with_words]["interval"][0] > 0
        close = gains[best_with_words] > _MOST * gains[best]
        though = f", though “{TITLES[best_with_words]}” comes close" if close else ""
        return (
            f"Words are not needed to predict this memory: {pull(best)}, which uses none, "
            f"does {'better' if sure else 'narrowly better'} than every theory of words{though}."
        )
    if without_words:
        return (
            f"These data do not show that words are needed: {pull(best_with_words)} predicts "
            f"memory, but ties with {pull(winner)}, which uses no words."
        )
    if winner == "other_naming":
        return (
            "The words of another object predict this memory better than its own words or its "
            "shape do, so something that the objects share is at work."
        )
    others = [f"“{TITLES[name]}”" for name in with_words if name != best]
    tie = f", though it ties with {listed(others)}" if others else ""
    leads = [
        lead for name, lead in models[best]["minus"].items() if name not in (*OF_WORDS, CEILING)
    ]
    beats = "narrowly beats" if min(lead["interval"][0] for lead in leads) <= 0 else "beats"
    return f"Words predict this memory: {pull(best)} {beats} the best theory without words{tie}."


def _size(numbers: Numbers) -> str:
    """Say how much is explained, how surely, and where the bias is."""
    contest = numbers["theories"]
    basis = f"{contest['steps']:,} trials from {contest['units']:,} {contest['held_out']}"
    if contest["held_out"] == "trials":
        basis = f"{contest['steps']:,} trials"
    if contest["winner"] == "no_bias":
        noise = contest["models"]["no_bias"]["parameters"]["noise_deg"]["value"]
        missed = _DETECTED_AT * noise / contest["steps"] ** 0.5
        return f"With {basis}, a pull of under about {missed:.1f}° could well be missed."
    best = contest["models"][contest["best"]]
    low, high = best["gain"]["interval"]
    sentence = (
        f"on {basis}, “{TITLES[contest['best']]}” gains {best['gain']['value']:.3f} bits a trial "
        f"over no bias (95% interval {low:.3f} to {high:.3f})"
    )
    if share := best["share_of_ceiling"]:
        part = "all" if share["value"] > 0.95 else f"{share['value']:.0%}"
        sentence += f", which is {part} of the bias that can be measured"
    if attractors := numbers.get("attractors_deg"):
        sentence += f"; memory is drawn to {listed([f'{angle:.0f}°' for angle in attractors])}"
    elif place := numbers["strongest_bias"]:
        sentence += (
            f"; that bias is strongest near {place_words(place)}, where responses move "
            f"{place['mean_error_deg']:.0f}° toward {place['toward']}"
        )
    return f"{capitalized(sentence)}."


def _caveat(numbers: Numbers) -> str:
    """Give the one thing that most changes how the rest is read."""
    contest = numbers["theories"]
    words_win = contest["winner"] in OF_WORDS
    no_bias = {
        name: each["value"] for name, each in contest["models"]["no_bias"]["parameters"].items()
    }
    if offset := offset_clause(
        no_bias.get("offset_deg", 0), no_bias["noise_deg"], contest["steps"]
    ):
        return f"Apart from any pull, {offset}."
    if thinly_covered := coverage_caveat(numbers["counts"]):
        return thinly_covered
    if contest["held_out"] != "people":
        return "Too few participants are known to hold people out, so this may not hold for others."
    if pulls := _pulls_on_roll(contest):
        return pulls
    if contest["winner"] == "ib":
        ib, one_word = (contest["models"][name]["gain"]["value"] for name in ("ib", "one_word"))
        if one_word > _MOST * ib:
            return f"Categories add little: a model with none gains {one_word / ib:.0%} as much."
    if words_win and "shape" in contest["left_out"]:
        return (
            "The stimulus's own looks were not among the rivals, since "
            f"{contest['left_out']['shape']}, and both words and memory may follow them."
        )
    if words_win:
        return "That does not show that words cause the bias: both may follow something else."
    if numbers["p_value"] is not None and numbers["p_value"] < LEVEL:
        return (
            "The paper's own test finds that words and memory line up "
            f"(p = {numbers['p_value']:.2g}), but it has no rival without words."
        )
    return _papers_fit(numbers) if numbers["r"] is not None else ""


def _pulls_on_roll(contest: Numbers) -> str:
    """On SO(3), say which rolls the axes draw memory to, if that theory holds its own."""
    parameters = contest["models"]["axes"]["parameters"]
    if "axes" not in contest["tied"] or contest["winner"] == "no_bias":
        return ""
    rolls = [
        f"{roll.replace('_', ' ')} ({parameters[roll]['value']:.1f} times the mean pull)"
        for roll in ("upright", "sideways", "upside_down")
        if roll in parameters and parameters[roll]["interval"][0] > 1
    ]
    return f"In roll, memory is drawn to {listed(rolls)}." if rolls else ""


def _papers_fit(numbers: Numbers) -> str:
    fit = f"The paper's model of words and the chains correlate at {numbers['r']:.2f}"
    if numbers["p_value"] is None:
        return f"{fit}, which was not tested against chance."
    than = "more" if numbers["p_value"] < LEVEL else "no more"
    return f"{fit}, which is {than} than chance would give (p = {numbers['p_value']:.2g})."
