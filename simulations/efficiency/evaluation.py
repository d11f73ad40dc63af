"""Scoring languages by IB, IB-C and RKK+, under each source."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from viewchain.experiments.dataset.domains import Language
from viewchain.models import InputError, checks
from viewchain.models.arrays import Floats, normalize
from viewchain.models.efficiency import Efficiency, Frontier, curve_betas
from viewchain.models.naming_systems import least_informative_source, major_terms
from viewchain.models.rkk import rkk_encoder
from viewchain.simulations import defaults
from viewchain.simulations.workers import Workers

MODELS = {"ib": "IB", "ib_c": "IB-C", "rkk": "RKK+"}
SOURCES = {"li": "Least informative", "uniform": "Uniform", "own": "Your own"}
MEASURES = ("epsilon", "gnid", "nid", "beta")

Scores = dict[str, dict[str, Efficiency]]  # by language and model


@dataclass(frozen=True)
class EvaluationOptions:
    folds: int = defaults.FOLDS  # 1 scores languages under a source that they helped to estimate
    betas: int = defaults.CURVE_POINTS
    restarts: int = defaults.RESTARTS
    polish: bool = True  # RKK+'s partitions, beyond where k-means stops
    major_items: int = defaults.MAJOR_ITEMS  # A major term is modal for at least so many items.
    # Of major terms, for every item, or the language is excluded.
    min_responses: float = defaults.MIN_RESPONSES
    major_only: bool = False  # whether IB too sees only major terms, as RKK+ does
    seed: int = defaults.SEED

    def __post_init__(self) -> None:
        for name, least, most in (("folds", 1, 100), ("betas", 10, 10_000), ("restarts", 1, 5000)):
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name} must be from {least} to {most:,}")
        for name, least in (("major_items", 1), ("min_responses", 0), ("seed", 0)):
            if not getattr(self, name) >= least:
                raise InputError(f"{name} must be at least {least}")


@dataclass(frozen=True)
class System:
    """A language as the models see it."""

    language: Language
    encoder: Floats
    words: list[str]  # of the encoder
    major: Floats | None  # its encoder on major terms, unless they leave an item unnamed
    role: str  # "counted" in the means and the LI source, "excluded" from them, or "added"

    @property
    def name(self) -> str:
        return self.language.name


@dataclass(frozen=True)
class Scored:
    """Every language under one source."""

    frontier: Frontier
    scores: Scores
    held_out: Scores  # of those that count; where there are folds, under a source without them
    rkk: dict[int, Floats]  # the optimum for each number of words

    def means(self) -> dict[str, dict[str, float | None]]:
        table: dict[str, dict[str, float | None]] = {}
        for model in MODELS:
            table[model] = {}
            for measure in MEASURES:
                values = [getattr(each[model], measure) for each in self.held_out.values()]
                known = None not in values
                table[model][measure] = float(np.mean(values)) if known else None
                table[model][f"{measure}_sd"] = float(np.std(values)) if known else None
        return table


@dataclass(frozen=True)
class Evaluation:
    options: EvaluationOptions
    systems: list[System]
    unusable: dict[str, str]  # languages that cannot be scored, and why
    folds: int
    by_source: dict[str, Scored]

    @property
    def counted(self) -> list[System]:
        return [each for each in self.systems if each.role == "counted"]

    @property
    def excluded(self) -> list[str]:
        """The names of the languages that have too few answers to count, or to be scored."""
        too_few = [each.name for each in self.systems if each.role == "excluded"]
        return sorted([*too_few, *self.unusable])

    @property
    def main_source(self) -> str:
        """The one that reports lead with: the user's own, if there is one."""
        return next(iter(self.by_source))

    @property
    def main(self) -> Scored:
        return self.by_source[self.main_source]

    @property
    def beyond_the_curve(self) -> list[str]:
        """The languages whose nearest IB system is the last one computed."""
        last = self.main.frontier.curve.betas.max()
        return [name for name, each in self.main.scores.items() if each["ib"].beta == last]

    def notes(self) -> list[str]:
        beyond = self.beyond_the_curve
        note = (
            f"β is at the end of the curve for {', '.join(beyond)}, which makes ε small and the "
            "mean β large. Such a language tells apart items whose meanings barely differ; try a "
            "smaller variance."
        )
        return [note] if beyond else []

    @property
    def provenance(self) -> list[str]:
        return sorted({kind for each in self.systems for kind in each.language.provenance})


def evaluate(
    meanings: Floats,
    languages: Sequence[Language],
    options: EvaluationOptions | None = None,
    own_source: Floats | None = None,
    added: Sequence[tuple[Language, int]] = (),
    workers: Workers | None = None,
) -> Evaluation:
    """Score languages under the least-informative source, the uniform one and any of your own.

    ``added`` languages, each with its own ``major_items``, change neither the source nor the means.
    """
    options, workers = options or EvaluationOptions(), workers or Workers()
    meanings = checks.distributions(meanings, "meanings", dimensions=2)
    if own_source is not None:
        own_source = checks.domain(own_source, meanings)[0]
    everyone = (*languages, *(language for language, _ in added))
    for language in everyone:
        _check_language(language, items=len(meanings))
    names = [each.name for each in everyone]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InputError(f"two languages are called {min(repeated)}; rename a file or a language")
    seen = [_system(each, options.major_items, options, None) for each in languages]
    seen += [_system(each, major_items, options, "added") for each, major_items in added]
    systems = [each for each in seen if each]
    reason = "it has a stimulus with no answer" + " among its major terms" * options.major_only
    unusable = {name: reason for name, each in zip(names, seen, strict=True) if not each}
    counted = [each for each in systems if each.role == "counted"]
    if not counted:
        raise InputError(
            f"no language has enough answers of major terms for every item; lower the threshold "
            f"for a major term ({options.major_items}) or --min-responses "
            f"({options.min_responses:g})"
        )

    priors = _priors(counted)
    sources = {"li": priors.mean(axis=0), "uniform": np.full(len(meanings), 1 / len(meanings))}
    if len(counted) == 1:  # One language's own source sits on a few items, so it should not lead.
        sources = dict(reversed(sources.items()))
    if own_source is not None:
        sources = {"own": own_source, **sources}
    folds = min(options.folds, len(counted))
    fold = np.random.default_rng(options.seed).permutation(len(counted)) % folds
    jobs = [(source, systems, True) for source in sources.values()]
    for number in range(folds if folds > 1 else 0):
        left_out = [counted[n] for n in np.flatnonzero(fold == number)]
        jobs.append((priors[fold != number].mean(axis=0), left_out, False))
    results = workers.map(partial(_score, meanings, options), jobs, "IB curves", pure_python=True)

    by_source = {}
    for name, (frontier, scores, rkk) in zip(sources, results, strict=False):
        held_out = {each.name: scores[each.name] for each in counted}
        for _, in_fold, _ in results[len(sources) :] if name == "li" else ():
            held_out |= in_fold
        assert frontier
        by_source[name] = Scored(frontier, scores, held_out, rkk)
    return Evaluation(options, systems, unusable, folds, by_source)


def mean_source(languages: Sequence[Language], options: EvaluationOptions) -> Floats:
    """The least-informative source that `evaluate` would use."""
    systems = (_system(each, options.major_items, options, None) for each in languages)
    return _priors([each for each in systems if each and each.role == "counted"]).mean(axis=0)


def _check_language(language: Language, *, items: int) -> None:
    name = f"the counts of {language.name}"
    counts = checks.non_negative(language.counts, name, dimensions=2)
    checks.same_size(len(counts), f"rows in {name}", items, "meanings")
    checks.same_size(counts.shape[1], f"columns in {name}", len(language.words), "words")


def _priors(counted: Sequence[System]) -> Floats:
    return np.array([least_informative_source(normalize(s.language.counts)) for s in counted])


def _system(
    language: Language, major_items: int, options: EvaluationOptions, role: str | None
) -> System | None:
    is_major = major_terms(language.counts, major_items)
    answers = language.counts[:, is_major].sum(axis=1).min()
    major = normalize(language.counts[:, is_major]) if answers else None
    seen = is_major | (not options.major_only)
    if not language.counts[:, seen].any(axis=1).all():
        return None
    role = role or ("counted" if answers and answers >= options.min_responses else "excluded")
    words = [language.words[word] for word in np.flatnonzero(seen)]
    return System(language, normalize(language.counts[:, seen]), words, major, role)


def _score(
    meanings: Floats, options: EvaluationOptions, job: tuple[Floats, list[System], bool]
) -> tuple[Frontier | None, Scores, dict[int, Floats]]:
    """A fold's curve is large and of no more use, so it is not sent back."""
    source, systems, keep_curve = job
    frontier = Frontier.solve(source, meanings, curve_betas(options.betas))
    rkk = {
        words: rkk_encoder(
            source,
            meanings,
            words,
            np.random.default_rng([options.seed, words]),
            options.restarts,
            options.polish,
        )
        for words in sorted({each.major.shape[1] for each in systems if each.major is not None})
    }
    scores: Scores = {}
    for each in systems:
        scores[each.name] = {"ib": frontier.ib(each.encoder), "ib_c": frontier.ib_c(each.encoder)}
        if each.major is not None:
            scores[each.name]["rkk"] = frontier.rkk(each.major, rkk[each.major.shape[1]])
    return frontier if keep_curve else None, scores, rkk
