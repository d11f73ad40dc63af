"""Texts with {blanks} to fill in."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from viewchain.models.errors import InputError

BLANK = re.compile(r"\{(\w+)\}")


def fill(text: str, values: dict[str, str]) -> str:
    return BLANK.sub(lambda blank: values[blank[1]], text)


def check_text(path: Path, key: str, text: Any, blanks: Collection[str]) -> None:
    """Refuse a value that is not text, or has a blank other than these."""
    if not isinstance(text, str):
        raise InputError(f'{path}: {key} must be text in "quotes"')
    for name in set(BLANK.findall(text)) - set(blanks):
        raise InputError(
            f"{path}: {key} has {{{name}}}, which cannot be filled in; it may use "
            f"{', '.join(sorted(set(blanks))) or 'no such name'}"
        )
