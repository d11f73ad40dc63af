"""Guarding against a table that is in neither Unicode nor Windows-1252.

Such a file does not say which code page it is in. Read in the wrong one, its words are garbled,
and two of them can differ only by case and so be merged: in GBK, 棕 and 坐 are such a pair.
"""

import logging
import re

from viewchain.experiments.files.cells import Table
from viewchain.experiments.files.text import HOW_TO_SAVE

# An unused byte, or a sign where a letter belongs: Polish and Japanese come out like this.
_SIGN_FOR_A_LETTER = re.compile(r"\ufffd|[A-Za-z][³¹¿¾][a-z]|[ƒˆ‰][A-Za-z]")

_log = logging.getLogger("viewchain")


def check_western(table: Table) -> None:
    """Refuse a table that was read as Windows-1252, if any cell cannot be Western text."""
    examples = []
    for column, cells in table.cells.items():
        accented = [cell for cell in dict.fromkeys(cells) if not cell.isascii()]
        for cell in accented:
            if any(map(_is_garbled, cell.split())):
                table.fail(
                    cells.index(cell),
                    f"{column} reads as {cell!r}, since the file is not Unicode; {HOW_TO_SAVE}",
                )
        examples += accented
    if examples:  # Czech or Turkish can pass for Western text, with a few letters changed.
        _log.warning(
            "%s is not Unicode, and was read as Windows-1252. If %s is misspelt, %s.",
            table.path,
            " or ".join(map(repr, examples[:3])),
            HOW_TO_SAVE,
        )


def _is_garbled(word: str) -> bool:
    if _SIGN_FOR_A_LETTER.search(word):
        return True
    if len(word) == 1 or any(character.isascii() for character in word):
        return False
    # Western words with no plain letter are as short as "çà" and "Þú".
    return not (len(word) == 2 and word.isalpha() and word[1].islower())
