"""Paying by a file, which the researcher takes to the recruiter."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from viewchain.experiments.files.output import replacing
from viewchain.experiments.people.ledger import Account, Ledger, State


def bulk_lines(payments: Iterable[tuple[str, Account]]) -> str:
    """Prolific's bulk format: ``id,4.25`` in whole currency units, with no header."""
    return "".join(f"{payee},{account.owed}\n" for payee, account in payments)


def write_bulk_files(ledger: Ledger, accounts: list[Account]) -> dict[Path, list[Account]]:
    """Reserve all that is owed, and write a file for each recruiter's study, or each cohort."""
    groups = defaultdict(list)
    for account in accounts:
        if account.owed:
            row = account.session.row
            groups[row.recruiter, row.recruiter_study or account.session.batch.cohort].append(
                account
            )
    written = {}
    for payout, group in zip(
        ledger.reserve("file", list(groups.values())), groups.values(), strict=True
    ):
        ledger.move(payout, State.RESERVED, State.SENT)
        written[bulk_file(ledger, payout)] = group
        ledger.folder.mkdir(0o700, exist_ok=True)  # The files hold recruiters' ids.
        with replacing(bulk_file(ledger, payout)) as path:
            path.write_bytes(bulk_lines((each.payee, each) for each in group).encode())
    return written


def settle(ledger: Ledger, payout_id: str, *, paid: bool) -> list[str]:
    """Record an outcome. The file goes, so that it cannot be used again by mistake.

    If this puts right a mistaken "not paid", a later file may hold the same sums. That file goes
    too. Returns the payouts of such files, which stay open, as they may have been paid already.
    """
    ledger.settle(payout_id, paid=paid)
    bulk_file(ledger, payout_id).unlink(missing_ok=True)
    repeats = [
        payout.id
        for payout in ledger.unsettled()
        if payout.route == "file" and any(each.overpaid for each in ledger.members(payout.id))
    ]
    for repeat in repeats:
        bulk_file(ledger, repeat).unlink(missing_ok=True)
    return repeats


def bulk_file(ledger: Ledger, payout_id: str) -> Path:
    return ledger.folder / f"{payout_id}.csv"
