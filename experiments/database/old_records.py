"""The records of a study folder of revision 0001: payouts/*.json and withdrawn.txt."""

import json
from pathlib import Path

from sqlalchemy import Connection, select

from viewchain.experiments.database import records
from viewchain.experiments.database.connection import get_fact
from viewchain.experiments.database.fingerprints import fingerprint
from viewchain.experiments.database.tables import offers, participants
from viewchain.models.errors import InputError

_WITHDRAWN = "withdrawn.txt"


def old_files(folder: Path) -> list[Path]:
    """Return those of these files that are still there."""
    return [*folder.glob("payouts/*.json"), *folder.glob(_WITHDRAWN)]


def merge_old_files(connection: Connection, folder: Path) -> None:
    """Bring what they say into the database."""
    for path in old_files(folder):
        if path.name == _WITHDRAWN:
            rows = [
                {"pseudonym": name, "fingerprint": None, "scrubbed": False, "changed_at": 0}
                for name in set(path.read_text("utf-8").split())
            ]
            records.merge(connection, {"withdrawals": rows})
        else:
            _merge_receipt(connection, path)


def _merge_receipt(connection: Connection, path: Path) -> None:
    try:
        receipt = json.loads(path.read_text("utf-8"))
        payout, cents = receipt["payout"], receipt["cents"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a receipt as viewchain wrote it; move it away") from None
    salted = salt_claims(
        connection,
        dict.fromkeys(cents, payout["recruiter_study"]),
        known=set(connection.scalars(select(participants.c.claim))),
    )
    lines = [
        {"payout_id": payout["id"], "claim": salted[old], "cents": cents[old]} for old in cents
    ]
    records.merge(connection, {"payouts": [payout], "payments": lines})


def salt_claims(
    connection: Connection, studies: dict[str, str | None], *, known: set[str]
) -> dict[str, str]:
    """Turn the unsalted claims of payments into today's.

    Parameters
    ----------
    studies
        Each unsalted claim, and the recruiter's study under which it was paid.
    known
        The sessions' claims, salted already.
    """
    study_id = get_fact(connection, "study") or ""
    recruiters = {offer["recruiter"] for offer in connection.scalars(select(offers.c.content))}
    salted = {}
    for old, recruiter_study in studies.items():
        # A payment does not name its recruiter. Only SONA's claims are hashed another way.
        salted[old] = fingerprint(old, recruiter="link", study_id=study_id)
        if salted[old] not in known and "sona" in recruiters and not recruiter_study:
            salted[old] = fingerprint(old, recruiter="sona", study_id=study_id)
    return salted
