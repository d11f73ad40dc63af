"""The words in a table of naming: which rows are answers, and how many each stands for."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from viewchain.experiments.dataset.columns import combined, id_numbers
from viewchain.experiments.dataset.pasted import OCCASIONS, refuse_pasted_rows
from viewchain.experiments.files.cells import THOUSANDS, Table, to_number
from viewchain.experiments.files.headings import heading_key
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError

NO_ANSWER = ("*", "?")
# What programs write for an empty cell. Their case matters: "na" and "null" are words.
_EMPTY_CELLS = ("NA", "NaN", "N/A", "n/a", "#N/A", "<NA>", "NULL")
# The optional columns that `read_answers` looks at.
ANSWER_COLUMNS = ("count", "participant", "provenance", *OCCASIONS)

_log = logging.getLogger("viewchain")


@dataclass(frozen=True)
class Answers:
    words: list[str]
    chosen: Ints  # each row's word
    amounts: Floats  # how many answers each row stands for, which is 0 if it has none


def read_answers(table: Table, questions: Ints, *, offered: Collection[str] = ()) -> Answers:
    """Read the columns ``word`` and, if there is one, ``count``.

    Parameters
    ----------
    table : Table
    questions : ndarray of int
        For each row, a number for what was named.
    offered : collection of str
        Words that are known to be words, even if they look like the mark of a missing answer.
    """
    words, chosen = table.labels("word")
    amounts = read_counts(table)
    if "count" not in table.cells:
        _refuse_unread_counts(table, questions, chosen)
    if _is_from_a_learner(table):  # It chooses from a list of words, and repeats itself exactly.
        offered = table.cells["word"]
    elif np.isin(amounts, (0, 1)).all():
        refuse_pasted_rows(table, questions)
    else:  # Each word is counted once.
        refuse_pasted_rows(table, combined(questions, chosen), equal_by_chance=False)
    unanswered = find_unanswered(table, offered=offered)
    amounts[unanswered] = 0
    # The word "na" is spelt as it was given, even if an NA came first.
    for row in np.flatnonzero(~unanswered)[::-1].tolist():
        words[chosen[row]] = table.cells["word"][row]
    return Answers(words, chosen, amounts)


def read_counts(table: Table) -> Floats:
    """Return how many answers each row stands for: its ``count``, or else 1."""
    if "count" not in table.cells:
        return np.ones(len(table.lines))
    counts = table.amounts("count")
    for row, cell in enumerate(table.cells["count"]):
        if THOUSANDS.fullmatch(cell):
            table.fail(row, f"count is {cell!r}, which may have a thousands separator; remove it")
    return counts


def find_unanswered(table: Table, *, offered: Collection[str] = ()) -> np.ndarray:
    """Find the rows whose word marks a missing answer, and say so where that was a judgement."""
    cells = table.cells["word"]
    present = set(cells) - set(offered)
    if "nan" in present:
        table.fail(
            cells.index("nan"),
            "word is 'nan', which is how Python writes an empty cell. Write ? for no answer, or "
            "Nan if it is a word",
        )
    marks = present.intersection(_EMPTY_CELLS)
    # The World Color Survey abbreviates words to two capitals, and 16 of its languages have NA.
    if "NA" in marks and _are_abbreviations(set(cells) - marks - {"", *NO_ANSWER}):
        marks.remove("NA")
        _log.warning(
            "%s: NA was taken as a word, since the others are capitals too. If it marks no "
            "answer, write ? instead.",
            table.where(cells.index("NA")),
        )
    for mark in sorted(marks):
        _log.warning(
            "%s: %s was taken as no answer, in %d row(s). If it is a word, write it as %s.",
            table.where(cells.index(mark)),
            mark,
            cells.count(mark),
            mark.capitalize(),
        )
    marks |= present.intersection(["", *NO_ANSWER])
    return np.array([cell in marks for cell in cells], bool)


def _is_from_a_learner(table: Table) -> bool:
    if not table.has(["learner"]):
        return False
    return table.stated("provenance", range(len(table.lines))) <= {"simulated", "model-labelled"}


def _are_abbreviations(words: Collection[str]) -> bool:
    has_pairs = any(re.fullmatch("[A-Z]{2}", word) for word in words)
    return has_pairs and all(len(word) <= 3 and word == word.upper() for word in words)


def _refuse_unread_counts(table: Table, questions: Ints, chosen: Ints) -> None:
    """Refuse a table that has its counts under some other heading, where each row would be 1.

    Such a table lists several words for a thing, and never the same word twice.
    """
    askings = combined(questions, *(id_numbers(table, c) for c in ("participant", *OCCASIONS)))
    rows = len(askings)
    if not rows or askings.max() + 1 == rows or combined(askings, chosen).max() + 1 < rows:
        return
    for column in table.unread:
        values = np.array([to_number(cell) for cell in column.first_cells])
        if heading_key(column.heading) and _could_be_counts(values, askings[: len(values)]):
            raise InputError(
                f"{table.path} lists each word once for what it names, as a table of counts does, "
                f"but has no column count. If {column.heading!r} holds the counts, call it count; "
                "if each row is one answer, add a count of 1"
            )


def _could_be_counts(values: Floats, askings: Ints) -> bool:
    """A number that is the same for all the words of a thing only describes that thing."""
    differ_by_word = combined(askings, values).max() + 1 > len(np.unique(askings))
    return bool((values >= 0).all() and differ_by_word)
