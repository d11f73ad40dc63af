"""Results are replaced whole or not at all, whichever move fails or is interrupted."""

import errno
import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from viewchain.experiments.design.creation import create_study
from viewchain.experiments.files.output import replacing, staged
from viewchain.models.errors import InputError

MANIFEST = ".viewchain-test.json"
# "-first.csv" sorts before the manifest, so their order cannot be right by chance.
OLD = ["-first.csv", "fit.csv", "figures/modes.png", "stale.csv"]
NEW = ["-first.csv", "fit.csv", "figures/modes.png", "-added.csv", "new/deep/added.png"]
# Each old file leaves and each new one arrives, with its manifest.
MOVES = range(len(OLD) + 1 + len(NEW) + 1)


def write_results(folder, names, text):
    with staged(folder, "test") as scratch:
        for name in names:
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_text(text)


def contents(folder):
    """Return all that is in a folder, hidden or not: a file's text, or None for a folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_text() if path.is_file() else None
        for path in folder.rglob("*")
    }


def refusal():
    return PermissionError(errno.EACCES, "Access is denied")


@pytest.fixture
def out(tmp_path):
    """A folder with old results, and a file of the researcher's own."""
    folder = tmp_path / "out"
    write_results(folder, OLD, "old")
    (folder / "notes.txt").write_text("mine")
    return folder


@pytest.fixture
def replaced(tmp_path):
    """What `out` holds once the new results have replaced the old."""
    folder = tmp_path / "expected"
    write_results(folder, NEW, "new")
    return contents(folder) | {"notes.txt": "mine"}


@pytest.fixture
def disturb(out, monkeypatch):
    """Raise errors at moves into or out of `out`. Returns the list of the files that were tried.

    The errors are given by the move's number, and come ``before`` or ``after`` it is made.
    """
    real_replace = os.replace

    def is_visible(path):
        top = Path(path).relative_to(out).parts[0]
        return not top.startswith((".unfinished-", ".previous-"))

    def disturb(*, before=(), after=(), watch=lambda: None):
        tried = []

        def replace(source, target):
            visible = [Path(path) for path in (source, target) if is_visible(path)]
            if not visible:
                real_replace(source, target)
                return
            number = len(tried)
            tried.append(visible[0])
            if number in before:
                raise before[number]
            real_replace(source, target)
            watch()
            if number in after:
                raise after[number]

        monkeypatch.setattr(os, "replace", replace)
        return tried

    return disturb


def keep_open(monkeypatch, path):
    """Refuse to rename, replace or delete a file, as Windows does while Excel has it open."""

    def refusing(real):
        def call(*paths, **options):
            if path in map(Path, paths):
                raise refusal()
            return real(*paths, **options)

        return call

    for function in ("rename", "replace", "remove", "unlink"):
        monkeypatch.setattr(os, function, refusing(getattr(os, function)))


def test_new_results_replace_the_old_and_nothing_else(out, replaced, disturb):
    tried = disturb()
    write_results(out, NEW, "new")
    assert contents(out) == replaced
    assert json.loads((out / MANIFEST).read_text()) == sorted(NEW)
    assert len(tried) == len(MOVES), "the tests below must disturb every move"


@pytest.mark.parametrize("name", [*OLD, MANIFEST])
def test_an_open_file_leaves_the_last_results_as_they_were(out, replaced, monkeypatch, name):
    before = contents(out)
    with monkeypatch.context() as excel:
        keep_open(excel, out / name)
        with pytest.raises(InputError, match="Close any program that has it open") as raised:
            write_results(out, NEW, "new")
    assert str(raised.value).startswith(f"{out / name} cannot be replaced")
    assert contents(out) == before

    write_results(out, NEW, "new")
    assert contents(out) == replaced


@pytest.mark.parametrize("move", MOVES)
def test_a_refusal_of_any_move_is_undone_and_names_the_file(out, disturb, move):
    before = contents(out)
    tried = disturb(before={move: refusal()})
    with pytest.raises(InputError) as raised:
        write_results(out, NEW, "new")
    assert str(raised.value).startswith(f"{tried[move]} cannot be replaced")
    assert contents(out) == before


@pytest.mark.parametrize("move", MOVES)
def test_a_full_disk_at_any_move_is_undone(out, disturb, move):
    before = contents(out)
    disturb(before={move: OSError(errno.ENOSPC, "No space left on device")})
    with pytest.raises(OSError, match="No space left"):
        write_results(out, NEW, "new")
    assert contents(out) == before


@pytest.mark.parametrize("ending", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("move", MOVES)
def test_an_interruption_at_any_move_waits_for_the_rest(out, replaced, disturb, move, when, ending):
    disturb(**{when: {move: ending}})
    with pytest.raises(ending):
        write_results(out, NEW, "new")
    assert contents(out) == replaced


@pytest.mark.parametrize("moves_later", MOVES[1:])
def test_an_interruption_while_undoing_waits_for_the_rest(out, disturb, moves_later):
    before = contents(out)
    last = MOVES[-1]
    disturb(before={last: refusal()}, after={last + moves_later: KeyboardInterrupt})
    with pytest.raises(KeyboardInterrupt):
        write_results(out, NEW, "new")
    assert contents(out) == before


@pytest.mark.parametrize("moves_later", MOVES[1:])
def test_old_results_that_cannot_be_put_back_are_kept(out, disturb, moves_later):
    last = MOVES[-1]
    disturb(before={last: refusal(), last + moves_later: refusal()})
    with pytest.raises(InputError, match="neither replaced nor put back") as raised:
        write_results(out, NEW, "new")
    [previous] = out.glob(".previous-*")
    assert str(previous) in str(raised.value)
    kept = contents(out) | contents(previous)
    assert [kept[name] for name in OLD] == ["old"] * len(OLD)


def test_a_kill_at_any_move_mixes_nothing_and_blocks_no_later_run(out, disturb, monkeypatch):
    snapshots = []

    def take_snapshot():
        snapshots.append(shutil.copytree(out, out.with_name(f"killed{len(snapshots)}")))

    disturb(watch=take_snapshot)
    write_results(out, NEW, "new")
    monkeypatch.undo()

    assert len(snapshots) == len(MOVES)
    for folder in snapshots:
        results = [folder / name for name in {*OLD, *NEW} if (folder / name).exists()]
        assert len({path.read_text() for path in results}) <= 1
        write_results(folder, NEW, "again")
        assert not (folder / "stale.csv").exists()


def test_a_folder_in_a_results_place_is_not_deleted(out):
    (out / "fit.csv").unlink()
    (out / "fit.csv").mkdir()
    (out / "fit.csv" / "notes.txt").write_text("mine")
    before = contents(out)
    with pytest.raises((InputError, IsADirectoryError), match=r"fit\.csv"):
        write_results(out, NEW, "new")
    assert contents(out) == before


def test_a_manifest_cannot_remove_a_file_outside_its_folder(out, replaced):
    outside = out.with_name("thesis.txt")
    outside.write_text("mine")
    (out / MANIFEST).write_text(json.dumps([*OLD, "../thesis.txt"]))
    write_results(out, NEW, "new")
    assert outside.read_text() == "mine"
    assert contents(out) == replaced


def test_a_command_reports_an_open_file_without_a_traceback(tmp_path, run, monkeypatch):
    study = tmp_path / "study"
    create_study(study, ["shoe"])
    keep_open(monkeypatch, study / "objects" / "shoe.ply")
    mesh = shutil.copy(study / "objects" / "shoe.ply", tmp_path)
    said = run("add-object", study, mesh, fails=True)
    assert f"Error: {study / 'objects' / 'shoe.ply'} cannot be replaced" in said


def test_one_open_file_stays_as_it_was(tmp_path, monkeypatch):
    path = tmp_path / "lexicon.csv"
    path.write_text("old")
    keep_open(monkeypatch, path)
    with pytest.raises(InputError, match=r"lexicon\.csv cannot be"), replacing(path) as unfinished:
        unfinished.write_text("new")
    assert contents(tmp_path) == {"lexicon.csv": "old"}


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot flush a folder")
def test_a_file_is_flushed_before_it_takes_its_name_and_its_folders_after(tmp_path, monkeypatch):
    path = tmp_path / "payouts" / "receipts" / "1.json"
    flushed_before, flushed_after = [], []

    def fsync(descriptor):
        flushed = flushed_after if path.exists() else flushed_before
        flushed.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", fsync)
    with replacing(path) as unfinished:
        unfinished.write_text("paid")
    assert flushed_before == [path.stat().st_ino]
    assert flushed_after == [folder.stat().st_ino for folder in path.parents[:3]]


def fail_to_flush(monkeypatch, is_kind, code):
    def fsync(descriptor):
        if is_kind(os.fstat(descriptor).st_mode):
            raise OSError(code, "cannot flush")

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_file_that_cannot_be_flushed_replaces_nothing(tmp_path, monkeypatch):
    path = tmp_path / "receipt.json"
    path.write_text("old")
    fail_to_flush(monkeypatch, stat.S_ISREG, errno.ENOSPC)
    with pytest.raises(OSError, match="cannot flush"), replacing(path) as unfinished:
        unfinished.write_text("new")
    assert contents(tmp_path) == {"receipt.json": "old"}


def test_a_drive_that_does_not_flush_folders_can_be_written_to(tmp_path, monkeypatch):
    fail_to_flush(monkeypatch, stat.S_ISDIR, errno.EINVAL)
    with replacing(tmp_path / "receipt.json") as unfinished:
        unfinished.write_text("new")
    assert contents(tmp_path) == {"receipt.json": "new"}


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot flush a folder")
def test_a_disk_that_fails_to_flush_a_folder_is_reported(tmp_path, monkeypatch):
    fail_to_flush(monkeypatch, stat.S_ISDIR, errno.EIO)
    with pytest.raises(OSError, match="cannot flush"), replacing(tmp_path / "a") as unfinished:
        unfinished.write_text("new")
