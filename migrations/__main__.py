"""Draft the next revision from the tables: ``python -m viewchain.migrations "Add a column"``."""

import sys
import tempfile
from pathlib import Path

from alembic import command

from viewchain.experiments.database.connection import Database
from viewchain.experiments.database.schema import alembic_config, migrate, newest_revision


def draft_revision(message: str) -> None:
    """Write a revision that turns the newest one's tables into those of `experiments.tables`."""
    number = f"{int(newest_revision()) + 1:04}"
    with tempfile.TemporaryDirectory() as scratch, Database.file(Path(scratch, "db")) as database:
        migrate(database)
        with database.read() as connection:
            command.revision(alembic_config(connection), message, autogenerate=True, rev_id=number)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit('Say what the revision does: python -m viewchain.migrations "Add a column"')
    draft_revision(sys.argv[1])
