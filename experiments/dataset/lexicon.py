"""The lexicon file, in which a researcher groups volunteered words into the naming task's."""

from pathlib import Path

from viewchain.experiments.dataset.answers import note_mark
from viewchain.experiments.dataset.limits import MAX_LEXICON
from viewchain.experiments.dataset.naming import check_word_lengths
from viewchain.experiments.dataset.word_list import WordList, without_punctuation, word_key
from viewchain.experiments.files.names import lower_case
from viewchain.experiments.files.output import replacing
from viewchain.experiments.files.tables import read_table, write_table
from viewchain.models.errors import InputError

FILE = "lexicon.csv"
# What R, MATLAB and Excel make of an emptied cell. A longer list would change launched designs.
_EMPTIED = ("NA", "NaN", "#N/A")


def write_lexicon(path: Path, words: WordList, min_people: int) -> list[str]:
    """Write each word that enough people gave, as a group of its own. Returns those words."""
    kept = [word for word, people in words.people.items() if people >= min_people]
    if len(kept) < 2:
        raise InputError(
            f"of the {len(words.people)} different words from {words.participants} participant(s), "
            f"{len(kept)} came from {min_people} or more, and a lexicon needs 2. Collect more, or "
            "lower --min-people"
        )
    rows = [
        {"word": word, "people": words.people[word], "group": word if rank < MAX_LEXICON else ""}
        for rank, word in enumerate(kept)
    ]
    with replacing(path) as new:
        write_table(new, ("word", "people", "group"), rows, encoding="utf-8-sig")  # for Excel
    return kept


def read_lexicon(path: Path) -> list[str]:
    """Return the groups' names, sorted so that sorting the file does not change the design."""
    table = read_table(path, ("group", "word"), unicode_only=True)
    table.refuse_spreadsheet_errors("group")
    check_word_lengths(table, "group")
    groups: dict[str, str] = {}
    for group in sorted(set(table.cells["group"]) - {""}):  # Lower case comes last, and so is kept.
        if group in _EMPTIED or not word_key(group):
            note_mark(table, "group", group, taken_as="an empty group, which drops its word")
        else:
            groups[word_key(group)] = " ".join(group.split())
    if not 2 <= len(groups) <= MAX_LEXICON:
        raise InputError(
            f"{path} has {len(groups)} name(s) in its group column; give from 2 to {MAX_LEXICON}"
        )
    return sorted(groups.values(), key=_place_in_order)


def _place_in_order(name: str) -> tuple[str, str]:
    """The order is part of a launched design, so this must never change."""
    return without_punctuation(lower_case(name)), name
