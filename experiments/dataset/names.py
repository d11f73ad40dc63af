"""Matching the names that people type."""

import re
import unicodedata
from collections.abc import Iterable

from models.errors import InputError


def fold(name: str) -> str:
    """A name without its case or a final stop, and with hyphens and underscores as spaces."""
    name = unicodedata.normalize("NFKC", name).strip()
    minus = "-" * bool(re.match(r"-\d", name))
    return minus + re.sub(r"[\s_-]+", " ", name).strip(" .").casefold()


def choose(name: str, known: Iterable[str], kind: str) -> str:
    """The known name that ``name`` means. ``kind`` says what it names, for the error."""
    by_fold = {fold(each): each for each in known}
    if fold(name) not in by_fold:
        choices = ", ".join(sorted(by_fold.values())) or "(none)"
        raise InputError(f"there is no {kind} called {name!r}; choose from: {choices}")
    return by_fold[fold(name)]
