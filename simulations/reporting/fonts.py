"""Finding installed fonts for the characters that Matplotlib's own font lacks."""

import re
import warnings
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from matplotlib import font_manager, patheffects
from matplotlib.figure import Figure
from matplotlib.ft2font import FaceFlags, FT2Font
from matplotlib.text import Text

_MISSING_GLYPH = r"Glyph (\d+) .*missing from"
_MOST_EXAMPLES = 8


@contextmanager
def noting_missing_characters() -> Iterator[set[str]]:
    """Turn Matplotlib's warnings of missing glyphs into a set, which is filled on leaving."""
    missing: set[str] = set()
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _MISSING_GLYPH)
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield missing
    for each in caught:
        if glyph := re.match(_MISSING_GLYPH, str(each.message)):
            missing.add(chr(int(glyph[1])))
        else:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def families_with(characters: Set[str]) -> list[str]:
    """Return names, for "font.family", of installed fonts that have these characters."""
    # The files are searched afresh, since Matplotlib's cache lacks any font installed after it.
    paths = sorted(font_manager.findSystemFonts(), key=_plainest_first)
    coverage = {path: _characters_in(path, characters) for path in paths}
    families = []
    wanted = set(characters)
    while any(wanted & covered for covered in coverage.values()):
        best = max(coverage, key=lambda path: len(wanted & coverage[path]))
        families.append(_register(best))
        wanted -= coverage[best]
    return families


def draw_as_outlines(figure: Figure, characters: Set[str]) -> None:
    """Have each text with one of these characters saved as shapes, with no embedded font.

    Matplotlib embeds every font as TrueType. Most CJK fonts are CFF, and would spoil the PDF.
    """
    for text in figure.findobj(Text):
        if not characters.isdisjoint(text.get_text()) and not text.get_path_effects():
            text.set_path_effects([patheffects.Normal()])


def missing_font_message(characters: Set[str]) -> str:
    """Say which characters no font has, and what to do."""
    examples = sorted(characters)[:_MOST_EXAMPLES]
    listed = ", ".join(f"{each!r} (U+{ord(each):04X})" for each in examples)
    more = " and others" if len(characters) > len(examples) else ""
    return (
        f"No installed font has {listed}{more}, so figures show boxes in their place. Install a "
        "font for that script and run the command again. On Debian or Ubuntu, fonts-noto-cjk has "
        "Chinese, Japanese and Korean, and fonts-noto-core has most other scripts."
    )


def _plainest_first(path: str) -> tuple[bool, bool, str]:
    name = Path(path).stem.lower()
    is_styled = re.search("bold|black|light|thin|medium|italic|oblique|mono", name) is not None
    return is_styled, "sans" not in name, path


def _characters_in(path: str, characters: Set[str]) -> set[str]:
    """Return those that the font can draw. Of a collection (.ttc), the first font is used."""
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):  # The file is damaged, or of a kind that FreeType cannot read.
        return set()
    # Matplotlib cannot draw color fonts, and a "last resort" font has a box for every character.
    is_drawable = FaceFlags.SCALABLE in font.face_flags and FaceFlags.COLOR not in font.face_flags
    if not is_drawable or "lastresort" in font.family_name.lower().replace(" ", ""):
        return set()
    return {each for each in characters if font.get_char_index(ord(each))}


def _register(path: str) -> str:
    """Make the font known under a name that means this file alone, and return the name."""
    name = f"fallback {path}"
    known = font_manager.fontManager.ttflist
    if all(entry.name != name for entry in known):
        for weight in ("normal", "bold"):
            entry = font_manager.FontEntry(fname=path, name=name, weight=weight, size="scalable")
            known.append(entry)
    return name
