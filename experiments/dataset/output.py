"""Writing results whole, or not at all."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from models.errors import InputError


def check_out(folder: Path, command: str, names: Iterable[str] = ()) -> None:
    """Refuse a folder to which ``command`` could not write these files, before any work is done."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        cause = "cannot be written to" if nearest.is_dir() else "is a file"
        raise InputError(f"{nearest} {cause}; give --out a folder")
    for name in sorted(set(names) - _written(folder, command)):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} exists, and was not written by `viewchain {command}`; "
                "move it, or choose another --out"
            )


@contextmanager
def staged(folder: Path, command: str) -> Iterator[Path]:
    """Yield a scratch folder whose files move into ``folder`` if the block ends well.

    They replace all that ``command`` wrote there before, so that no stale result is left beside a
    new one. Files from anywhere else are never overwritten.
    """
    check_out(folder, command)
    with scratch_in(folder) as scratch:
        yield scratch
        old, new = _written(folder, command), _files(scratch)
        check_out(folder, command, new)
        _note_written(folder, command, old | new)
        move_in(scratch, folder, old - new)
        _note_written(folder, command, new)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes this one's place if the block ends well."""
    with scratch_in(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """On the same disk, so that its files can be moved out at once."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        yield Path(scratch)


def move_in(scratch: Path, folder: Path, stale: Iterable[str] = ()) -> None:
    """Once begun, this is finished even after a Ctrl-C."""

    def move() -> None:
        for name in stale:
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
        for name in _files(scratch):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(folder / name)

    try:
        move()
    except (KeyboardInterrupt, SystemExit):
        move()
        raise


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _manifest(folder: Path, command: str) -> Path:
    return folder / f".viewchain-{command.replace(' ', '-')}.json"


def _written(folder: Path, command: str) -> set[str]:
    manifest = _manifest(folder, command)
    return set(json.loads(manifest.read_text("utf-8"))) if manifest.exists() else set()


def _note_written(folder: Path, command: str, names: set[str]) -> None:
    with replacing(_manifest(folder, command)) as path:
        path.write_text(json.dumps(sorted(names)), "utf-8")
