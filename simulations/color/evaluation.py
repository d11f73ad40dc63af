"""The whole analysis of color naming."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.dataset.domains import Language, read_languages, read_source, read_values
from viewchain.experiments.dataset.wcs import Survey, chip_items
from viewchain.experiments.files.names import choose
from viewchain.experiments.files.text import file_hashes
from viewchain.experiments.stimuli.chips import Chips
from viewchain.models import InputError
from viewchain.models.arrays import Floats, normalize
from viewchain.models.naming_systems import gaussian_meanings, interpolate, squared_distances
from viewchain.simulations import defaults
from viewchain.simulations.color import controls
from viewchain.simulations.efficiency import Evaluation, EvaluationOptions, evaluate
from viewchain.simulations.efficiency.results import details
from viewchain.simulations.workers import Workers

SPACES = ("lab", "luv")
WCS_RULES = EvaluationOptions(
    restarts=defaults.COLOR_RESTARTS,
    polish=False,
    major_items=defaults.COLOR_MAJOR_CHIPS,
    min_responses=defaults.COLOR_MIN_RESPONSES,
)


@dataclass(frozen=True)
class ColorOptions:
    space: str = defaults.COLOR_SPACE
    variance: float = defaults.COLOR_VARIANCE  # σ² of a meaning
    perturb: float = defaults.COLOR_PERTURBATION  # the variance of noise in log meanings
    gaussians: int = defaults.COLOR_GAUSSIANS  # random systems for each number of words
    added_major_items: int = defaults.COLOR_ADDED_MAJOR_CHIPS

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "space", choose(self.space.casefold().removeprefix("cie"), SPACES, "color space")
        )
        if not (1 <= self.variance <= 10**5 and 0 <= self.perturb <= 100):
            raise InputError("variance must be from 1 to 100,000, and perturb from 0 to 100")
        if not 0 <= self.gaussians <= 1000:
            raise InputError("gaussians must be from 0 to 1,000")
        if self.added_major_items < 1:
            raise InputError("added_major_items must be at least 1")

    def points(self, chips: Chips) -> Floats:
        return chips.lab if self.space == "lab" else chips.luv

    def meanings(self, chips: Chips, seed: int = defaults.SEED) -> Floats:
        points = self.points(chips)
        meanings = gaussian_meanings(squared_distances(points, points), self.variance)
        return normalize(
            meanings * np.random.default_rng(seed).lognormal(0, self.perturb**0.5, meanings.shape)
        )


@dataclass(frozen=True)
class ColorEvaluation:
    chips: Chips
    options: ColorOptions
    hashes: dict[str, str]
    evaluation: Evaluation
    rotations: dict[str, controls.Rotations]  # by source, like the next
    gaussians: dict[str, dict[str, float]]
    gaussian_examples: list[Floats]
    examples: Sequence[str]

    def details(self) -> dict[str, Any]:
        numbers = details(self.evaluation, self.hashes, asdict(self.options))
        for source, each in numbers["sources"].items():
            each["better_than_all_rotations"] = self.rotations[source].share_best
            each["random_gaussians"] = self.gaussians[source]
        return numbers


def evaluate_color(
    survey: Survey,
    options: ColorOptions | None = None,
    rules: EvaluationOptions = WCS_RULES,
    naming: Sequence[Path] = (),
    source: Path | None = None,
    salience: Path | None = None,
    examples: Sequence[str] = (),
    workers: Workers | None = None,
) -> ColorEvaluation:
    """Score the survey's languages, and those of any ``naming`` files, and run both controls.

    A source of your own is a ``probability`` for each chip, or is interpolated from some chips'
    ``salience``. ``examples`` are the languages for the figures.
    """
    options, workers, chips = options or ColorOptions(), workers or Workers(), survey.chips
    items, points = chip_items(chips), options.points(chips)
    if source and salience:
        raise InputError("give --source or --salience, not both")
    own = read_source(source, items) if source else None
    if salience:
        known, values = read_values(salience, items, "salience")
        own = normalize(interpolate(points[known], values, points, options.variance).clip(0))
    added: list[Language] = [each for path in naming for each in read_languages(path, items)]
    known_names = [each.name for each in (*survey.languages, *added)]
    examples = [choose(name, known_names, "language") for name in examples]
    evaluation = evaluate(
        options.meanings(chips, rules.seed),
        survey.languages,
        rules,
        own,
        [(each, options.added_major_items) for each in added],
        workers,
    )
    encoders = [each.encoder for each in evaluation.counted]
    systems = controls.gaussian_systems(points, options.variance, options.gaussians, rules.seed)

    def control(name: str) -> tuple[controls.Rotations, dict[str, float]]:
        frontier = evaluation.by_source[name].frontier
        return controls.rotate_hues(frontier, chips, encoders), controls.gaussian_means(
            frontier, systems
        )

    names = list(evaluation.by_source)
    rotations, gaussians = zip(*workers.map(control, names, "Controls"), strict=True)
    return ColorEvaluation(
        chips,
        options,
        survey.hashes | file_hashes(*naming, source, salience),
        evaluation,
        dict(zip(names, rotations, strict=True)),
        dict(zip(names, gaussians, strict=True)),
        systems[:: len(systems) // 4 + 1],
        examples,
    )
