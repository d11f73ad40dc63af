"""The words that were chosen for views, from naming.csv."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewchain.experiments.dataset.answers import ANSWER_COLUMNS, read_answers
from viewchain.experiments.dataset.columns import (
    check_chain_limit,
    combined,
    count_known,
    first_of_kind,
    id_numbers,
    required_ids,
    responses_by_person,
)
from viewchain.experiments.dataset.conditions import Label, by_condition, condition_numbers
from viewchain.experiments.dataset.limits import MAX_LEXICON, MAX_WORD_CHARACTERS
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.files.cells import Table
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError
from viewchain.models.spaces import SO3, Space

_SAME_VIEW_DEG = 3


@dataclass(frozen=True)
class NamingData:
    """How often each word was chosen for each of one object's views."""

    views: Floats
    words: list[str]
    counts: Floats  # (views, words)
    provenance: frozenset[str]
    participants: int | None = None
    by_person: dict[str, int] = field(default_factory=dict)  # how many rows each gave


def read_naming(
    path: Path, reader: ViewReader, *, offered: Collection[str] = ()
) -> Iterator[tuple[Label, NamingData]]:
    """Yield the words of each object in each condition. ``offered`` is the study's lexicon."""
    table = reader.table(path, ("object", "view", "word"), (*ANSWER_COLUMNS, "condition"))
    views = reader.views(table)
    ids = required_ids(table, "view")
    people = id_numbers(table)
    questions = combined(table.labels("object")[1], condition_numbers(table), ids)
    answers = read_answers(table, questions, offered=offered)
    check_word_lengths(table, "word")

    for (name, condition), all_rows in by_condition(table):
        rows = all_rows[answers.amounts[all_rows] > 0]
        if not len(rows):
            continue
        check_chain_limit(table, ids[rows], f"named views of {name}")
        first = first_of_kind(rows, ids[rows])
        _check_same_views(table, reader.space or SO3, views, rows, first)
        distinct, view = np.unique(first, return_inverse=True)
        used, word = np.unique(answers.chosen[rows], return_inverse=True)
        if len(used) > MAX_LEXICON:
            raise InputError(
                f"{path} has {len(used):,} different words for {name}, and the limit is "
                f"{MAX_LEXICON}; give synonyms one spelling, or remove the rarest words"
            )
        counts = np.zeros((len(distinct), len(used)))
        np.add.at(counts, (view, word), answers.amounts[rows])
        naming = NamingData(
            views[distinct],
            [answers.words[each] for each in used],
            counts,
            provenance=table.stated("provenance", rows),
            participants=count_known(people[rows]),
            by_person=responses_by_person(table, rows),
        )
        yield (name, condition), naming


def check_word_lengths(table: Table, column: str) -> None:
    """Refuse a word that is too long for a lexicon."""
    cells = table.cells[column]
    for word in dict.fromkeys(cells):
        if len(word) > MAX_WORD_CHARACTERS:
            table.fail(
                cells.index(word),
                f"{column} has {len(word):,} characters, and the limit is {MAX_WORD_CHARACTERS}; "
                "shorten it",
            )


def _check_same_views(table: Table, space: Space, views: Floats, rows: Ints, first: Ints) -> None:
    """Refuse a row whose view is not that of the ``first`` row with the same name for it."""
    apart = space.angles_deg(space.locate(views[rows]), space.locate(views[first]))
    kind = "rotation" if space == SO3 else "angle"
    for at in np.flatnonzero(apart > _SAME_VIEW_DEG):
        row = rows[at]
        table.fail(
            row,
            f"view {table.cells['view'][row]} of {table.cells['object'][row]} has another {kind} "
            f"on line {table.lines[first[at]]}; give different views different names",
        )
