"""Where a table's header and rows are in the lines of a file, and what separates their cells."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from viewchain.experiments.files.headings import heading_key, spellings
from viewchain.models.errors import InputError

_HEADER_WITHIN = 50  # lines


def find_delimiter(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list("\t;|, ")  # A heading is likelier to hold a comma than a semicolon.
    try:
        return sniffer.sniff(line[:1000].strip("\n"), ",;\t| ").delimiter
    except csv.Error:  # a line of one cell
        return ","


def split_rows(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not blank, each with the number of its last line."""
    reader = csv.reader(
        islice(lines, start, None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = start
    try:
        for row in reader:
            line = start + reader.line_num
            if any(map(str.strip, row)):
                yield line, row
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: {error}; check its quotation marks") from None


def find_header(lines: list[str], wanted: Sequence[str]) -> int:
    """The line that names most of the wanted columns; of several, the first that is no title."""
    filled = list(islice((n for n, line in enumerate(lines) if line.strip()), _HEADER_WITHIN))
    keys = {key for column in wanted for key in spellings(column)}

    def merit(at: int) -> tuple[bool, int, bool, int]:
        two = [lines[n][:100_000] for n in filled[at : at + 2]]
        delimiter = find_delimiter(two[0])
        own, *below = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in two
        )
        named = len(keys.intersection(map(heading_key, own)))
        tabular = (
            len(own) > 1
            and own[1].strip() != ""
            and all(len(row) - len(own) in (0, 1) for row in below)
        )
        return named > 1 or tabular, named, tabular, -at

    return filled[max(range(len(filled)), key=merit)]


def has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table starts each row with a name of its own, which has no heading."""
    return (
        all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )
