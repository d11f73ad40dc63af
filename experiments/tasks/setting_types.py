"""Kinds of setting that several tasks have."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from viewchain.experiments.dataset.limits import MAX_LEXICON, MAX_WORD_CHARACTERS
from viewchain.experiments.files.names import fold


def _all_differ(words: tuple[str, ...]) -> tuple[str, ...]:
    folded = [fold(word) for word in words]
    for word in words:
        if folded.count(fold(word)) > 1:
            raise ValueError(f"{word!r} is there twice")
    return words


_Word = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_WORD_CHARACTERS)
]
Lexicon = Annotated[
    tuple[_Word, ...], Field(min_length=2, max_length=MAX_LEXICON), AfterValidator(_all_differ)
]
Money = Annotated[Decimal, Field(ge=0, le=10**6, decimal_places=2)]
