"""Commands that leave people out, or erase them."""

from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import StudyFolder, Yes, confirm, open_store

if TYPE_CHECKING:
    from viewchain.experiments.people.ledger import Account


def exclude(
    folder: StudyFolder,
    who: Annotated[list[str], typer.Argument(help="Pseudonyms, recruiters' ids or codes.")],
    reason: Annotated[str, typer.Option(help="Kept, and exported.")] = "excluded",
    regrow: Annotated[bool, typer.Option("--regrow", help="Also cut their chains back.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Include them again.")] = False,
    yes: Yes = False,
) -> None:
    """Leave people's responses out of analyses. Nothing is deleted, and they are still paid."""
    from viewchain.experiments.people.excluding import exclude_people, find_people, include_people

    with open_store(folder) as store:
        chosen = find_people(store, who)
        cost = chosen.cost
        price = (
            f"their {cost.own:,} responses and {cost.others:,} built on them: "
            f"{(cost.own + cost.others) / (cost.of or 1):.1%} of the {cost.of:,} so far"
        )
        if regrow and not undo:
            typer.echo(f"Regrowing cuts {price}. That cannot be undone.")
            confirm("Exclude, and cut?", yes=yes)
        if undo:
            include_people(store, chosen)
        else:
            exclude_people(store, chosen, reason=reason, regrow=regrow)
    names = ", ".join(chosen.pseudonyms.values())
    typer.echo(f"{'Included again' if undo else 'Excluded'}: {names}.")
    if cost.own and not undo:
        again = "`viewchain launch` raises the cap to replace them."
        typer.echo(again if regrow else f"With --regrow, it would also cut {price}.")


def withdraw(
    folder: StudyFolder,
    who: Annotated[str, typer.Argument(help="A pseudonym, recruiter's id or code.")],
    yes: Yes = False,
) -> None:
    """Erase, for good, the data of someone who withdraws their consent."""
    from viewchain.experiments.people import withdrawal

    with open_store(folder) as store:
        found = withdrawal.find_withdrawal(store, who)
        if found.person:
            for account in found.accounts:
                _warn_of_unpaid(account)
            confirm(f"Erase all answers and ids of {found.pseudonym}, for good?", yes=yes)
        else:
            typer.echo(f"{found.pseudonym} has withdrawn already.")
        withdrawal.withdraw(store, found)
    typer.echo(f"Erased {found.pseudonym} from the database and its copies in {folder}.")
    for path in withdrawal.unread_backups(folder):
        typer.echo(f"{path} is not a plain backup, and may still hold them: delete or replace it.")
    for data in withdrawal.exports_holding(folder, found.pseudonym):
        typer.echo(f"The data set {data} still has their answers: export it again.")
    typer.echo("Any copies and exports that you keep elsewhere are yours to replace.")


def _warn_of_unpaid(account: "Account") -> None:
    task, currency = account.session.batch.task.name, account.session.batch.design.currency
    if account.unpaid:
        typer.echo(
            f"They have earned {account.unpaid} {currency} in {task} that is not yet paid. Once "
            "their id is erased, viewchain can no longer pay them."
        )
    if account.awaits_approval:
        typer.echo(
            f"Their base pay of {account.awaits_approval} {currency} for {task} is not known to "
            "be approved. Once their id is erased, viewchain can no longer approve them."
        )
