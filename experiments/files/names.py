"""Matching the names that people type."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher

from viewchain.models.errors import InputError

# A dash is a minus sign before a number, unless it joins that number to a word or another number.
_MINUS = re.compile(r"(?<![^\W_])[-−–](?=\.?\d)")
_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)([.,]0*)?")
_WITH_EXPONENT = re.compile(r"\d(\.\d+)?[eE]\+0\d")
_ZERO_DECIMALS = re.compile(r"(-?\d+)\.0+")


def fold(name: str) -> str:
    """Return a name without its case or a final stop, and with hyphens and underscores as spaces.

    A minus sign is kept, so "tilt -45" and "tilt 45" stay apart.
    """
    name = unicodedata.normalize("NFKC", name)
    parts = [re.sub(r"[\s_-]+", " ", part) for part in _MINUS.split(name)]
    return re.sub(r"^(?!\.\d)[ .]+", "", "-".join(parts).strip(" ")).rstrip(" .").casefold()


def label_key(label: str) -> str:
    """Return what the spellings of one word or name share. 7.0 is 7, but 007 is another word."""
    number = _ZERO_DECIMALS.fullmatch(label)
    return number[1] if number else fold(label)


def id_key(identifier: str) -> str:
    """Return what the spellings of one id share. Programs write 7 as 7, 007, 7.0 or 7E+00."""
    number = _WHOLE_NUMBER.fullmatch(identifier)
    if number:
        return number[1] + number[2]
    if _WITH_EXPONENT.fullmatch(identifier) and float(identifier).is_integer():
        return str(int(float(identifier)))
    return lower_case(identifier)


def lower_case(text: str) -> str:
    """Return text in lower case, and with one spelling for each accented or full-width letter."""
    return unicodedata.normalize("NFKC", text).casefold()


def is_misspelling(name: str, intended: str) -> bool:
    """Return whether a name has the letters of another in a wrong order, or nearly its letters."""
    if name == intended:
        return False
    return sorted(name) == sorted(intended) or SequenceMatcher(None, name, intended).ratio() > 0.85


def choose(name: str, known: Iterable[str], kind: str) -> str:
    """The known name that ``name`` means. ``kind`` says what it names, for the error."""
    by_fold = {fold(each): each for each in known}
    if fold(name) not in by_fold:
        choices = ", ".join(sorted(by_fold.values())) or "(none)"
        raise InputError(f"there is no {kind} called {name!r}; choose from: {choices}")
    return by_fold[fold(name)]
