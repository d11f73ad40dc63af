"""Backing up a study."""

from pathlib import Path

from viewchain.experiments.database.backups import back_up, new_backup_path
from viewchain.experiments.store.opening import open_store


def back_up_study(folder: Path, *, out: Path | None = None) -> Path:
    """Copy a study's database as of one moment, by default into its backups. Returns the file."""
    with open_store(folder, only_to_read=out is not None) as store:
        return back_up(store.database, out or new_backup_path(folder))
