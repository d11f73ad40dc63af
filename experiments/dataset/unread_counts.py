"""Noticing counts under a heading other than ``count``, where each row would be read as 1.

They are refused, not read: ``n`` may as well number the trials, and ``frequency`` be a word's.
"""

import re
from typing import NoReturn

import numpy as np

from viewchain.experiments.dataset.columns import combined, id_numbers
from viewchain.experiments.dataset.pasted import OCCASIONS
from viewchain.experiments.files.cells import Table, Unread, is_missing, to_number
from viewchain.experiments.files.headings import heading_key
from viewchain.experiments.files.names import lower_case
from viewchain.models.arrays import Floats, Ints
from viewchain.models.errors import InputError

_FREQUENCY = {"freq", "freqs", "frequency", "frequencies"}
_HOW_MANY = {
    *_FREQUENCY,
    *("n", "count", "counts", "cnt", "tally", "total", "votes", "times", "occurrences", "weight"),
    *("anzahl", "häufigkeit", "effectif", "fréquence", "frecuencia", "recuento", "aantal"),
}
# What is counted: as in n_responses or "Number of people", but not n_back or click_count.
_COUNTED = {"responses", "answers", "choices", "people", "participants", "subjects", "speakers"}
_FILLERS = {
    *("number", "num", "no", "nr", "of", "sum", "abs", "raw", "x", "y"),
    *("word", "words", "name", "names", "named", "response", "answer", "choice", "chosen", "obs"),
}


def refuse_counts_by_heading(table: Table, *, repeats_words: bool = False) -> None:
    """Refuse a column of numbers with a heading such as n, Freq or "count (n)".

    Parameters
    ----------
    table : Table
        One that has no column ``count``.
    repeats_words : bool
        Whether it lists one person's word for one thing twice, as a table of counts would not.
        A frequency is then taken to be something else, such as a tone's.
    """
    for column in table.unread:
        words = _words_of(column.heading)
        if not _says_how_many(words) or (repeats_words and _FREQUENCY.intersection(words)):
            continue
        values = _numbers(column)
        are_all_ones = len(values) == len(table.lines) and (values == 1).all()
        if np.isfinite(values).any() and not are_all_ones:
            _refuse(table, column, "has a heading that suggests counts")


def refuse_counts_by_layout(table: Table, questions: Ints, chosen: Ints) -> None:
    """Refuse numbers under any heading, if things have several words and each is listed once."""
    askings = _askings(table, questions)
    if len(np.unique(askings)) == len(askings) or lists_a_word_twice(table, questions, chosen):
        return
    for column in table.unread:
        values = _numbers(column)
        if heading_key(column.heading) and _could_be_counts(values, askings[: len(values)]):
            _refuse(
                table, column, "lists each word once for what it names, as a table of counts does"
            )


def lists_a_word_twice(table: Table, questions: Ints, chosen: Ints) -> bool:
    """Return whether a word is listed twice for one thing, person and occasion."""
    answers = combined(_askings(table, questions), chosen)
    return len(np.unique(answers)) < len(answers)


def _askings(table: Table, questions: Ints) -> Ints:
    return combined(questions, *(id_numbers(table, each) for each in ("participant", *OCCASIONS)))


def _words_of(heading: str) -> list[str]:
    """Split a heading such as "count (n)", n_responses or nResponses."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return re.findall(r"[^\W\d_]+", lower_case(spaced))


def _says_how_many(words: list[str]) -> bool:
    if words[:2] == ["count", "of"]:  # as an Excel pivot table heads its values
        return True
    telling = set(words) - _FILLERS
    return bool(telling) and telling <= _HOW_MANY | _COUNTED


def _numbers(column: Unread) -> Floats:
    """An empty cell is 0, so that one gap does not hide a column of counts. Text is NaN."""
    return np.array([0 if is_missing(cell) else to_number(cell) for cell in column.first_cells])


def _could_be_counts(values: Floats, askings: Ints) -> bool:
    """A number that is the same for all the words of a thing only describes that thing."""
    differ_by_word = len(np.unique(combined(askings, values))) > len(np.unique(askings))
    return bool((values >= 0).all() and differ_by_word)


def _refuse(table: Table, column: Unread, sign: str) -> NoReturn:
    raise InputError(
        f"{table.path} {sign}, but has no column count. If {column.heading!r} holds the counts, "
        "call it count; if each row is one answer, add a count of 1"
    )
