"""The words that people volunteered, with their spellings folded together."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewchain.experiments.files.cells import Table, is_spreadsheet_error
from viewchain.experiments.files.names import fold, id_key
from viewchain.experiments.files.tables import read_table

# "5. ", "(5)" or "5、" before a word, but not the start of 1.5; or a dash that is no minus sign.
_BULLET = re.compile(r"^(?:[(（]?\d+[.):．）、](?:\s+|(?=[^\W\d]))|[-–*]\s+|[•·]\s*)")
# A comma between digits belongs to a number, as in "1,5 turns".
_SEPARATOR = re.compile(r"[\n;；，]|(?<!\d)[,、]|,(?!\d)")
# The punctuation that changes what a number means: -45, .5, 1.5, 1 1/2, 10:30 and 50%.
_NUMBER = re.compile(r"(-?(?:(?<![^\W\d])\.)?\d+(?:[ .,:]\d+)*(?: ?%)?)")

_log = logging.getLogger("viewchain")


@dataclass(frozen=True)
class WordList:
    participants: int
    people: dict[str, int]  # how many gave each word, most first, under its commonest spelling
    provenance: frozenset[str]
    by_person: dict[str, int] = field(default_factory=dict)  # each gave one list


def word_key(word: str) -> str:
    """Return what "Upside-down", "upside  down" and "upsidedown" have in common.

    Numbers keep their meaning: "45°" is not "-45°", nor "1.5 turns" "15 turns".
    """
    parts = _NUMBER.split(fold(word).replace("\N{FRACTION SLASH}", "/"))
    parts[::2] = map(without_punctuation, parts[::2])
    parts[1::2] = (number.replace(",", ".").replace(" %", "%") for number in parts[1::2])
    return "".join(parts)


def without_punctuation(word: str) -> str:
    """Return a word without spaces or punctuation, except for the stroke of 3/4."""
    return "".join(c for c in word if c == "/" or unicodedata.category(c)[0] not in "PZC")


def read_word_list(path: Path) -> WordList:
    """Read a table of ``participant`` and ``word``, in which a cell may list several words."""
    table = _without_spreadsheet_errors(read_table(path, ("participant", "word"), ["provenance"]))
    participants = [id_key(cell) for cell in table.text("participant")]
    givers: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for participant, cell in zip(participants, table.text("word"), strict=True):
        for word in _words_in(cell):
            if key := word_key(word):
                givers[key].add(participant)
                spellings[key][word] += 1

    def commonest(key: str) -> str:
        return max(spellings[key], key=lambda word: (spellings[key][word], word.islower()))

    order = sorted(givers, key=lambda key: (-len(givers[key]), key))
    return WordList(
        participants=len(set(participants)),
        people={commonest(key): len(givers[key]) for key in order},
        provenance=table.stated("provenance", range(len(table.lines))),
        by_person=dict.fromkeys(participants, 1),
    )


def _without_spreadsheet_errors(table: Table) -> Table:
    """They are not refused, since a participant who typed one would block a study's own lists."""
    cells = table.cells["word"]
    errors = np.array([is_spreadsheet_error(cell) for cell in cells], bool)
    if errors.any():
        _log.warning(
            "%s: %s is a spreadsheet's error value, which Excel makes of text such as -side. "
            "Left out %d such row(s); type their words again, with an apostrophe in front.",
            table.where(errors.argmax()),
            cells[errors.argmax()],
            errors.sum(),
        )
    return table.only(~errors)


def _words_in(cell: str) -> Iterator[str]:
    for part in _SEPARATOR.split(cell):
        yield _BULLET.sub("", " ".join(part.split())).rstrip(".。 ")
