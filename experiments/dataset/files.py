"""Reading people's text files, and writing results whole or not at all."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from bs4.dammit import UnicodeDammit

from models.errors import InputError

MAX_FILE_BYTES = 500_000_000


def check_file(path: Path) -> None:
    """Refuse a file that is missing or past the size limit."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")


def read_text(path: Path) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252."""
    check_file(path)
    content = path.read_bytes() or b"\n"
    # Tried in order, after any byte-order mark. A statistical guess misreads some valid UTF-8.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not plain text; save it as UTF-8 text or CSV")
    return re.sub("\r\n?", "\n", text)


def file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def file_hashes(*paths: Path | None) -> dict[str, str]:
    """By each file's name, with its folder's if two share one."""
    given = [path for path in paths if path]
    names = [path.name for path in given]
    return {
        f"{path.parent.name}/{path.name}" if names.count(path.name) > 1 else path.name: file_hash(
            path
        )
        for path in given
    }


def file_name(name: str) -> str:
    """A name that is safe as part of a file name, and differs for different names."""
    return "".join(
        c if c.isalnum() or c in " -_" else quote(c, "").replace(".", "%2E") for c in name
    )


def check_out(folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file; give --out a folder")


@contextmanager
def staged(folder: Path, command: str) -> Iterator[Path]:
    """Yield a scratch folder whose files move into ``folder`` if the block ends well.

    They replace all that ``command`` wrote there before, so that no stale result is left beside a
    new one. Files from anywhere else are never overwritten.
    """
    check_out(folder)
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / f".viewchain-{command}.json"
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        yield Path(scratch)
        new = {p.relative_to(scratch).as_posix() for p in Path(scratch).rglob("*") if p.is_file()}
        old = set(json.loads(manifest.read_text("utf-8"))) if manifest.exists() else set()
        for name in sorted(new - old):
            if (folder / name).exists():
                raise InputError(
                    f"{folder / name} exists, and was not written by `viewchain {command}`; "
                    "move it, or choose another --out"
                )
        manifest.write_text(json.dumps(sorted(old | new)), "utf-8")
        for name in old:
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
        for name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).replace(folder / name)
        manifest.write_text(json.dumps(sorted(new)), "utf-8")
