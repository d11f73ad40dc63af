"""The floor: one Flask request with a SELECT, an INSERT and an UPDATE, durably committed.

It runs on viewchain's own WSGI server and database settings, as ``python -m ... PORT``.
"""

import sys
from pathlib import Path
from typing import Any

import waitress
from flask import Flask, request
from sqlalchemy import JSON, Column, Integer, MetaData, Table, select

from viewchain.experiments.database.connection import Database, postgresql_url

metadata = MetaData()
heads = Table("heads", metadata, Column("id", Integer, primary_key=True), Column("depth", Integer))
answers = Table(
    "answers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("chain", Integer),
    Column("response", JSON),
)


def main() -> None:
    url, app = postgresql_url(), Flask("floor")
    database = Database(url) if url else Database.file(Path("floor.db"))
    with database.write() as connection:
        metadata.create_all(connection)
        connection.execute(heads.insert(), [{"id": chain, "depth": 0} for chain in range(500)])

    @app.post("/trial/<int:chain>")
    def trial(chain: int) -> dict[str, Any]:
        with database.write_rows() as connection:
            depth = connection.execute(select(heads.c.depth).filter_by(id=chain)).scalar_one()
            connection.execute(answers.insert().values(chain=chain, response=request.json))
            connection.execute(heads.update().filter_by(id=chain).values(depth=depth + 1))
        return {"depth": depth}

    waitress.serve(app, host="127.0.0.1", port=int(sys.argv[1]), asyncore_use_poll=True)


if __name__ == "__main__":
    main()
