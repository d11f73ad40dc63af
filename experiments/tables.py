"""The database's tables. The rules that keep chains whole are constraints, not just code.

Times are seconds since 1970 in UTC. Money is in millionths of the study's currency.
"""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)


class Cohort(StrEnum):
    """Whose data these are. Cohorts never share a chain."""

    SIMULATED = "simulated"
    PILOT = "pilot"
    LIVE = "live"


class Kind(StrEnum):
    PRACTICE = "practice"
    CHAIN = "chain"
    FILLER = "filler"  # given when no chain is free for the participant


class Status(StrEnum):
    LIVE = "live"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    EXPIRED = "expired"
    INTERRUPTED = "interrupted"
    LATE = "late"  # answered after it had expired or been interrupted


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)
# Written out, not bound, so that the query planners can match it to the partial indexes.
IS_LIVE = text("status = 'live'")
IS_FREE = text("free")


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _only(condition: Any) -> dict[str, Any]:
    return {"sqlite_where": condition, "postgresql_where": condition}


# Every mesh that was ever shown, so that data outlive edits to the study folder.
meshes = Table(
    "meshes",
    metadata,
    Column("sha256", Text, primary_key=True),
    _required("ply", LargeBinary),
)

# The chains of one task, on one object, under one design, for one cohort.
batches = Table(
    "batches",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("task", Text),
    _required("object", Text),
    _required("cohort", Text),
    _required("design", JSON),
    _required("mesh", ForeignKey("meshes.sha256")),
    _required("created_at", Double),
)

chains = Table(
    "chains",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("batch_id", ForeignKey("batches.id")),
    _required("number", Integer),
    _required("length", Integer),
    _required("depth", Integer),  # the iteration of its head
    _required("free", Boolean),  # unfinished, and in nobody's hands
    _required("turn", Double),  # the free chain with the lowest is given out next
    UniqueConstraint("batch_id", "number"),
    Index("free_chains", "batch_id", "turn", **_only(IS_FREE)),
)

nodes = Table(
    "nodes",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("chain_id", ForeignKey("chains.id")),
    _required("iteration", Integer),
    _required("payload", JSON),
    Column("trial_id", ForeignKey("trials.id"), unique=True),  # none for a seed
    Column("failed_reason", Text),  # set when its branch is cut
    Index(
        "one_live_node_an_iteration",
        "chain_id",
        "iteration",
        unique=True,
        **_only(text("failed_reason IS NULL")),
    ),
)

participants = Table(
    "participants",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("batch_id", ForeignKey("batches.id")),
    _required("pseudonym", Text, unique=True),
    _required("token_sha256", Text, unique=True),
    _required("completion_code", Text),
    _required("setup", JSON),
    Column("page", Text),  # the page load that now speaks for the participant
    _required("assigned", Integer, default=0),
    _required("practised", Integer, default=0),
    _required("answered", Integer, default=0),
    _required("bonus", BigInteger, default=0),
    _required("consented_at", Double),
    _required("seen_at", Double),
    Column("finished_at", Double),
    Index("participants_of_a_batch", "batch_id"),
)

trials = Table(
    "trials",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("participant_id", ForeignKey("participants.id")),
    _required("number", Integer),  # counted for each participant
    _required("kind", Text),
    Column("chain_id", ForeignKey("chains.id")),
    Column("iteration", Integer),  # the one that its response would fill
    _required("stimulus", JSON),
    _required("status", Text),
    Column("failed_reason", Text),
    Column("response", JSON(none_as_null=True)),
    Column("feedback", JSON(none_as_null=True)),
    _required("bonus", BigInteger, default=0),
    _required("assigned_at", Double),
    _required("expires_at", Double),
    Column("answered_at", Double),
    UniqueConstraint("participant_id", "number"),
    Index("one_visit_to_a_chain", "participant_id", "chain_id", unique=True),
    Index("one_live_trial_a_chain", "chain_id", unique=True, **_only(IS_LIVE)),
    Index("one_live_trial_a_participant", "participant_id", unique=True, **_only(IS_LIVE)),
    Index("leases", "expires_at", **_only(IS_LIVE)),
)
