"""Finding the wanted columns among a table's headings."""

import re
from collections.abc import Sequence
from pathlib import Path

from viewchain.experiments.files.names import fold, is_misspelling
from viewchain.models.errors import InputError

# The columns that name something. Their cells are never quantities, whatever they look like.
NAME_COLUMNS = (
    *("object", "chain", "view", "participant", "item", "chip"),
    *("word", "language", "condition", "learner"),
)
_NUMBERED_COLUMNS = (*NAME_COLUMNS, "iteration", "generation", "trial")
_ID_ENDINGS = ("id", "name", "code", "label", "number", "num", "no", "nr", "index")
_SYNONYMS = {
    "participant": ("subject", "subj", "speaker", "worker", "pid", "prolificpid"),
    "language": ("lang",),
    "weight": ("count", "frequency", "probability"),
    "excluded": ("exclude", "isexcluded"),
}
# A table can do without these, so a misspelt one would change the result and cause no error.
_SPELL_CHECKED = (
    *("participant", "count", "language", "weight", "condition", "provenance"),
    *("chain", "kind", "status", "excluded", "trained"),
)
_WORDS_IN_THEIR_OWN_RIGHT = ("county", "trainer", "strained")
# What pandas and readr call a column that had no heading.
_NO_HEADING = re.compile(r"Unnamed[:.]+ ?\d+(\.\d+)?|\.\.\.\d+", re.IGNORECASE)


class MissingColumnError(InputError):
    """A table lacks a column that is needed, so it may be another kind of table altogether."""


def heading_key(name: str) -> str:
    """Return what is left of a heading after people, R or MATLAB have changed case and spaces."""
    if _NO_HEADING.fullmatch(name):
        return ""
    return re.sub(r" |(?<!\d)\.|\.(?!\d)", "", re.sub(r"^x(?=\d)", "", fold(name)))


def spellings(column: str) -> list[str]:
    """Return the keys of the headings that mean a column, such as counts or participant_id.

    The surest comes first.
    """
    endings = [""]
    if column in _NUMBERED_COLUMNS:
        endings += _ID_ENDINGS
    if column not in ("participant", "trial"):  # Their plurals head numbers of people or trials.
        endings.append("s")
    names = [heading_key(column), *_SYNONYMS.get(column, ())]
    return [name + ending for name in names for ending in endings]


def describe_header(headings: Sequence[str]) -> str:
    return f"its header has {', '.join(filter(None, headings))[:300]}"


def find_columns(
    path: Path, headings: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    """Return the place of each wanted column that is there."""
    keys = [heading_key(heading) for heading in headings]
    found = {}
    for column in (*required, *optional):
        if present := [key for key in spellings(column) if key in keys]:
            found[column] = present[0]
    missing = [column for column in required if column not in found]
    if missing:
        raise MissingColumnError(
            f"{path} has no column {', '.join(missing)}. It needs {', '.join(required)}; "
            + describe_header(headings)
        )
    for column, key in found.items():
        if keys.count(key) > 1:
            raise InputError(f"{path} has two columns called {column}; remove or rename one")
    for column in optional:
        if column in _SPELL_CHECKED and column not in found:
            _refuse_misspelling(path, column, headings)
    return {column: keys.index(key) for column, key in found.items()}


def _refuse_misspelling(path: Path, column: str, headings: Sequence[str]) -> None:
    for heading in headings:
        key = heading_key(heading)
        if key in _WORDS_IN_THEIR_OWN_RIGHT:
            continue
        if is_misspelling(key, column) or is_misspelling(key.removesuffix("id"), column):
            raise InputError(
                f"{path} has a column {heading!r}, but none called {column}. If that is what it "
                f"holds, call it {column}; if not, give it a name that is less like that"
            )
