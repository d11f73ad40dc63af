"""People's files: reading their text, and naming ours after their names."""

import hashlib
import re
from pathlib import Path

from models.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
_LONGEST_NAME = 180  # bytes, which leaves room for a figure's kind
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # of Windows


def check_file(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    """Refuse a file that is missing or past the size limit."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6:,} MB")


def read_text(path: Path) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    check_file(path)
    content = path.read_bytes() or b"\n"
    # Tried in order, after any byte-order mark. A statistical guess misreads some valid UTF-8.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not plain text; save it as UTF-8 text or CSV")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_hashes(*paths: Path | None) -> dict[str, str]:
    """By each file's name, with its folder's if two share one."""
    given = [path for path in paths if path]
    names = [path.name for path in given]
    return {
        f"{path.parent.name}/" * (names.count(path.name) > 1) + path.name: file_hash(path)
        for path in given
    }


def file_name(name: str) -> str:
    """A name that is safe as part of a file name on any system, and differs for different names.

    `urllib.parse.unquote` undoes it, unless it is so long that it has been cut.
    """
    device = _DEVICES.fullmatch(name)
    safe = "".join(
        "".join(f"%{byte:02X}" for byte in c.encode())
        if not (c.isalnum() or c in " -_") or (device and not n)
        else c
        for n, c in enumerate(name)
    )
    if len(safe.encode()) <= _LONGEST_NAME:
        return safe
    return f"{safe[:40]}~{hashlib.sha256(name.encode()).hexdigest()[:12]}"
