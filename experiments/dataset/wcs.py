"""The World Color Survey's files, as Cook, Kay and Regier publish them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewchain.experiments.dataset.answers import NO_ANSWER
from viewchain.experiments.dataset.columns import combined
from viewchain.experiments.dataset.domains import Items, Language, tally
from viewchain.experiments.dataset.pasted import refuse_pasted_rows
from viewchain.experiments.files.tables import read_table
from viewchain.experiments.files.text import file_hash
from viewchain.experiments.stimuli.chips import HUES, ROWS, Chips
from viewchain.models.errors import InputError

URL = "https://linguistics.berkeley.edu/wcs/data/"
LAB_FILE = "cnum-vhcm-lab-new.txt"
# Each file's place under that address, and its SHA-256.
FILES = {
    "chip.txt": (
        "20021219/txt",
        "f8541965f3a4a1cc86ee6402d82f696276e235256b08bacce3294e1784418379",
    ),
    LAB_FILE: ("cnum-maps", "82864ac378e051b6daa85e396f8e6f6d187c56d815938914b580e046dd95e3dc"),
    "lang.txt": (
        "20021219/txt",
        "231ac57528606ba0d5694438d566c442beb4c3c94804025c93ff37d683e7c06a",
    ),
    "term.txt": (
        "20021219/txt",
        "5498b156aed2f82599e81e54af49d546d3e98695fb16ac9b31efb1d810cca971",
    ),
}


@dataclass(frozen=True)
class Survey:
    chips: Chips
    languages: list[Language]
    hashes: dict[str, str]


def chip_items(chips: Chips) -> Items:
    return Items("chip", chips.numbers, chips.places)


def download_wcs() -> Path:
    """The folder with the files. They are fetched once, and checked by their hashes."""
    import pooch

    base = os.environ.get("VIEWCHAIN_WCS_URL", URL).rstrip("/")
    folder = Path(os.environ.get("VIEWCHAIN_CACHE") or pooch.os_cache("viewchain")) / "wcs"
    pooch.get_logger().setLevel("WARNING")
    for name, (place, sha256) in FILES.items():
        try:
            pooch.retrieve(f"{base}/{place}/{name}", sha256, name, folder)
        except (OSError, ValueError) as error:
            cause = (
                "is not the published file" if "SHA256" in str(error) else "could not be fetched"
            )
            listing = "".join(f"\n  {URL}{at}/{file}" for file, (at, _) in FILES.items())
            raise InputError(
                f"{base}/{place}/{name} {cause}. Save these four files in {folder}, or in any "
                f"folder that you then give as --wcs:{listing}"
            ) from None
    return folder


def read_chips(folder: Path) -> Chips:
    for name in FILES:
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}; it is at {URL}{FILES[name][0]}/{name}")
    grid = read_table(
        folder / "chip.txt", ("chip", "row", "column"), header=("chip", "row", "column", "place")
    )
    colors = read_table(folder / LAB_FILE, ("#cnum", "l*", "a*", "b*"))
    expected = {
        f"{row}{column}" for row in ROWS for column in range(1 if row in "AJ" else HUES + 1)
    }
    numbers = np.arange(1, len(expected) + 1)
    for table, column in ((grid, "chip"), (colors, "#cnum")):
        if not np.array_equal(np.sort(table.numbers(column)), numbers):
            raise InputError(f"{table.path} does not list chips 1 to {len(numbers)} once each")
    order, lab = (
        grid.numbers("chip").argsort(),
        np.column_stack([colors.numbers(f"{c}*") for c in "lab"]),
    )
    rows = np.array([ROWS.find(row.upper()) for row in grid.text("row")])[order]
    columns = grid.numbers("column").astype(int)[order]
    chips = Chips(lab[colors.numbers("#cnum").argsort()], rows, columns)
    if rows.min() < 0 or set(chips.places) != expected:
        raise InputError(f"{grid.path} does not give the survey's palette, from A0 to J0")
    return chips


def read_wcs(folder: Path | str) -> Survey:
    chips = read_chips(folder := Path(folder))
    about = read_table(
        folder / "lang.txt", ("language", "name"), header=("language", "name", *"cdefgh")
    )
    names = dict(zip(about.text("language"), map(_unescaped, about.text("name")), strict=True))
    columns = ("language", "participant", "chip", "word")
    terms = read_table(folder / "term.txt", columns, header=columns)
    spoken, index = Items("language", list(names)).find(terms), chip_items(chips).find(terms)
    refuse_pasted_rows(terms, combined(spoken, index))
    answered = ~np.isin(terms.cells["word"], (*NO_ANSWER, ""))
    spoken = spoken[answered]
    index = index[answered]
    codes, chosen = terms.only(answered).labels("word")
    languages = [
        tally(name, len(chips.lab), index[rows], codes, chosen[rows], 1, frozenset({"human"}))
        for number, name in enumerate(names.values())
        if len(rows := np.flatnonzero(spoken == number))
    ]
    return Survey(chips, languages, {name: file_hash(folder / name) for name in FILES})


def _unescaped(name: str) -> str:
    """lang.txt writes an accented letter as its Mac OS Roman byte, in braces."""
    return re.sub(
        r"\{\\x([0-9A-Fa-f]{2})\}", lambda m: bytes.fromhex(m[1]).decode("mac_roman"), name
    )
