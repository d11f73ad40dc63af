"""Alembic revisions, which `experiments.database` applies when it opens a database."""
