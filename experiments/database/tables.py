"""The database's tables. The rules that keep chains whole are constraints, not just code.

Times are seconds since 1970 in UTC. A bonus is in millionths of the study's currency.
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
    INVALID = "invalid"  # answered, but it cannot have been shown as designed


class Outcome(StrEnum):
    """How a session ended."""

    COMPLETED = "completed"
    FAILED_PRACTICE = "failed practice"
    KEPT_MISSING = "kept missing"
    TOO_FAST = "too fast"  # kept answering before a trial could have been shown
    KEPT_LEAVING = "kept leaving"  # kept hiding, closing or reloading the page during trials
    LEFT = "left"  # stored only once they are paid as a dropout, or withdraw


# These earn the completion code and the full base pay. The rest are paid for the share they did.
FINISHED = (Outcome.COMPLETED, Outcome.FAILED_PRACTICE, Outcome.KEPT_MISSING)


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


# The study's id, the key that signs cookies, each task's conditions, and the last health check.
facts = Table("facts", metadata, Column("name", Text, primary_key=True), _required("value", Text))

offers = Table(
    "offers",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("content", JSON),
    _required("created_at", Double),
)

# One for each task. It is live once it has an offer.
gates = Table(
    "gates",
    metadata,
    Column("task", Text, primary_key=True),
    _required("door", Text, default="open"),
    Column("offer_id", ForeignKey("offers.id")),
    Column("places", Integer),  # the participants that it is expected to need
    Column("cap", Integer),
    # Whether the researcher has opened this pilot while another task is live.
    _required("open_beside_live", Boolean, default=False),
)

# Every mesh that was ever shown, so that data outlive edits to the study folder.
meshes = Table(
    "meshes",
    metadata,
    Column("sha256", Text, primary_key=True),
    _required("ply", LargeBinary),
)

# The chains of one task, object and condition, under one design, for one cohort.
batches = Table(
    "batches",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("task", Text),
    _required("object", Text),
    _required("cohort", Text),
    _required("design", JSON),
    Column("mesh", ForeignKey("meshes.sha256")),  # none for a task that shows no object
    _required("created_at", Double),
    _required("condition", Text, default=""),
    Index(
        "one_live_batch",
        "task",
        "object",
        "condition",
        unique=True,
        **_only(text("cohort = 'live'")),
    ),
)

chains = Table(
    "chains",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("batch_id", ForeignKey("batches.id")),
    _required("number", Integer),
    _required("length", Integer),
    _required("depth", Integer),  # the iteration of its head
    _required("gaps", Integer, default=0),  # responses up to there that a withdrawal erased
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

people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("pseudonym", Text, unique=True),
    _required("recruiter", Text),
    Column("recruiter_id", Text),
    Column("excluded_reason", Text),
    Column("withdrawn_at", Double),
    UniqueConstraint("recruiter", "recruiter_id"),
)

# A person's session in one batch.
participants = Table(
    "participants",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("person_id", ForeignKey("people.id")),
    _required("batch_id", ForeignKey("batches.id")),
    _required("offer_id", ForeignKey("offers.id")),
    Column("submission", Text),
    Column("recruiter_study", Text),
    _required("code", Text, unique=True),  # their completion code, if the study has none
    # A fingerprint of who was recruited to do what. Payments and endings go by it, so that they
    # still count if a restore loses the session.
    _required("claim", Text),
    Column("device", JSON(none_as_null=True)),
    _required("setup", JSON),
    Column("page", Text),  # the page load that now speaks for the participant
    # Running counts, so that neither routing nor the dashboard has to read their trials.
    *(
        _required(count, Integer, default=0)
        for count in (
            "assigned",
            "practised",
            "practice_hits",
            "answered",
            "hits",
            "misses_running",
            "interruptions",
        )
    ),
    _required("bonus", BigInteger, default=0),
    _required("worked_s", Double, default=0),  # within a long trial that is not yet answered
    _required("has_place", Boolean, default=True),  # under the cap
    _required("marks", JSON, default={}),
    Column("outcome", Text),
    Column("closing", JSON(none_as_null=True)),  # their answers to the closing questions
    _required("consented_at", Double),
    _required("seen_at", Double),
    _required("active_until", Double),  # their remaining trials count as promised until then
    Column("finished_at", Double),
    UniqueConstraint("person_id", "batch_id"),
    Index("participants_of_a_batch", "batch_id"),
)

# A participant has one for each browser, so that a second one cannot lock out an unsent answer.
tokens = Table(
    "tokens",
    metadata,
    Column("sha256", Text, primary_key=True),
    _required("participant_id", ForeignKey("participants.id")),
)

trials = Table(
    "trials",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("participant_id", ForeignKey("participants.id")),
    _required("number", Integer),  # counted for each participant
    _required("kind", Text),
    Column("chain_id", ForeignKey("chains.id")),
    Column("parent_id", Integer),  # the node that it showed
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

# Each stretch of time in which a server was up, and its database took answers.
uptimes = Table(
    "uptimes",
    metadata,
    Column("id", Text, primary_key=True),
    _required("since", Double),
    _required("until", Double),
    _required("running", Boolean),  # as far as is known: a killed server cannot say otherwise
)

# Who is logged in to the dashboard.
logins = Table(
    "logins",
    metadata,
    Column("sha256", Text, primary_key=True),
    _required("expires_at", Double),
)

# The tables from here on are the records, which a restore must not undo. See `records.py`.

payouts = Table(
    "payouts",
    metadata,
    Column("id", Text, primary_key=True),
    _required("route", Text),
    Column("recruiter_study", Text),
    _required("state", Text),
    _required("cents", BigInteger),
    _required("created_at", Double),
    _required("changed_at", Double),
)

payments = Table(
    "payments",
    metadata,
    Column("payout_id", ForeignKey("payouts.id"), primary_key=True),
    Column("claim", Text, primary_key=True),
    _required("cents", BigInteger),
)

prolific_studies = Table(
    "prolific_studies",
    metadata,
    Column("id", Text, primary_key=True),
    _required("task", Text),
    _required("created_at", Double),
)

# How a session ended and what it earned, once money may have moved on the strength of that.
endings = Table(
    "endings",
    metadata,
    Column("claim", Text, primary_key=True),
    _required("task", Text),
    _required("cohort", Text),
    _required("outcome", Text),
    _required("base_cents", BigInteger),
    _required("bonus_cents", BigInteger),
    _required("approved", Boolean),  # the recruiter is known to have paid the base pay
    _required("changed_at", Double),
)

withdrawals = Table(
    "withdrawals",
    metadata,
    Column("pseudonym", Text, primary_key=True),
    Column("fingerprint", Text),  # of their id, by which they are known if they come again
    _required("scrubbed", Boolean),  # the database's files and the backups are rid of them
    _required("changed_at", Double),
)

passwords = Table(
    "passwords",
    metadata,
    Column("name", Text, primary_key=True),
    _required("hash", Text),
    _required("changed_at", Double),
)

RECORDS = (payouts, payments, prolific_studies, endings, withdrawals, passwords)
