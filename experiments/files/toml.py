"""Reading TOML files as people type them."""

import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from viewchain.experiments.files.names import fold
from viewchain.experiments.files.text import read_unicode
from viewchain.models.errors import InputError

# Three digits after the comma could be thousands, unless a 0 comes before it.
_DECIMAL_COMMA = re.compile(r"(?m)^([ \t]*[\w.-]+ *= *-?(?:0|\d+(?!,\d{3}\b))),(?=\d)")


def read_toml(path: Path) -> dict[str, Any]:
    """With its keys in lower case, whatever theirs."""

    def respelt(value: Any) -> Any:
        if not isinstance(value, dict):
            return list(map(respelt, value)) if isinstance(value, list) else value
        table = {toml_key(key): respelt(each) for key, each in value.items()}
        if len(table) < len(value):
            keys = list(map(toml_key, value))
            raise InputError(f"{path}: {max(keys, key=keys.count)} is there twice; remove one")
        return table

    return respelt(_parse(path)[1])


def toml_key(key: str) -> str:
    return fold(key).replace(" ", "_")


def toml_text(path: Path) -> str:
    """A file's text as valid TOML: where it is not, decimal commas become points."""
    return _parse(path)[0]


def _parse(path: Path) -> tuple[str, dict[str, Any]]:
    text = read_unicode(path)
    for each in (text, _DECIMAL_COMMA.sub(r"\1.", text)):
        try:
            return each, tomllib.loads(each)
        except tomllib.TOMLDecodeError as error:
            problem = error
    raise InputError(
        f'{path}: {problem}. Text goes in straight "quotes", decimals take a point, and thousands '
        "take no separator"
    )


def unknown_key(key: str, known: Collection[str]) -> str:
    """What to say of a key, perhaps a dotted one, whose last part is not among the known."""
    close = get_close_matches(key.rpartition(".")[2].lower(), known, n=1)
    remedy = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
    return f"{key} is not a known key; {remedy}"
