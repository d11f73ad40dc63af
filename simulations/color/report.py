"""The report on color naming: one HTML file, with its figures also as files."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image

from viewchain.models.ib import IBCurve
from viewchain.simulations.color import figures
from viewchain.simulations.color.controls import STEPS
from viewchain.simulations.color.evaluation import ColorEvaluation
from viewchain.simulations.color.findings import color_finding
from viewchain.simulations.color.portrait import Line, Portrait, portrait
from viewchain.simulations.efficiency.evaluation import SOURCES, Scored, System
from viewchain.simulations.efficiency.plane import Plane, information_plane
from viewchain.simulations.efficiency.results import alphabetical, page_values
from viewchain.simulations.reporting import Drawing, data_url, save_figures, write_page
from viewchain.simulations.workers import Workers

_EXAMPLES = ("Culina", "Agarabi", "Dyimini")  # those of the paper, whose fourth is English
_COLUMNS = 4
_FRAMES = 120
_KEY_WORDS = 16
_NO_COMPLEXITY = 0.005  # bits: less is shown as 0.00


def write_report(
    found: ColorEvaluation, numbers: dict[str, Any], folder: Path, workers: Workers
) -> None:
    """``numbers`` is the contents of details.json, so that the two cannot disagree."""
    evaluation, chips = found.evaluation, found.chips
    main, examples = evaluation.main, _examples(found)
    limits = _diagram_limits(main.frontier.curve)
    draws: dict[str, Callable[[], Figure]] = {}
    for source, scored in evaluation.by_source.items():
        variants = found.rotations[source].places[:, STEPS != 0]
        draws[f"plane-{source}"] = partial(
            information_plane, Plane.of(evaluation, source, variants)
        )
        betas = {name: scores["ib"].beta or 1 for name, scores in scored.scores.items()}
        for start in range(0, len(examples), _COLUMNS):
            columns = {
                f"{each.name}\nβ = {betas[each.name]:.3f}": _portraits(found, scored, each)
                for each in examples[start : start + _COLUMNS]
            }
            draws[f"languages-{source}-{start // _COLUMNS + 1}"] = partial(
                figures.portraits, columns
            )
        branches = figures.Branches.of(chips, scored.frontier)
        marked = {each.name: betas[each.name] for each in examples}
        spoken = [betas[each.name] for each in evaluation.counted]
        draws[f"bifurcations-{source}"] = partial(figures.bifurcations, branches, spoken, marked)
        if scored is main:
            draws["bifurcations-whole"] = partial(figures.whole_bifurcations, branches, limits)
    shown = {
        f"{SOURCES[n]} source": s.frontier.source
        for n, s in evaluation.by_source.items()
        if n != "uniform"
    }
    draws["sources"] = partial(figures.sources, chips, shown)
    draws["rotations"] = partial(
        figures.rotations, {f"{SOURCES[n]} source": r for n, r in found.rotations.items()}
    )
    drawn = partial(portrait, chips, main.frontier.source)
    turned = {
        f"{examples[0].name}\nrotated by {step}": {
            "": drawn(examples[0].encoder[chips.hue_rotation(step)])
        }
        for step in (-6, 0, 6, 20)
    }
    draws["rotated"] = partial(figures.portraits, turned)
    if random := {f"{q.shape[1]} words": {"": drawn(q)} for q in found.gaussian_examples}:
        draws["gaussians"] = partial(figures.portraits, random)

    drawings = {stem: Drawing(stem, draw, evaluation.provenance) for stem, draw in draws.items()}
    frames = _frames(found, main, limits)
    systems = alphabetical(evaluation.systems)
    write_page(
        "color.html",
        folder / "report.html",
        **numbers,
        found=numbers | page_values(evaluation),
        pictures=save_figures(drawings, folder / "figures", workers),
        sentences=color_finding(found),
        browser={"frames": frames, "languages": [_language(found, main, s) for s in systems]},
        first_frame=len(frames) // 3,  # about as complex as the languages
        first_language=[each.name for each in systems].index(examples[-1].name),
        diagram_axes=figures.WHOLE_AXES,
        script=(files("viewchain.static") / "color-report.js").read_text("utf-8"),
    )


def _diagram_limits(curve: IBCurve) -> tuple[float, float]:
    """Return the range of β − 1, from just before the first category splits off."""
    first_split = int(np.argmax(curve.complexity > _NO_COMPLEXITY))
    start = curve.betas[max(first_split - 1, 1)]
    return float(start - 1) / 1.5, float(curve.betas[-1] - 1)


def _examples(found: ColorEvaluation) -> list[System]:
    """By default the paper's, with those added or else the most complex."""
    systems = {each.name: each for each in found.evaluation.systems}
    if wanted := [systems[name] for name in dict.fromkeys(found.examples) if name in systems]:
        return wanted
    scores = found.evaluation.main.scores
    richest = max(found.evaluation.counted, key=lambda each: scores[each.name]["ib"].complexity)
    added = [name for name, each in systems.items() if each.role == "added"]
    names = dict.fromkeys([*_EXAMPLES, *(added[: 2 * _COLUMNS + 1] or [richest.name])])
    return [systems[name] for name in names if name in systems]


def _portraits(found: ColorEvaluation, scored: Scored, system: System) -> dict[str, Portrait]:
    scores = scored.scores[system.name]
    encoders = {"Data": system.encoder, "IB": scores["ib"].optimum}
    if "rkk" in scores:
        encoders["RKK+"] = scores["rkk"].optimum
    return {kind: portrait(found.chips, scored.frontier.source, q) for kind, q in encoders.items()}


def _for_page(drawn: Portrait) -> dict[str, Any]:
    def paths(lines: list[Line], scale: Sequence[float]) -> list[tuple[str, bool, str]]:
        joined: dict[tuple[str, bool], str] = {}
        for line in lines:
            key = to_hex(tuple(line.color)), line.dashed
            path = " ".join(map(str, (line.points * scale).round().astype(int).ravel()))
            joined[key] = f"{joined.get(key, '')}M{path}"
        return [(*key, path) for key, path in joined.items()]

    return {
        "mode_map": data_url(
            Image.fromarray((255 * drawn.mode_map).round().astype(np.uint8)), "png"
        ),
        "contours": paths(drawn.contours, (20, 20)),
        "row_f": paths(drawn.row_f, (20, -190)),
    }


def _frames(
    found: ColorEvaluation, main: Scored, limits: tuple[float, float]
) -> list[dict[str, Any]]:
    """Solutions at even steps of the root of complexity, so that most are among the languages'."""
    curve, source = main.frontier.curve, main.frontier.source
    left, _, width, _ = figures.WHOLE_AXES
    steps = np.linspace(0, curve.complexity.max() ** 0.5, _FRAMES) ** 2
    nearest = np.unique([np.abs(curve.complexity - step).argmin() for step in steps])
    # Of those that read as equally complex, one is enough: each step should show a change.
    chosen = nearest[np.unique(curve.complexity[nearest].round(2), return_index=True)[1]]
    places = np.interp(
        np.log((curve.betas - 1).clip(*limits)), np.log(limits), (left, left + width)
    )
    return [
        _for_page(portrait(found.chips, source, curve.encoders[index]))
        | {
            "place": float(places[index]),
            "caption": f"β = {curve.betas[index]:.4f}; complexity {curve.complexity[index]:.2f} "
            f"and accuracy {curve.accuracy[index]:.2f} bits; "
            f"categories: {curve.encoders[index].shape[1]}",
        }
        for index in chosen
    ]


def _language(found: ColorEvaluation, main: Scored, system: System) -> dict[str, Any]:
    portraits, scores = _portraits(found, main, system), main.scores[system.name]
    ib, shares = scores["ib"], main.frontier.source @ system.encoder
    captions = {"Data": f"complexity {ib.complexity:.2f}, accuracy {ib.accuracy:.2f} bits"}
    for kind, score in (("IB", ib), ("RKK+", scores.get("rkk"))):
        if score:
            beta = f"β = {score.beta:.3f}, " if score.beta else ""
            captions[kind] = (
                f"{beta}ε = {score.epsilon:.2f}, gNID = {score.gnid:.2f}, NID = {score.nid:.2f}"
            )
    common = [word for word in np.argsort(-shares)[:_KEY_WORDS] if shares[word] > 0.01]
    return {
        "name": system.name + f" ({system.role})" * (system.role != "counted"),
        "words": [(system.words[w], to_hex(tuple(portraits["Data"].colors[w]))) for w in common],
        "systems": [
            _for_page(each) | {"caption": f"{kind}: {captions[kind]}"}
            for kind, each in portraits.items()
        ],
    }
