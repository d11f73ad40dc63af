"""The words in a table of naming: which rows are answers, and how many each stands for."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from viewchain.experiments.dataset.columns import combined
from viewchain.experiments.dataset.pasted import OCCASIONS, refuse_pasted_rows
from viewchain.experiments.dataset.unread_counts import (
    lists_a_word_twice,
    refuse_counts_by_heading,
    refuse_counts_by_layout,
)
from viewchain.experiments.files.cells import THOUSANDS, Table
from viewchain.models.arrays import Floats, Ints

NO_ANSWER = ("*", "?")
# What programs write for an empty cell. Their case matters: "na" and "null" are words.
EMPTY_CELLS = ("NA", "NaN", "N/A", "n/a", "#N/A", "<NA>", "NULL")
# How SAS, SPSS and Stata write an empty cell, and how people do.
_DOTS_OR_DASHES = re.compile(r"[-.…_−–— ]+")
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
    if "count" in table.cells:
        amounts = read_counts(table)
    else:
        refuse_counts_by_heading(table, repeats_words=lists_a_word_twice(table, questions, chosen))
        refuse_counts_by_layout(table, questions, chosen)
        amounts = np.ones(len(chosen))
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
        refuse_counts_by_heading(table)
        return np.ones(len(table.lines))
    counts = table.amounts("count")
    for row, cell in enumerate(table.cells["count"]):
        if THOUSANDS.fullmatch(cell):
            table.fail(row, f"count is {cell!r}, which may have a thousands separator; remove it")
    return counts


def find_unanswered(table: Table, *, offered: Collection[str] = ()) -> np.ndarray:
    """Find the rows whose word marks a missing answer, and say so where that was a judgement."""
    table.refuse_spreadsheet_errors("word")
    cells = table.cells["word"]
    present = set(cells) - set(offered)
    if "nan" in present:
        table.fail(
            cells.index("nan"),
            "word is 'nan', which is how Python writes an empty cell. Write ? for no answer, or "
            "Nan if it is a word",
        )
    marks = present.intersection(EMPTY_CELLS) | set(filter(_DOTS_OR_DASHES.fullmatch, present))
    # The World Color Survey abbreviates words to two capitals, and 16 of its languages have NA.
    if "NA" in marks and _are_abbreviations(set(cells) - marks - {"", *NO_ANSWER}):
        marks.remove("NA")
        _log.warning(
            "%s: NA was taken as a word, since the others are capitals too. If it marks no "
            "answer, write ? instead.",
            table.where(cells.index("NA")),
        )
    for mark in sorted(marks):
        note_mark(table, "word", mark, taken_as="no answer")
    marks |= present.intersection(["", *NO_ANSWER])
    return np.array([cell in marks for cell in cells], bool)


def note_mark(table: Table, column: str, mark: str, *, taken_as: str) -> None:
    """Say that a mark such as NA was not read as a word, and how to write it if it is one."""
    cells = table.cells[column]
    spelling = mark.capitalize() if mark.capitalize() != mark else "letters"
    _log.warning(
        "%s: %s was taken as %s, in %d row(s). If it is a word, write it as %s.",
        table.where(cells.index(mark)),
        mark,
        taken_as,
        cells.count(mark),
        spelling,
    )


def _is_from_a_learner(table: Table) -> bool:
    if not table.has(["learner"]):
        return False
    return table.stated("provenance", range(len(table.lines))) <= {"simulated", "model-labelled"}


def _are_abbreviations(words: Collection[str]) -> bool:
    has_pairs = any(re.fullmatch("[A-Z]{2}", word) for word in words)
    return has_pairs and all(len(word) <= 3 and word == word.upper() for word in words)
