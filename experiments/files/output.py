"""Writing results whole, or not at all."""

import errno
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from viewchain.models.errors import InputError

_MANIFEST_PREFIX = ".viewchain-"
# How Windows, and some network drives, say that a folder cannot be flushed to the disk.
_CANNOT_FLUSH_A_FOLDER = (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP)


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
    new one. If one file cannot be replaced, none is. Files from anywhere else are never
    overwritten.
    """
    check_out(folder, command)
    with scratch_in(folder) as scratch:
        yield scratch
        new = _files(scratch)
        check_out(folder, command, new)
        with replacing(_manifest(scratch, command)) as manifest:
            manifest.write_text(json.dumps(sorted(new)), "utf-8")
        move_in(scratch, folder, stale=_written(folder, command) - new)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes this one's place if the block ends well.

    Write the file and close it within the block. When the block has ended, the file is on the
    disk. A power cut before then leaves the old file or the new one, but never a part of either.
    """
    new_folders = _missing_folders(path)
    with scratch_in(path.parent) as scratch:
        unfinished = scratch / path.name
        yield unfinished
        _flush_file(unfinished)
        with _explaining_refusal(path):
            unfinished.replace(path)
        # A name is stored in the folder above it.
        for entry in (path, *new_folders):
            _flush_folder(entry.parent)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder on the same disk, so that its files can be moved out at once."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        yield Path(scratch)


def move_in(scratch: Path, folder: Path, stale: Iterable[str] = ()) -> None:
    """Move the files of ``scratch`` into ``folder``, and remove the ``stale`` ones from it.

    Either all of that is done, or ``folder`` is left as it was. Once begun, it is finished even
    after a Ctrl-C.
    """
    swap = _plan_swap(scratch, folder, stale)
    try:
        _finish(swap.do)
    except (InputError, OSError):
        _finish(swap.undo)
        raise
    finally:
        swap.clean_up()


@dataclass(frozen=True)
class _Swap:
    """An exchange of old files for new ones, which can be undone at any point.

    Every old file is set aside before the first new one arrives, so the two are never mixed.
    `do` and `undo` skip the moves that have been made, so each may be called again.
    """

    folder: Path
    scratch: Path  # holds the new files until they arrive
    previous: Path  # holds the old files once they have left
    leaving: list[str]
    arriving: list[str]
    new_folders: set[Path]

    def do(self) -> None:
        for name in self.leaving:
            if not os.path.lexists(self.previous / name):
                with _explaining_refusal(self.folder / name):
                    _move(self.folder / name, self.previous / name)
        for name in self.arriving:
            if os.path.lexists(self.scratch / name):
                with _explaining_refusal(self.folder / name):
                    _move(self.scratch / name, self.folder / name)

    def undo(self) -> None:
        try:
            self._take_back_new_files()
            self._put_back_old_files()
        except OSError as error:
            raise InputError(
                f"the files in {self.folder} could be neither replaced nor put back "
                f"({error.strerror}). The old ones that are missing are in {self.previous}. "
                "Close any program that has one of them open, and try again"
            ) from error

    def clean_up(self) -> None:
        """Delete the old files, unless the swap is stuck halfway and they are still needed."""
        all_arrived = not _files(self.scratch)
        all_put_back = not _files(self.previous)
        if all_arrived or all_put_back:
            shutil.rmtree(self.previous, ignore_errors=True)

    def _take_back_new_files(self) -> None:
        for name in reversed(self.arriving):
            if not os.path.lexists(self.scratch / name):
                _move(self.folder / name, self.scratch / name)
        deepest_first = sorted(self.new_folders, reverse=True)
        for new_folder in deepest_first:
            with suppress(OSError):  # The swap may have failed before it was made.
                new_folder.rmdir()

    def _put_back_old_files(self) -> None:
        for name in reversed(self.leaving):
            if os.path.lexists(self.previous / name):
                _move(self.previous / name, self.folder / name)


def _plan_swap(scratch: Path, folder: Path, stale: Iterable[str]) -> _Swap:
    new = _files(scratch)
    # A manifest can be edited, so it is not trusted to name only files inside the folder.
    removable = {name for name in stale if _is_inside(folder / name, folder)}
    old = {name for name in new | removable if _is_file_or_link(folder / name)}
    new_folders = {each for name in new for each in _missing_folders(folder / name)}
    # A manifest leaves last and arrives first. So even after `kill -9` it lists every result in
    # the folder, and the next run may replace them.
    return _Swap(
        folder=folder,
        scratch=scratch,
        previous=Path(tempfile.mkdtemp(prefix=".previous-", dir=folder)),
        leaving=_manifests_first(old)[::-1],
        arriving=_manifests_first(new),
        new_folders=new_folders,
    )


def _finish(work: Callable[[], None]) -> None:
    """Do work that is safe to repeat. An interruption takes effect only when it is done."""
    try:
        work()
    except (KeyboardInterrupt, SystemExit):
        work()
        raise


@contextmanager
def _explaining_refusal(path: Path) -> Iterator[None]:
    """Explain a refusal to replace ``path``. Windows refuses while a program has the file open."""
    try:
        yield
    except PermissionError as error:
        raise InputError(
            f"{path} cannot be replaced ({error.strerror}), so nothing was changed. Close any "
            "program that has it open, such as Excel, check that you may write to its folder, "
            "and try again"
        ) from error


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _flush_file(path: Path) -> None:
    # Windows flushes only a file that is open for writing.
    _flush(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)


def _flush_folder(folder: Path) -> None:
    try:
        _flush(folder, os.O_RDONLY)
    except OSError as error:
        if error.errno not in _CANNOT_FLUSH_A_FOLDER:
            raise


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _missing_folders(path: Path) -> list[Path]:
    """Return the folders above ``path`` that are yet to be made."""
    return [parent for parent in path.parents if not parent.is_dir()]


def _is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _is_file_or_link(path: Path) -> bool:
    return path.is_file() or path.is_symlink()


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _manifest(folder: Path, command: str) -> Path:
    """Return the path of the list of the files that ``command`` wrote in ``folder``."""
    return folder / f"{_MANIFEST_PREFIX}{command.replace(' ', '-')}.json"


def _manifests_first(names: set[str]) -> list[str]:
    manifests = {name for name in names if name.startswith(_MANIFEST_PREFIX)}
    return sorted(manifests) + sorted(names - manifests)


def _written(folder: Path, command: str) -> set[str]:
    manifest = _manifest(folder, command)
    return set(json.loads(manifest.read_text("utf-8"))) if manifest.exists() else set()
