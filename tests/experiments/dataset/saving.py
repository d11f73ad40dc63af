"""A clean table, as other programs save it."""

import csv
import io
import re

NUMBER = re.compile(r"-?\d+(\.\d+)?")


def written(rows, encoding="utf-8", end="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator=end, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def commas(rows):
    return [[c.replace(".", ",") if NUMBER.fullmatch(c) else c for c in row] for row in rows]


def titled(rows, title, padded=False):
    return [[title, *[""] * (len(rows[0]) - 1) * padded], *rows]


def as_r(rows, separator, heading):
    """With row names, quoted text, NA for an empty cell, and headings made into R's names."""
    names = [re.sub(r"^(?=\d)", "X", re.sub(r"\W", ".", name)) for name in rows[0]]
    lines = [[f'"{name}"' for name in heading + names]]
    for number, row in enumerate(rows[1:], 1):
        cells = (c if NUMBER.fullmatch(c) else f'"{c}"' if c else "NA" for c in row)
        lines.append([f'"{number}"', *cells])
    return "".join(separator.join(line) + "\n" for line in lines).encode()


def as_matlab(rows):
    names = [re.sub(r"^(?=\d)", "x", name.replace(" ", "")) for name in rows[0]]
    cells = [
        [f"{float(c):.6e}" if "." in c and NUMBER.fullmatch(c) else c or "NaN" for c in row]
        for row in rows[1:]
    ]
    return written([names, *cells], end="\r\n")


FORMS = {
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "tabs": lambda rows: written(rows, delimiter="\t"),
    "decimal commas": lambda rows: written(commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: written(commas(rows)),
    "byte-order mark": lambda rows: written(rows, "utf-8-sig"),
    "crlf": lambda rows: written(rows, end="\r\n"),
    "cr": lambda rows: written(rows, end="\r"),
    "utf-16": lambda rows: written(rows, "utf-16", "\r\n", delimiter="\t"),
    "windows-1252": lambda rows: written(rows, "cp1252"),
    "case and spaces": lambda rows: written(
        [[f" {name.replace('_', ' ').title()} " for name in rows[0]], *rows[1:]]
    ),
    "blank rows": lambda rows: written(
        [[], rows[0], [], rows[1], [""] * len(rows[0]), *rows[2:], []]
    ),
    "title": lambda rows: written(titled(rows, f"Our {rows[0][0]} and {rows[0][1]} data")),
    "padded title": lambda rows: written(
        titled([[""] * len(rows[0]), *rows], "Study 2, May", True)
    ),
    "sep line": lambda rows: b"sep=;\n" + written(rows, delimiter=";"),
    "empty columns": lambda rows: written([[*row, "", ""] for row in rows]),
    "write.csv": lambda rows: as_r(rows, ",", [""]),
    "write.table": lambda rows: as_r(rows, " ", []),
    "writetable": as_matlab,
    "german excel": lambda rows: written(
        titled(commas(rows), "Prüfung", True), "cp1252", "\r\n", delimiter=";"
    ),
}
