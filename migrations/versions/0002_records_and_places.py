"""Records that outlive a restore, salted claims, places under the cap, and one live batch."""

import secrets
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import sqlalchemy as sa
from alembic import op

from viewchain.experiments.database.fingerprints import digest, fingerprint
from viewchain.experiments.database.old_records import salt_claims

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_columns()
    _add_tables()
    connection, tables = op.get_bind(), sa.MetaData()
    tables.reflect(connection)
    _salt_claims(connection, tables)
    _record_endings(connection, tables)
    _record_withdrawals(connection)
    _move_facts(connection)
    op.execute(
        "UPDATE chains SET gaps = depth + 1 - "
        "(SELECT count(*) FROM nodes WHERE chain_id = chains.id AND failed_reason IS NULL)"
    )


def _add_columns() -> None:
    zero = sa.text("0")
    columns: list[tuple[str, str, Any, Any]] = [
        ("gates", "open_beside_live", sa.Boolean(), sa.false()),
        ("batches", "condition", sa.Text(), sa.text("''")),
        ("chains", "gaps", sa.Integer(), zero),
        ("participants", "interruptions", sa.Integer(), zero),
        ("participants", "worked_s", sa.Double(), zero),
        ("participants", "has_place", sa.Boolean(), sa.true()),
    ]
    for table, name, kind, value in columns:
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=value))
    live = sa.text("cohort = 'live'")
    op.create_index(
        "one_live_batch",
        "batches",
        ["task", "object", "condition"],
        unique=True,
        sqlite_where=live,
        postgresql_where=live,
    )


def _add_tables() -> None:
    op.create_table(
        "uptimes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.Column("running", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uptimes")),
    )
    op.create_table(
        "logins",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_logins")),
    )
    op.create_table(
        "endings",
        sa.Column("claim", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("cohort", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("base_cents", sa.BigInteger(), nullable=False),
        sa.Column("bonus_cents", sa.BigInteger(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("changed_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("claim", name=op.f("pk_endings")),
    )
    op.create_table(
        "withdrawals",
        sa.Column("pseudonym", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=True),
        sa.Column("scrubbed", sa.Boolean(), nullable=False),
        sa.Column("changed_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("pseudonym", name=op.f("pk_withdrawals")),
    )
    op.create_table(
        "passwords",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("changed_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_passwords")),
    )


def _salt_claims(connection: sa.Connection, tables: sa.MetaData) -> None:
    """Also hash the codes of those who withdrew, as erasing now does."""
    people, participants, payouts, payments = (
        tables.tables[name] for name in ("people", "participants", "payouts", "payments")
    )
    study_id = connection.scalar(sa.text("SELECT value FROM facts WHERE name = 'study'")) or ""
    sessions = sa.select(*participants.c["id", "claim", "code"], people).join(people)
    known = set()
    for session in connection.execute(sessions).all():
        claim = fingerprint(session.claim, recruiter=session.recruiter, study_id=study_id)
        code = digest(session.code) if session.withdrawn_at else session.code
        connection.execute(
            participants.update().filter_by(code=session.code).values(claim=claim, code=code)
        )
        known.add(claim)
    paid = sa.select(payments.c.claim, payouts.c.recruiter_study).join(payouts)
    studies = dict(connection.execute(paid).all())
    for old, new in salt_claims(connection, studies, known=known).items():
        connection.execute(payments.update().filter_by(claim=old).values(claim=new))


def _record_endings(connection: sa.Connection, tables: sa.MetaData) -> None:
    """Those who were paid keep what they earned by the rule under which they were paid."""
    participants, batches, offers, payments, endings = (
        tables.tables[name] for name in ("participants", "batches", "offers", "payments", "endings")
    )
    paid = (
        sa.select(participants, *batches.c["task", "cohort", "design"], offers.c.content)
        .select_from(participants.join(batches).join(offers))
        .where(participants.c.outcome.is_not(None))
        .where(participants.c.claim.in_(sa.select(payments.c.claim)))
        .order_by(participants.c.id)
    )
    for session in {each.claim: each for each in connection.execute(paid)}.values():
        base_pay = Decimal(session.content["terms"]["base_pay"])
        if session.outcome == "left":
            base_pay *= Decimal(session.answered) / session.design["task"]["trials_per_participant"]
        ending = {name: getattr(session, name) for name in ("claim", "task", "cohort", "outcome")}
        ending["base_cents"] = _cents(base_pay)
        ending["bonus_cents"] = _cents(Decimal(session.bonus) / 10**6)
        connection.execute(endings.insert(), ending | {"approved": False, "changed_at": 1})


def _record_withdrawals(connection: sa.Connection) -> None:
    connection.exec_driver_sql(
        "INSERT INTO withdrawals (pseudonym, scrubbed, changed_at) "
        "SELECT pseudonym, false, withdrawn_at FROM people WHERE withdrawn_at IS NOT NULL"
    )
    connection.exec_driver_sql(
        "UPDATE people SET excluded_reason = NULL WHERE withdrawn_at IS NOT NULL"
    )


def _move_facts(connection: sa.Connection) -> None:
    connection.exec_driver_sql(
        "INSERT INTO passwords (name, hash, changed_at) "
        "SELECT 'dashboard', value, 0 FROM facts WHERE name = 'password'"
    )
    connection.exec_driver_sql("DELETE FROM facts WHERE name IN ('password', 'secret')")
    connection.execute(
        sa.text("INSERT INTO facts (name, value) VALUES ('secret', :secret), ('checked', '')"),
        {"secret": secrets.token_hex(32)},
    )


def _cents(money: Decimal) -> int:
    return int((100 * money).quantize(Decimal(1), ROUND_HALF_UP))
