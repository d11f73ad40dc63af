"""Naming with no examples: the colors, or the views of objects."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.experiments.stimuli.nonwords import draw_words
from viewchain.experiments.stimuli.sketch import sketch
from viewchain.models import InputError
from viewchain.models.arrays import Floats, Ints
from viewchain.simulations import defaults
from viewchain.simulations.learners.asking import Asker
from viewchain.simulations.learners.base import Part, Picture, Question
from viewchain.simulations.learners.domains import Domain
from viewchain.simulations.learners.prompts import Prompts

_VIEW_PIXELS = 384


@dataclass(frozen=True)
class Naming:
    """Each repeat is like one participant, with the words in an order of their own."""

    words: Sequence[str]
    repeats: list[list[Question]]

    @property
    def questions(self) -> int:
        return sum(map(len, self.repeats))

    def run(self, asker: Asker) -> Ints:
        """The word for each item, or −1. Shape (repeats, items)."""
        labels = asker.ask([question for repeat in self.repeats for question in repeat])
        chosen = [self.words.index(label) if label else -1 for label in labels]
        return np.reshape(chosen, (len(self.repeats), -1))


def color_naming(
    domain: Domain, prompts: Prompts, repeats: int = defaults.REPEATS, seed: int = defaults.SEED
) -> Naming:
    places = [{"chip": name} for name in domain.items.names]
    key, words = f"name_{domain.form}", prompts["color_words"]
    return _naming(prompts, key, words, domain.shown, places, repeats, seed)


def view_naming(
    name: str,
    mesh: Mesh,
    views: Floats,
    display: Display,
    words: Sequence[str],
    prompts: Prompts,
    repeats: int = defaults.REPEATS,
    seed: int = defaults.SEED,
) -> Naming:
    scene = hashlib.sha256(mesh.to_ply() + display.model_dump_json().encode()).hexdigest()
    pictures = [
        Picture(f"{scene} {view.round(6).tolist()}", partial(_draw, mesh, view, display))
        for view in views
    ]
    places = [{"object": name, "view": str(number)} for number in range(len(views))]
    return _naming(prompts, "name_view", words, pictures, places, repeats, seed)


def _naming(
    prompts: Prompts,
    key: str,
    words: Sequence[str],
    shown: Sequence[Part],
    places: list[dict[str, str]],
    repeats: int,
    seed: int,
) -> Naming:
    if not 1 <= repeats <= defaults.MAX_REPEATS:
        raise InputError(f"repeats must be from 1 to {defaults.MAX_REPEATS}")
    asked = []
    for repeat in range(repeats):
        labels = draw_words(words, len(words), np.random.default_rng([seed, repeat]))
        fill = partial(prompts.fill, key, labels=[", ".join(labels)])
        asked.append(
            [
                Question({**place, "repeat": repeat}, fill(stimulus=[part]), labels)
                for place, part in zip(places, shown, strict=True)
            ]
        )
    return Naming(words, asked)


def _draw(mesh: Mesh, view: Floats, display: Display) -> Image.Image:
    picture = sketch(mesh, view, display, _VIEW_PIXELS)
    ground = Image.new("RGBA", picture.size, (*[round(255 * display.background)] * 3, 255))
    return Image.alpha_composite(ground, picture)
