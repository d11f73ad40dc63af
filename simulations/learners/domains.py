"""What learners name: how the items are shown, and what a system is measured against."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from viewchain.experiments.dataset.domains import Items, Language, read_languages, read_source
from viewchain.experiments.dataset.learning import DOMAINS, numbered_items
from viewchain.experiments.dataset.wcs import Survey, chip_items, download_wcs, read_wcs
from viewchain.experiments.files.names import choose
from viewchain.experiments.files.text import file_hashes
from viewchain.experiments.stimuli import circles
from viewchain.experiments.stimuli.chips import Chips, srgb
from viewchain.models import Frontier, InputError
from viewchain.models.arrays import Floats, Ints
from viewchain.models.naming_systems import gaussian_meanings, squared_distances
from viewchain.simulations.color.evaluation import WCS_RULES, ColorOptions
from viewchain.simulations.efficiency.evaluation import mean_source
from viewchain.simulations.learners.base import Part, Picture

_PICTURE_PIXELS = 224
_CIRCLE_VARIANCE = 1  # of a meaning, in squared steps of the grid


@dataclass(frozen=True)
class Domain:
    name: str
    form: str  # in which the items are shown
    items: Items
    features: Floats  # (items, features), for the nearest neighbour
    shown: Sequence[Part]
    meanings: Floats
    own_source: Floats | None = None  # by default, the languages' least-informative one
    chips: Chips | None = None
    languages: Sequence[Language] = ()
    english: Language | None = None
    hashes: dict[str, str] = field(default_factory=dict)

    @cached_property
    def frontier(self) -> Frontier:
        own = self.own_source
        source = mean_source(self.languages, WCS_RULES) if own is None else own
        return Frontier.solve(source, self.meanings)

    @cached_property
    def language_modes(self) -> Ints:
        """Shape (languages, items)."""
        return np.array([each.counts.argmax(axis=1) for each in self.languages])

    def parameters(self) -> dict[str, Any]:
        source = (
            "least informative" if self.own_source is None else "own" if self.chips else "uniform"
        )
        return {
            "domain": self.name,
            "source": source,
            "english": self.english and self.english.name,
        }


def open_domain(
    name: str,
    *,
    form: str | None = None,
    wcs: Path | None = None,
    english: Path | None = None,
    source: Path | None = None,
) -> Domain:
    """Return the domain called color or shepard.

    Parameters
    ----------
    name : str
    form : str, optional
        In which the items are shown: see `color_domain` and `shepard_domain`.
    wcs : Path, optional
        The World Color Survey's folder. By default, color downloads it.
    english, source : Path, optional
        For color only: human naming to align to, and each chip's probability.
    """
    if choose(name.lower().replace("colour", "color"), DOMAINS, "domain") == "color":
        return color_domain(read_wcs(wcs or download_wcs()), form, english, source)
    if english or source:
        raise InputError("--english and --source are for the color domain")
    return shepard_domain(form)


def color_domain(
    survey: Survey, form: str | None = None, english: Path | None = None, source: Path | None = None
) -> Domain:
    """``form`` is srgb, lab or image. ``english`` and ``source`` are tables by chip."""
    form = choose(
        (form or "srgb").lower().removeprefix("cie"), ("srgb", "lab", "image"), "color format"
    )
    chips, items = survey.chips, chip_items(survey.chips)
    rgb = srgb(chips.lab)
    size = (_PICTURE_PIXELS,) * 2
    pictures = [Picture(color, partial(Image.new, "RGB", size, color)) for color in chips.hex]
    human = read_languages(english, items) if english else []
    if len(human) > 1:
        raise InputError(f"{english} has {len(human)} languages; give --english a file of one")
    return Domain(
        "color",
        form,
        items,
        rgb,
        {"srgb": _written(rgb, 3), "lab": _written(chips.lab, 2), "image": pictures}[form],
        ColorOptions().meanings(chips),
        read_source(source, items) if source else None,
        chips,
        [each for each in survey.languages if each.counts.any(axis=1).all()],
        stating(human[0], "human") if human else None,
        survey.hashes | file_hashes(english, source),
    )


def shepard_domain(form: str | None = None) -> Domain:
    """``form`` is numbers, for the angle and the radius from 0 to 1, or image."""
    form = choose(form or "numbers", ("numbers", "image"), "format of circles")
    features, count = circles.STEPS / (circles.SIDE - 1), len(circles.STEPS)
    pictures = [
        Picture(f"circle {n}", partial(circles.draw_circle, n, _PICTURE_PIXELS))
        for n in range(count)
    ]
    steps = circles.STEPS.astype(float)
    return Domain(
        "shepard",
        form,
        numbered_items("shepard"),
        features,
        pictures if form == "image" else _written(features, 2),
        gaussian_meanings(squared_distances(steps, steps), _CIRCLE_VARIANCE),
        np.full(count, 1 / count),
    )


def stating(language: Language, provenance: str) -> Language:
    """With this provenance, if its file states none."""
    stated = language.provenance - {"unstated"}
    return replace(language, provenance=stated or frozenset({provenance}))


def _written(features: Floats, digits: int) -> Sequence[Part]:
    return [f"[{', '.join(f'{value:z.{digits}f}' for value in row)}]" for row in features.tolist()]
