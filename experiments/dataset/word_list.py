"""The words that people volunteered, with their spellings folded together."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from unicodedata import category

from experiments.dataset.names import fold
from experiments.dataset.tables import read_table

_BULLET = re.compile(r"^(\d+[.)]|[-*•])\s+")


@dataclass(frozen=True)
class WordList:
    participants: int
    people: dict[str, int]  # how many gave each word, most first, under its commonest spelling
    provenance: frozenset[str]


def word_key(word: str) -> str:
    """What "Upside-down", "upside  down" and "upsidedown" have in common. 3/4 keeps its stroke."""
    return "".join(c for c in fold(word) if c == "/" or category(c)[0] not in "PZC")


def read_word_list(path: Path) -> WordList:
    table = read_table(path, ("participant", "word"), ["provenance"])
    givers: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for participant, word in zip(table.text("participant"), table.text("word"), strict=True):
        word = _BULLET.sub("", " ".join(word.split())).rstrip(". ")
        if key := word_key(word):
            givers[key].add(participant)
            spellings[key][word] += 1

    def commonest(key: str) -> str:
        return max(spellings[key], key=lambda word: (spellings[key][word], word.islower()))

    order = sorted(givers, key=lambda key: (-len(givers[key]), key))
    return WordList(
        len(set(table.text("participant"))),
        {commonest(key): len(givers[key]) for key in order},
        table.stated("provenance", range(len(table.lines))),
    )
