"""The prompts, ours or a user's."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

from viewchain.experiments.files.blanks import BLANK, check_text
from viewchain.experiments.files.names import fold
from viewchain.experiments.files.toml import read_toml, unknown_key
from viewchain.experiments.stimuli.nonwords import NONWORDS
from viewchain.models import InputError
from viewchain.simulations.learners.base import Part

DEFAULTS = Path(str(files("viewchain.simulations.learners") / "prompts.toml"))
_NEEDED = {"stimulus", "examples", "label"}


@dataclass(frozen=True)
class Prompts:
    values: dict[str, Any]

    @classmethod
    def read(cls, path: Path | None = None) -> "Prompts":
        """Our prompts, under those of any file."""
        values = read_toml(DEFAULTS)
        for key, value in read_toml(path).items() if path else ():
            assert path
            if key not in values:
                raise InputError(f"{path}: {unknown_key(key, values)}")
            if isinstance(values[key], list):
                _check_words(path, key, value)
            else:
                blanks = BLANK.findall(values[key])
                check_text(path, key, value, blanks)
                for blank in _NEEDED.intersection(blanks) - set(BLANK.findall(value)):
                    raise InputError(f"{path}: {key} needs {{{blank}}}")
            values[key] = value or values[key] if key == "color_words" else value
        return cls(values | {"nonwords": values["nonwords"] or list(NONWORDS)})

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def fill(self, key: str, **blanks: Sequence[Part]) -> list[Part]:
        """Text and pictures, with neighbouring texts joined."""
        parts: list[Part] = []
        for number, piece in enumerate(BLANK.split(self.values[key])):
            parts += blanks[piece] if number % 2 else [piece]
        joined: list[Part] = []
        for is_text, run in groupby(filter(None, parts), lambda part: isinstance(part, str)):
            alike = list(run)
            joined += ["".join(map(str, alike))] if is_text else alike
        return joined


def _check_words(path: Path, key: str, words: Any) -> None:
    if not (
        isinstance(words, list)
        and all(isinstance(word, str) and fold(word) not in ("", "?", "*") for word in words)
        and len({fold(word) for word in words}) == len(words) != 1
    ):
        raise InputError(f'{path}: {key} must be a list of different words, as ["a", "b"]')
