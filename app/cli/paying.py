"""The command that shows what is owed, and pays by file."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import StudyFolder, open_study, print_table

if TYPE_CHECKING:
    from experiments.payments.ledger import Account

_Payout = Annotated[str | None, typer.Option(metavar="PAYOUT", help="Record this outcome.")]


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
) -> None:
    """List what is owed, dropouts included, and keep the ledger of what is paid."""
    from experiments.money import from_cents
    from experiments.payments import bulk_files
    from experiments.payments.ledger import Ledger

    study, database = open_study(folder)
    ledger, currency = Ledger(database, folder), study.settings.currency
    if paid or not_paid:
        for payout, outcome in ((paid, True), (not_paid, False)):
            if payout:
                bulk_files.settle(ledger, payout, outcome)
                typer.echo(f"Payout {payout} is recorded as {'paid' if outcome else 'not paid'}.")
        return

    accounts = ledger.accounts()
    print_accounts([each for each in accounts if everyone or each.owed], currency)
    if waiting := sum(each.session.state in ("working", "away") for each in accounts):
        typer.echo(f"Not yet payable, since they may still finish: {waiting}.")
    if write:
        for path, group in bulk_files.write_bulk_files(ledger, accounts).items():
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


def print_accounts(accounts: list["Account"], currency: str) -> None:
    header = (
        "Participant",
        "Id",
        "Cohort",
        "Task",
        "State",
        "Base",
        "Bonus",
        "By approval",
        "Paid",
        "Owed",
    )
    rows = []
    for each in accounts:
        session = each.session
        state = "withdrew" if session.row.withdrawn_at else session.state
        state += ", excluded" * bool(session.row.excluded_reason)
        who = (
            session.row.pseudonym,
            each.payee,
            session.batch.cohort,
            session.batch.task.name,
            state,
        )
        rows.append(
            (*who, session.base_pay, session.bonus, session.paid_by_approval, each.paid, each.owed)
        )
    if rows:
        print_table(header, rows)
    total = sum(each.owed for each in accounts)
    typer.echo(f"Owed in all, beyond what approval pays: {total:.2f} {currency}")
