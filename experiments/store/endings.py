"""Making sessions agree with the record of how they ended.

A session that was paid or approved must stay ended, with what it earned, even in a database that
goes back to a time when it was under way.
"""

from sqlalchemy import Connection, func, select

from viewchain.experiments.database.tables import Outcome, batches, endings, participants, payments


def apply_endings(connection: Connection) -> None:
    """Give each session the outcome that is on record for it."""
    _end_paid_sessions(connection)
    recorded = (
        select(participants.c.id, endings.c.outcome)
        .join(endings, endings.c.claim == participants.c.claim)
        .where(participants.c.outcome.is_distinct_from(endings.c.outcome))
    )
    for session_id, outcome in connection.execute(recorded).all():
        ended = participants.update().filter_by(id=session_id)
        connection.execute(ended.values(outcome=outcome, active_until=0))


def _end_paid_sessions(connection: Connection) -> None:
    """A receipt of revision 0001 says only what was paid. That is taken for all that was earned."""
    paid_without_ending = (
        select(payments.c.claim, batches.c.task, batches.c.cohort, func.max(payments.c.cents))
        .select_from(participants.join(batches))
        .join(payments, payments.c.claim == participants.c.claim)
        .where(participants.c.outcome.is_(None), payments.c.claim.not_in(select(endings.c.claim)))
        .group_by(payments.c.claim, batches.c.task, batches.c.cohort)
    )
    for claim, task, cohort, cents in connection.execute(paid_without_ending).all():
        ending = {"claim": claim, "task": task, "cohort": cohort, "outcome": Outcome.LEFT}
        earned = {"base_cents": 0, "bonus_cents": cents, "approved": False, "changed_at": 0}
        connection.execute(endings.insert(), ending | earned)
