"""The lexicon file, in which a researcher groups volunteered words into the naming task's."""

from pathlib import Path

from experiments.dataset.output import replacing
from experiments.dataset.tables import read_table, write_table
from experiments.dataset.word_list import WordList, word_key
from experiments.tasks.base import MAX_LEXICON
from models.errors import InputError

FILE = "lexicon.csv"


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
    """The groups' names. They are sorted, so that sorting the file does not change the design."""
    groups: dict[str, str] = {}
    for group in sorted(read_table(path, ("word", "group")).cells["group"]):  # lower case last
        groups[word_key(group)] = " ".join(group.split())
    names = [groups[key] for key in sorted(groups) if key and groups[key] not in ("NA", "NaN")]
    if not 2 <= len(names) <= MAX_LEXICON:
        raise InputError(
            f"{path} has {len(names)} name(s) in its group column; give from 2 to {MAX_LEXICON}"
        )
    return names
