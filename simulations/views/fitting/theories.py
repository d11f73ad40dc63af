"""Each theory's candidates for one object, and their contest on its single steps."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from viewchain import models
from viewchain.experiments.dataset import ViewList
from viewchain.models import Circle, ViewModel
from viewchain.models.arrays import Floats, normalize
from viewchain.models.steps.axes import axes_candidates
from viewchain.models.steps.contest import CEILING, Contest, Theory
from viewchain.models.steps.data import Steps
from viewchain.models.steps.factors import Factor, Setting, Table
from viewchain.models.steps.free import fit_free
from viewchain.models.steps.held_out import Baseline, Candidate, fit_candidates
from viewchain.models.steps.likelihood import StepLikelihood
from viewchain.models.steps.windows import Windows
from viewchain.simulations.views.evidence import Names, random_for
from viewchain.simulations.views.fitting.looks import Looks
from viewchain.simulations.workers import Workers

# In the order that breaks ties. Those without words come first, so that words get credit only
# when they beat shape.
THEORIES = (
    "no_bias",
    "axes",
    "shape",
    "frequency",
    "one_word",
    "nameability",
    "categories",
    "ib",
    "other_naming",
)
OF_WORDS = THEORIES[THEORIES.index("one_word") :]
MOST_OTHERS = 7
_SMOOTHING = (0.0125, 0.05, 0.2)  # variances, for the looks of a stimulus and for canonical views
_MIXTURES = 16  # of two features of shape
_SHAPE_CONTRAST = 0.5  # the SD of log f for shape; its weights scale it further
_BACKGROUND = 0.01  # of the canonical views' mean density, so that no view is impossible


@dataclass(frozen=True)
class Words:
    """An object's names at one naming variance, with IB's encoders for them."""

    names: Names
    naming_variance: float
    source: Floats  # p(m)
    encoders: Mapping[float, Sequence[Floats]]  # by σ_p, one for each β of the model

    def settings(self, **others: Setting) -> dict[str, Setting]:
        return {**others, "naming_variance": self.naming_variance}


@dataclass(frozen=True)
class Materials:
    """What an object's theories are made from. A theory that lacks its part is left out."""

    name: str
    steps: Steps
    words: list[Words]  # one for each naming variance
    canonical: ViewList | None
    looks: Looks | None  # measures them at each lattice point
    missing: dict[str, str]  # the reason, for each theory that is left out


def solve_words(
    names: Names,
    source: Floats,
    model: ViewModel,
    solved: Mapping[float, Sequence[Floats]] | None,
    workers: Workers,
) -> list[Words]:
    """Solve IB at each naming variance. ``solved`` has the model's own encoders, if known."""
    words = []
    for variance in model.naming_variances:
        if variance == model.naming_variance and solved:
            words.append(Words(names, variance, source, solved))
            continue
        smoothed = names.smoothed(variance)
        solve = partial(_encoders, smoothed.viewspace, source, model)
        encoders = workers.map(solve, model.sigma_ps, f"Naming variance {variance:g}")
        words.append(
            Words(smoothed, variance, source, dict(zip(model.sigma_ps, encoders, strict=True)))
        )
    return words


def compare_theories(
    materials: Materials,
    others: Mapping[str, list[Words]],
    model: ViewModel,
    *,
    bootstrap: int,
    seed: int,
    workers: Workers,
) -> Contest:
    """Fit every theory that the materials allow. ``others`` has other objects' words."""
    steps = materials.steps
    random = partial(random_for, seed, materials.name)
    windows = Windows.around(steps, model.space.lattice(model.lattice_points))
    baseline = Baseline.fit(StepLikelihood(steps, windows), random("folds"))

    batches = list(_batches(materials, others, model))
    fitted = workers.map(
        partial(_fit_batch, baseline),
        [make for _, make in batches],
        f"Theories of {materials.name}",
    )
    candidates: dict[str, list[Candidate]] = {}
    for (theory, _), batch in zip(batches, fitted, strict=True):
        candidates.setdefault(theory, []).extend(batch)

    entries = [(name, candidates.get(name, []), random(name)) for name in [*candidates, CEILING]]
    results = workers.map(partial(_score, baseline), entries, "Holding out")
    theories = {name: result for (name, _, _), result in zip(entries, results, strict=True)}

    units = len(steps.unit_sizes)
    draws = random("draws").multinomial(units, np.full(units, 1 / units), bootstrap)
    left_out = dict(materials.missing)
    if not others:
        left_out["other_naming"] = "no other object with names was fitted with it"
    return Contest(steps, theories, left_out, draws.astype(np.float32))


MakeFactors = Callable[[Windows], Iterable[Factor]]


def _batches(
    materials: Materials, others: Mapping[str, list[Words]], model: ViewModel
) -> Iterator[tuple[str, MakeFactors]]:
    """Yield the work in pieces that can be done side by side, in the order of `THEORIES`."""
    yield "no_bias", _no_bias
    yield "axes", axes_candidates
    if materials.looks:
        yield "shape", partial(_shape, materials.looks)
    if materials.canonical:
        yield "frequency", partial(_frequency, materials.canonical)
    for theory, make in (
        ("one_word", _one_word),
        ("nameability", _nameability),
        ("categories", _categories),
    ):
        for words in materials.words:
            yield theory, partial(make, words)
    for words, sigma_p in product(materials.words, model.sigma_ps):
        one_column = replace(words, encoders={sigma_p: words.encoders[sigma_p]})
        yield "ib", partial(_ib, one_column, model.betas)
    # Several other objects share about as many candidates as the object's own words have.
    beta_step, sigma_step = (3, 2) if len(others) > 1 else (1, 1)
    for other, other_words in others.items():
        for words in other_words:
            fewer = {
                sigma_p: words.encoders[sigma_p][::beta_step]
                for sigma_p in model.sigma_ps[::sigma_step]
            }
            thinned = replace(words, encoders=fewer)
            yield "other_naming", partial(_ib, thinned, model.betas[::beta_step], object=other)


def _fit_batch(baseline: Baseline, make: MakeFactors) -> list[Candidate]:
    return fit_candidates(baseline, make(baseline.likelihood.windows))


def _score(baseline: Baseline, entry: tuple[str, list[Candidate], np.random.Generator]) -> Theory:
    name, candidates, rng = entry
    if name == CEILING:
        return Theory(baseline.bits_gained(fit_free(baseline)), parameters={})
    if name == "no_bias":  # Its own refits would differ from the baseline's by a rounding.
        return replace(
            Theory.of(baseline, candidates, rng),
            bits_by_unit=baseline.bits_gained(baseline.held_out),
        )
    return Theory.of(baseline, candidates, rng)


def _encoders(viewspace: Floats, source: Floats, model: ViewModel, sigma_p: float) -> list[Floats]:
    meanings = models.view_meanings(viewspace, sigma_p)
    curve = models.ib_curve(source, meanings, model.betas, steps=model.ib_steps)
    return [encoder.astype(np.float32) for encoder in curve.encoders]


def _no_bias(windows: Windows) -> Iterator[Factor]:
    yield Factor()


def _shape(looks: Looks, windows: Windows) -> Iterator[Factor]:
    """Yield mixtures of the features, each of which may draw memory to it or away from it."""
    features = looks(windows.lattice)
    directions = np.array([[-1], [1]]) if len(features) == 1 else Circle().lattice(_MIXTURES)
    for variance in _SMOOTHING:
        smooth = normalize(windows.space.kernel(windows.lattice, windows.lattice, variance))
        values = smooth @ np.column_stack(list(features.values()))
        standard = (values - values.mean(axis=0)) / values.std(axis=0).clip(1e-6)
        for weights in directions:
            settings = dict(zip(features, (weights.round(2) + 0).tolist(), strict=True))
            factor = np.exp(_SHAPE_CONTRAST * standard @ weights)
            yield Table.of(windows, factor, **settings, variance=variance)


def _frequency(canonical: ViewList, windows: Windows) -> Iterator[Factor]:
    points = windows.space.locate(canonical.views)
    for variance in _SMOOTHING:
        density = windows.space.kernel(windows.lattice, points, variance).sum(axis=1)
        yield Table.of(windows, density + _BACKGROUND * density.mean(), variance=variance)


def _one_word(words: Words, windows: Windows) -> Iterator[Factor]:
    for sigma_p in words.encoders:
        average = words.source @ models.view_meanings(words.names.viewspace, sigma_p)
        yield Table.of(windows, average, **words.settings(sigma_p=sigma_p))


def _nameability(words: Words, windows: Windows) -> Iterator[Factor]:
    yield Table.of(windows, words.names.lattice_nameability.clip(0), **words.settings())


def _categories(words: Words, windows: Windows) -> Iterator[Factor]:
    word_given_view = words.names.on_lattice
    view_given_word = normalize(word_given_view.T * words.source + 1e-30)
    yield Table.of(windows, word_given_view @ view_given_word, **words.settings())


def _ib(
    words: Words, betas: Sequence[float], windows: Windows, **settings: Setting
) -> Iterator[Factor]:
    source = words.source.astype(np.float32)
    for sigma_p, encoders in words.encoders.items():
        meanings = models.view_meanings(words.names.viewspace, sigma_p)
        # Tiny numbers would make the products slow, and are far below the factor's floor.
        meanings = meanings.clip(1e-12).astype(np.float32)
        for beta, encoder in zip(betas, encoders, strict=True):
            heard = models.reconstructions(source, meanings, encoder)
            yield Table.of(windows, heard, **words.settings(**settings, beta=beta, sigma_p=sigma_p))
