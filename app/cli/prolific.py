"""`viewchain prolific DIR ...`: working with Prolific through its API."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from viewchain.app.cli.common import StudyFolder, Yes, confirm, open_store
from viewchain.app.cli.paying import print_accounts
from viewchain.models.errors import InputError

if TYPE_CHECKING:
    from viewchain.experiments.people.ledger import Ledger
    from viewchain.experiments.people.prolific import Listing
    from viewchain.experiments.people.prolific_api import ProlificApi
    from viewchain.experiments.store.opening import Store

cli = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

_Studies = Annotated[
    list[str] | None,
    typer.Option("--study", metavar="ID", help="A Prolific study; by default, all drafted here."),
]


@dataclass(frozen=True)
class _Prolific:
    store: "Store"
    ledger: "Ledger"
    api: "ProlificApi"

    @classmethod
    def of(cls, context: typer.Context) -> "_Prolific":
        from viewchain.experiments.people.ledger import Ledger
        from viewchain.experiments.people.prolific_api import ProlificApi

        store = context.with_resource(open_store(context.obj))
        return cls(store, Ledger(store), ProlificApi())

    def study_ids(self, given: list[str] | None) -> list[str]:
        from viewchain.experiments.people.drafts import study_ids

        return study_ids(self.store, given or ())

    def listing(self, study_id: str) -> "Listing":
        from viewchain.experiments.people.prolific import listing

        found = listing(self.api, self.ledger, study_id)
        typer.echo(f"Study {study_id}:")
        if found.unlisted:
            names = ", ".join(each.session.row.pseudonym for each in found.unlisted)
            typer.echo(f"Not in Prolific's list, so never paid from here: {names}.")
        for account, status in found.listed:
            if account.session.finished and status in ("RETURNED", "TIMED-OUT"):
                typer.echo(
                    f"{account.payee} finished here, but is {status} there. To give them their "
                    "base pay, approve them on Prolific's site."
                )
        if found.strangers:
            typer.echo(f"Awaiting review, but unfinished here, so left to you: {found.strangers}.")
        return found


@cli.callback()
def prolific(context: typer.Context, folder: StudyFolder) -> None:
    """Draft, publish, approve and pay on Prolific, with the token in PROLIFIC_TOKEN."""
    context.obj = folder


@cli.command()
def draft(
    context: typer.Context,
    task: Annotated[str, typer.Option(help="Such as memory or naming.")],
    url: Annotated[str, typer.Option(help="The server's public address, as https://HOST.")],
    places: Annotated[
        int | None, typer.Option(min=1, help="By default, launch's estimate.")
    ] = None,
    approval_rate: Annotated[int, typer.Option(min=0, max=100, help="The least, in percent.")] = 95,
    object_name: Annotated[str | None, typer.Option("--object", help="By default, any.")] = None,
) -> None:
    """Make a draft study, which costs nothing until it is published."""
    from viewchain.experiments.design.study import load_study
    from viewchain.experiments.running.advertising import draft_on_prolific

    service = _Prolific.of(context)
    made = draft_on_prolific(
        service.api,
        load_study(context.obj),
        service.store,
        task,
        url=url,
        approval_rate=approval_rate,
        places=places,
        object_name=object_name,
    )
    phase = "live" if made.gate.is_live else "pilot"
    typer.echo(f"Drafted {made.id}: {made.places} places in the {phase} task.")
    if made.gate.door != "open":
        typer.echo(
            f"The task is {made.gate.door}. Before you publish: viewchain door {context.obj} open "
            f"--task {made.task}"
        )
    typer.echo(
        f"Look it over on Prolific, then: viewchain prolific {context.obj} publish {made.id}"
    )


@cli.command()
def publish(
    context: typer.Context, study_id: Annotated[str, typer.Argument()], yes: Yes = False
) -> None:
    """Publish a draft. Participants begin to arrive at once."""
    from viewchain.experiments.money import from_cents

    service = _Prolific.of(context)
    study = service.api.study(service.study_ids([study_id])[0])
    places, reward = study["total_available_places"], from_cents(round(study["reward"]))
    typer.echo(f"{places} places at {reward}: {places * reward} before bonuses and fees.")
    confirm("Publish?", yes=yes)
    service.api.publish(study_id)
    typer.echo(f"Published {study_id}.")


@cli.command()
def approve(context: typer.Context, studies: _Studies = None, yes: Yes = False) -> None:
    """Approve the submissions that finished here, which pays their base pay."""
    from viewchain.experiments.people import prolific

    service = _Prolific.of(context)
    for study_id in service.study_ids(studies):
        accounts = prolific.approvable(service.listing(study_id))
        if not accounts:
            typer.echo("Nobody is to be approved.")
            continue
        total = sum(each.session.base_pay for each in accounts)
        currency = accounts[0].session.batch.design.currency
        typer.echo(f"To approve: {len(accounts)}, for {total:.2f} {currency} before fees.")
        if flagged := [each.session.row.pseudonym for each in accounts if each.session.flags]:
            typer.echo(f"With flags, which `viewchain payments --all` shows: {', '.join(flagged)}.")
        confirm("Approve?", yes=yes)
        prolific.approve(service.api, service.ledger, accounts)
        typer.echo("Approved.")


@cli.command()
def pay(context: typer.Context, studies: _Studies = None, yes: Yes = False) -> None:
    """Pay bonuses, and dropouts' share of the base pay."""
    from viewchain.experiments.people import prolific

    service = _Prolific.of(context)
    for study_id in service.study_ids(studies):
        accounts = prolific.payable(
            service.api, service.ledger, study_id, service.listing(study_id)
        )
        print_accounts(accounts)
        if accounts:
            confirm("Pay this, plus Prolific's fees?", yes=yes)
            charged = prolific.pay(service.api, service.ledger, study_id, accounts)
            typer.echo(f"Paid. With fees, Prolific charges {charged}.")


@cli.command()
def reconcile(context: typer.Context) -> None:
    """Ask Prolific what became of payouts whose outcome is unknown."""
    from viewchain.experiments.people import prolific

    service = _Prolific.of(context)
    states = prolific.reconcile(service.api, service.ledger)
    for payout, state in states.items():
        typer.echo(f"Payout {payout} is {state}.")
    if "sent" in states.values():
        raise InputError(
            "Prolific does not show all of a sent payout. That can take minutes. If it never does, "
            "check there, and record it with `viewchain payments DIR --paid` or --not-paid"
        )
    typer.echo("No payout through the API is open.")
