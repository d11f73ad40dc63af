"""People's files: reading their text, and naming ours after their names."""

import hashlib
import json
import re
from pathlib import Path

from viewchain.models.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
_LONGEST_NAME = 180  # bytes, which leaves room for a figure's kind
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # of Windows
HOW_TO_SAVE = 'save it as UTF-8 (in Notepad, Save As with that encoding; in Excel, as "CSV UTF-8")'


class NotUnicodeError(InputError):
    """A file is in some code page, and does not say which."""


def check_file(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    """Refuse a file that is missing or past the size limit."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6:,} MB")


def read_unicode(path: Path) -> str:
    """Read text that must come out exactly as it was written, such as what participants read.

    Parameters
    ----------
    path : Path
        A file in UTF-8 or UTF-16.

    Returns
    -------
    str
        Its text, with no byte-order mark, and with a line feed at the end of each line.

    Raises
    ------
    InputError
        If the file is in any other encoding. The message says how to save it.
    """
    check_file(path)
    content = path.read_bytes()
    try:
        # Despite its home, this only tells the forms of Unicode apart, by their first bytes.
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise NotUnicodeError(
            f"{path}, line {line}: the text is not Unicode, so its letters could come out wrong; "
            + HOW_TO_SAVE
        ) from None
    return _plain(path, text)


def read_windows_1252(path: Path) -> str:
    """Read a file in the code page of western Windows. A byte that it lacks becomes U+FFFD."""
    return _plain(path, path.read_bytes().decode("cp1252", errors="replace"))


def read_text(path: Path) -> str:
    """Read a file in which only ASCII matters, such as a mesh. Other letters may be garbled."""
    try:
        return read_unicode(path)
    except NotUnicodeError:
        return read_windows_1252(path)


def _plain(path: Path, text: str) -> str:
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
