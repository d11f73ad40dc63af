"""Iterated in-context learning: each generation's examples come from the last one's answers."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from viewchain.experiments.dataset.learning import Chain, Generation, LearningData
from viewchain.experiments.stimuli.nonwords import draw_words
from viewchain.models import InputError
from viewchain.models.arrays import Ints
from viewchain.models.iterated_learning import (
    draw_examples,
    is_answered,
    random_system,
)
from viewchain.simulations import defaults
from viewchain.simulations.learners.asking import Asker
from viewchain.simulations.learners.base import Part, Question
from viewchain.simulations.learners.domains import Domain
from viewchain.simulations.learners.neighbor import NearestNeighbor
from viewchain.simulations.learners.prompts import Prompts

MAX_QUESTIONS = 5_000_000


@dataclass(frozen=True)
class ChainDesign:
    terms: Sequence[int] = (defaults.TERMS,)
    chains: int = defaults.CHAINS  # for each number of terms
    generations: int = defaults.GENERATIONS
    examples_per_term: int = defaults.EXAMPLES_PER_TERM
    history: int = defaults.HISTORY  # the learner's own last answers, kept in its prompt
    seed: int = defaults.SEED

    def questions(self, domain: Domain) -> int:
        return len(self.terms) * self.chains * self.generations * len(domain.shown)

    def check(self, domain: Domain, prompts: Prompts) -> None:
        if not self.terms:
            raise InputError("give at least one number of terms")
        most, items, words = max(self.terms), len(domain.shown), len(prompts["nonwords"])
        if min(self.terms) < 2 or most > words or len(set(self.terms)) < len(self.terms):
            raise InputError(f"each --terms must differ, and be from 2 to the {words} nonwords")
        if min(self.chains, self.generations, self.examples_per_term) < 1 or self.history < 0:
            raise InputError("chains, generations and examples must be at least 1")
        if self.generations > defaults.MAX_GENERATIONS:
            raise InputError(f"generations must be at most {defaults.MAX_GENERATIONS}")
        if most * self.examples_per_term > items:
            raise InputError(
                f"{most} terms take {most * self.examples_per_term} examples, but {domain.name} "
                f"has only {items} items; lower --examples-per-term"
            )
        if self.history and "{history}" not in prompts["learn"]:
            raise InputError("--history needs {history} in the prompt `learn`")
        if self.questions(domain) > MAX_QUESTIONS:
            raise InputError(
                f"that is {self.questions(domain):,} questions; the limit is {MAX_QUESTIONS:,}"
            )


@dataclass(frozen=True)
class _Course:
    """One chain's start, and how it goes on."""

    domain: Domain
    prompts: Prompts
    start: Chain
    number: int  # tells its random numbers from those of other chains with as many terms
    generations: int
    examples: int
    history: int
    seed: int

    def run(self, asker: Asker) -> Chain:
        """It ends early at a generation with too few answers."""
        first = min(self.start.generations)
        generations = {first: self.start.generations[first]}
        for number in range(first + 1, self.generations + 1):
            learnt = self._learn(asker, number, generations[number - 1].system)
            if not is_answered(learnt.system):
                break
            generations[number] = learnt
        return Chain(self.start.name, self.start.terms, self.start.words, generations)

    def _learn(self, asker: Asker, generation: int, taught: Ints) -> Generation:
        domain, words = self.domain, self.start.words
        rng = np.random.default_rng([self.seed, self.start.terms, self.number, generation])
        trained = draw_examples(taught, self.examples, rng)
        labels, order = draw_words(words, len(words), rng), rng.permutation(len(taught)).tolist()
        system = np.full(len(taught), -1)

        def written(items: Sequence[int], said: Ints) -> list[Part]:
            return [
                part
                for item in items
                for part in self.prompts.fill(
                    "example", stimulus=[domain.shown[item]], label=[words[said[item]]]
                )
            ]

        blanks: dict[str, Sequence[Part]] = {
            "examples": written(trained.tolist(), taught),
            "labels": [", ".join(labels)],
        }
        examples = [(domain.features[item].tolist(), words[taught[item]]) for item in trained]
        place = {"terms": self.start.terms, "replicate": self.number, "generation": generation}
        step = 1 if self.history else len(order)
        for done in range(0, len(order), step):
            items, answered = order[done : done + step], [n for n in order[:done] if system[n] >= 0]
            blanks["history"] = written(answered[-self.history :], system)
            questions = [
                Question(
                    {**place, "item": item + 1},
                    self.prompts.fill("learn", stimulus=[domain.shown[item]], **blanks),
                    labels,
                    domain.features[item].tolist(),
                    examples,
                )
                for item in items
            ]
            system[items] = [words.index(label) if label else -1 for label in asker.ask(questions)]
        return Generation(system, trained)


def chain_runs(
    domain: Domain, design: ChainDesign, prompts: Prompts
) -> list[Callable[[Asker], Chain]]:
    """Each chain, ready to run."""
    design.check(domain, prompts)

    def courses() -> Iterator[_Course]:
        for index, (terms, number) in enumerate(
            (terms, number) for terms in design.terms for number in range(design.chains)
        ):
            rng = np.random.default_rng([design.seed, terms, number, 0])
            first = Generation(random_system(len(domain.shown), terms, rng), np.array([], int))
            start = Chain(
                str(index), terms, draw_words(prompts["nonwords"], terms, rng), {0: first}
            )
            examples = design.examples_per_term * terms
            yield _Course(
                domain,
                prompts,
                start,
                number,
                design.generations,
                examples,
                design.history,
                design.seed,
            )

    return [course.run for course in courses()]


def run_chains(
    asker: Asker, domain: Domain, design: ChainDesign, prompts: Prompts | None = None
) -> LearningData:
    """Chains from random systems."""
    chains = []
    for run in chain_runs(domain, design, prompts or Prompts.read()):
        chains.append(run(asker))
        if len(chains[0].generations) == 1:  # The rest would only cost money.
            raise InputError(asker.failure())
    return LearningData(domain.name, chains, frozenset({asker.learner.provenance}))


def baseline_chains(data: LearningData, domain: Domain, seed: int = defaults.SEED) -> LearningData:
    """The nearest neighbour, from the same starts, as long, and with as many examples."""
    learner, chains = NearestNeighbor(), list[Chain]()
    course = partial(_Course, domain, Prompts.read(), history=0, seed=seed)
    for chain in data.chains:
        start = chain.generations[min(chain.generations)].system
        examples = max(len(each.trained) for each in chain.generations.values())
        run = course(
            start=chain,
            # By the start's own pattern, so that a table's order and names change nothing.
            number=zlib.crc32(np.packbits(start[:, None] == start).tobytes()),
            generations=max(chain.generations),
            examples=examples or defaults.EXAMPLES_PER_TERM * chain.terms,
        ).run
        chains.append(run(Asker(learner)))
    return LearningData(data.domain, chains, frozenset({learner.provenance}))
