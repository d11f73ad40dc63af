"""TOML files, and texts in them with {blanks} to fill in."""

import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from experiments.dataset.files import read_text
from models.errors import InputError

BLANK = re.compile(r"\{(\w+)\}")


def fill(text: str, values: dict[str, str]) -> str:
    return BLANK.sub(lambda blank: values[blank[1]], text)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path}: {error}. Text goes in straight "quotes", and decimals take a point'
        ) from None


def unknown_key(key: str, known: Collection[str]) -> str:
    """What to say of a key, perhaps a dotted one, whose last part is not among the known."""
    close = get_close_matches(key.rpartition(".")[2].lower(), known, n=1)
    remedy = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
    return f"{key} is not a known key; {remedy}"


def check_text(path: Path, key: str, text: Any, blanks: Collection[str]) -> None:
    """Refuse a value that is not text, or has a blank other than these."""
    if not isinstance(text, str):
        raise InputError(f'{path}: {key} must be text in "quotes"')
    for name in set(BLANK.findall(text)) - set(blanks):
        raise InputError(
            f"{path}: {key} has {{{name}}}, which cannot be filled in; it may use "
            f"{', '.join(sorted(set(blanks))) or 'no such name'}"
        )
