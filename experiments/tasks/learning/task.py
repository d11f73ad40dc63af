"""The learning task: study some of the last person's words, then name the whole domain.

One trial is one generation, so a system is passed on whole or not at all.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from viewchain.experiments.dataset.learning import COLUMNS, DOMAINS, Chain, Generation, chain_rows
from viewchain.experiments.dataset.wcs import download_wcs, read_chips
from viewchain.experiments.stimuli import circles
from viewchain.experiments.stimuli.nonwords import NONWORDS, draw_words
from viewchain.experiments.tasks.base import Task
from viewchain.experiments.tasks.bot import Bot
from viewchain.experiments.tasks.responses import Json, Milliseconds, Response, Verdict
from viewchain.experiments.tasks.setting_types import Lexicon
from viewchain.models.arrays import Floats, Ints, normalize
from viewchain.models.iterated_learning import EXAMPLES_PER_TERM, draw_examples, random_system

_GAP_MS = 200  # that the page waits before each picture
_Terms = Annotated[
    tuple[Annotated[int, Field(ge=2, le=100)], ...],
    BeforeValidator(lambda terms: terms if isinstance(terms, list | tuple) else [terms]),
]


class _System(Response):
    labels: list[Annotated[int, Field(ge=0)]]  # for each item, an index into the chain's words
    label_ms: list[Milliseconds]


class Learning(Task):
    name = "learning"
    minutes = 8
    resumable = True
    growable = ("chains",)

    domain: Annotated[
        Literal["shepard", "color"], BeforeValidator(lambda name: str(name).lower())
    ] = Field("shepard", description='circles; or "color", the World Color Survey\'s chips')
    # The chips, as the survey's files give them. See `read_files` and `with_downloads`.
    colors: tuple[Annotated[str, StringConstraints(pattern="^#[0-9a-f]{6}$")], ...] = ()
    terms: _Terms = Field(
        (4,), min_length=1, description="a chain's words; a list is taken in turn"
    )
    chains: int = Field(10, ge=1, le=10_000, description="")
    generations: int = Field(12, ge=1, le=500, description="one a participant")
    examples_per_term: int = Field(EXAMPLES_PER_TERM, ge=1, description="")
    training_rounds: int = Field(2, ge=0, le=20, description="each example is studied so often")
    examples_in_view: bool = Field(False, description="true keeps them on screen throughout")
    words: Lexicon = NONWORDS
    trials_per_participant: int = Field(1, ge=1, le=1)
    practice_trials: int = Field(0, ge=0, le=0)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        most = max(self.terms)
        if most > len(self.words):
            raise ValueError(f"{most} terms need as many words, but there are {len(self.words)}")
        if most * self.examples_per_term > self.items:
            raise ValueError(f"{self.domain} has only {self.items} items; lower examples_per_term")
        if not (self.training_rounds or self.examples_in_view):
            raise ValueError("nobody would see the examples; give training_rounds")
        if self.domain == "color" and len(self.colors) not in (0, self.items):
            raise ValueError(f"color needs the {self.items} colors of the chips")
        return self

    @classmethod
    def read_files(cls, settings: Json, study_folder: Path) -> Json:
        """``wcs`` names a folder with the survey's files."""
        settings = dict(settings)
        folder = settings.pop("wcs", None)
        if folder and str(settings.get("domain")).lower() == "color":
            settings["colors"] = read_chips(study_folder / str(folder)).hex
        return settings

    def with_downloads(self) -> Self:
        if self.domain != "color" or self.colors:
            return self
        return self.model_copy(update={"colors": tuple(read_chips(download_wcs()).hex)})

    @property
    def items(self) -> int:
        return DOMAINS[self.domain]

    @property
    def chain_count(self) -> int:
        return self.chains

    @property
    def chain_length(self) -> int:
        return self.generations

    @property
    def shortest_trial_ms(self) -> float:
        return _GAP_MS * self.items

    def figures(self, currency: str) -> dict[str, str]:
        return super().figures(currency) | {"items": str(self.items)}

    def launch_warnings(self) -> list[str]:
        return [
            f"At most {self.chains} people can work at once, one on each chain; others must wait. "
            "Set that limit at your recruiter, as `viewchain prolific draft` does."
        ]

    def seeds(self, rng: np.random.Generator) -> list[Json]:
        return [self._start(self.terms[n % len(self.terms)], rng) for n in range(self.chains)]

    def random_payload(self, rng: np.random.Generator) -> Json:
        return self._start(max(self.terms), rng)

    def _start(self, terms: int, rng: np.random.Generator) -> Json:
        labels = random_system(self.items, terms, rng).tolist()
        return {"words": draw_words(self.words, terms, rng), "labels": labels, "trained": []}

    def setup(self, rng: np.random.Generator) -> Json:
        shapes = np.column_stack([circles.RADII, circles.ANGLES]).round(5).tolist()
        return {"circles": shapes} if self.domain == "shepard" else {}

    def stimulus(self, payload: Json, rng: np.random.Generator) -> Json:
        """Of the last system, only the examples."""
        words, system = payload["words"], np.array(payload["labels"])
        examples = draw_examples(system, self.examples_per_term * len(words), rng)
        rounds = [rng.permutation(len(examples)).tolist() for _ in range(self.training_rounds)]
        return {
            "words": words,
            "word_order": rng.permutation(len(words)).tolist(),
            "examples": np.column_stack([examples, system[examples]]).tolist(),
            "training": [example for each in rounds for example in each],
            "order": rng.permutation(self.items).tolist(),
        }

    def judge(self, stimulus: Json, response: Any) -> Verdict:
        checked, words = _System.model_validate(response), stimulus["words"]
        labels = checked.labels
        if not len(labels) == len(checked.label_ms) == self.items or max(labels) >= len(words):
            raise ValueError("every item needs one of the words, and a time")
        recall = float(np.mean([labels[item] == word for item, word in stimulus["examples"]]))
        trained = [item for item, _ in stimulus["examples"]]
        payload = {"words": words, "labels": labels, "trained": trained}
        return Verdict(checked.model_dump(), payload, recall, {"recall": round(recall, 4)})

    def marks(self, response: Json, feedback: Json, held_ms: float) -> list[str]:
        marks = []
        if min(float(np.median(response["label_ms"])), held_ms / self.items) < self.fast_ms:
            marks.append("fast")
        if len(set(response["labels"])) == 1:
            marks.append("one word")
        return marks

    def simulate(self, bot: Bot, stimulus: Json) -> Json:
        rgb = [list(bytes.fromhex(color[1:])) for color in self.colors]
        features = np.array(rgb) / 255 if self.domain == "color" else circles.STEPS / circles.SIDE
        labels = _generalise(bot, features, np.array(stimulus["examples"]), len(stimulus["words"]))
        times = [bot.timing(1500)["response_ms"] for _ in labels]
        return {"labels": labels, "label_ms": times, **bot.timing(2500 * self.items)}

    def table_columns(self) -> tuple[str, ...]:
        return COLUMNS

    def rows(self, chain: int, iteration: int, payload: Json) -> list[Json]:
        generation = Generation(np.array(payload["labels"]), np.array(payload["trained"]))
        words = payload["words"]
        part = Chain(str(chain), len(words), words, {iteration: generation})
        return list(chain_rows(self.domain, part))

    def trial_columns(self) -> tuple[str, ...]:
        return ("examples", "labels", "label_ms", "recall")

    def trial_cells(self, stimulus: Json, response: Json | None, setup: Json) -> Json:
        # The stimulus is erased if the person whose examples it held withdraws.
        words = stimulus.get("words", range(max(self.terms)))
        examples = (f"{item + 1}={words[word]}" for item, word in stimulus.get("examples", ()))
        cells = {"examples": "; ".join(examples)}
        if response:
            cells |= response | {
                "labels": "; ".join(str(words[word]) for word in response["labels"]),
                "label_ms": "; ".join(f"{each:.0f}" for each in response["label_ms"]),
            }
        return cells


def _generalise(bot: Bot, features: Floats, examples: Ints, terms: int) -> list[int]:
    """A word for each item, mostly that of like examples. Those are rows of item and word."""
    distances = np.linalg.norm(features[:, None] - features[examples[:, 0]], axis=2)
    likeness = normalize(np.exp(-distances * 120 / bot.noise_deg)) @ np.eye(terms)[examples[:, 1]]
    return [bot.choose(odds) for odds in normalize(likeness**3) + bot.lapse_rate / terms / 2]
