"""The command that shows what is owed, and pays by file."""

from collections import defaultdict
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import StudyFolder, Yes, confirm, open_store, print_table

if TYPE_CHECKING:
    from viewchain.experiments.people.ledger import Account, Ledger

_Payout = Annotated[str | None, typer.Option(metavar="PAYOUT", help="Record this outcome.")]
_HEADER = (
    *("Participant", "Id", "Cohort", "Task", "State"),
    *("Base", "Bonus", "By approval", "Paid or sent", "Owed", "Flags"),
)


def payments(
    folder: StudyFolder,
    everyone: Annotated[
        bool, typer.Option("--all", help="Also those who are owed nothing.")
    ] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Reserve what is owed, and write it as bulk files.")
    ] = False,
    paid: _Payout = None,
    not_paid: _Payout = None,
    yes: Yes = False,
) -> None:
    """List what is owed, dropouts included, and keep the ledger of what is paid."""
    from viewchain.experiments.people.ledger import Ledger

    with open_store(folder, only_to_read=not (write or paid or not_paid)) as store:
        ledger = Ledger(store)
        if paid:
            _settle(ledger, paid, paid=True, yes=yes)
        if not_paid:
            _settle(ledger, not_paid, paid=False, yes=yes)
        if not (paid or not_paid):
            _list(ledger, everyone=everyone, write=write)


def print_accounts(accounts: list["Account"], *, only_owed: bool = False) -> None:
    """Print a table of these accounts, and the total that is owed."""
    shown = [each for each in accounts if each.owed or not only_owed]
    print_table(_HEADER, map(_row, shown))
    totals = defaultdict[str, Decimal](Decimal)
    for account in accounts:
        totals[account.session.batch.design.currency] += account.owed
    owed = " and ".join(f"{total:.2f} {currency}" for currency, total in totals.items())
    typer.echo(f"Owed in all, beyond what approval pays: {owed or '0.00'}")


def _row(account: "Account") -> list[object]:
    session = account.session
    state = "withdrew" if session.row.withdrawn_at else session.state
    if session.row.excluded_reason:
        state += ", excluded"
    return [
        *(session.row.pseudonym, account.payee, session.batch.cohort, session.batch.task.name),
        *(state, session.base_pay, session.bonus, session.paid_by_approval),
        *(account.paid, account.owed, ", ".join(session.flags)),
    ]


def _list(ledger: "Ledger", *, everyone: bool, write: bool) -> None:
    from viewchain.experiments.money import from_cents
    from viewchain.experiments.people.bulk_files import write_bulk_files

    accounts = ledger.accounts()
    print_accounts(accounts, only_owed=not everyone)
    if flagged := sum(bool(each.session.flags) for each in accounts):
        typer.echo(f"Sessions with flags: {flagged}. --all shows them, owed anything or not.")
    if waiting := sum(not each.session.over for each in accounts):
        typer.echo(
            f"Not yet payable, since they may still finish: {waiting}. Someone has left once they "
            "are silent for an hour while the server runs, or for a day in any case."
        )
    proviso = ", if the open payouts below are paid" if ledger.unsettled() else ""
    for account in accounts:
        if account.overpaid:
            name = account.session.row.pseudonym
            typer.echo(f"{name} is overpaid by {account.overpaid}{proviso}.")
    if write:
        for path, group in write_bulk_files(ledger, accounts).items():
            row, cohort = group[0].session.row, group[0].session.batch.cohort
            typer.echo(f"Wrote {path}, for {row.recruiter_study or cohort} ({row.recruiter})")
    if payouts := ledger.payouts():
        typer.echo()
        print_table(
            ("Payout", "Route", "Study", "Amount", "State"),
            (
                (p.id, p.route, p.recruiter_study or "", from_cents(p.cents), p.state)
                for p in payouts
            ),
        )
    if ledger.unsettled():
        typer.echo(
            "Nothing more can be paid until each reserved or sent payout is recorded, with "
            "--paid PAYOUT or --not-paid PAYOUT."
        )


def _settle(ledger: "Ledger", payout_id: str, *, paid: bool, yes: bool) -> None:
    from viewchain.experiments.money import from_cents
    from viewchain.experiments.people.bulk_files import settle
    from viewchain.experiments.people.ledger import State

    payout = ledger.payout(payout_id)
    amount = from_cents(payout.cents)
    if payout.state == State.PAID and not paid:
        confirm(f"Payout {payout_id} is on record as paid. Make its {amount} owed again?", yes=yes)
    repeats = settle(ledger, payout_id, paid=paid)
    if paid:
        typer.echo(f"Payout {payout_id} is recorded as paid.")
    else:
        typer.echo(
            f"Payout {payout_id} is recorded as not paid, so its {amount} is owed again. If that "
            f"is a mistake, --paid {payout_id} puts it right."
        )
    for repeat in repeats:
        typer.echo(
            f"Payout {repeat} would pay the same people again, so its file is removed. Record it "
            f"with --not-paid {repeat}; or with --paid, if you have used the file already."
        )
