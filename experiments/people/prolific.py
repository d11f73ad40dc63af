"""Drafting, approving and paying on Prolific.

Ids in links are whatever a visitor typed. Money goes only to a session whose submission and
participant both stand in Prolific's own list for the study.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import urlencode

from viewchain.experiments import money
from viewchain.experiments.design.recruiters import RECRUITERS
from viewchain.experiments.design.wording import advert_key
from viewchain.experiments.files.blanks import fill
from viewchain.experiments.people.bulk_files import bulk_lines
from viewchain.experiments.people.ledger import Account, Ledger, State
from viewchain.experiments.people.prolific_api import (
    MAX_BONUSES_A_CALL,
    Declined,
    NoAnswer,
    ProlificApi,
)
from viewchain.experiments.people.roster import Session
from viewchain.experiments.recruitment.offers import Offer, underpayment
from viewchain.experiments.tasks import Json, Task
from viewchain.models.errors import InputError

# Prolific takes minutes to show a bonus, but shows a study's private name at once. A running total
# there tells even a study folder restored from an old copy that money is on its way.
_TOTAL = re.compile(r" ?\[bonuses sent: (\d+)\]")


@dataclass(frozen=True)
class Listing:
    """Our sessions in one Prolific study, by their status there."""

    listed: list[tuple[Account, str]]
    unlisted: list[Account]  # their link named the study, but Prolific has no such submission
    strangers: int  # submissions awaiting review that never finished here


def draft_of(
    conditions: list[Task],
    offer: Offer,
    *,
    currency: str,
    url: str,
    places: int,
    approval_rate: int,
    object_name: str | None,
) -> Json:
    """Return the body of a new Prolific study, for a task with each condition's settings."""
    task = conditions[0]
    if offer.recruiter != "prolific" or not offer.terms.completion_code:
        raise InputError(
            'study.toml needs recruiter = "prolific", and a completion_code in '
            f"[recruitment.{task.name}]"
        )
    if problem := underpayment(offer, currency, minutes=offer.terms.minutes):
        raise InputError(f"study.toml: [recruitment.{task.name}] {problem}")
    if not re.fullmatch(r"https://[\w.:-]+/?", url):
        raise InputError(f"--url is {url!r}; give the server's public address, as https://HOST")
    query = [f"{name}={{{{%{name}%}}}}" for name, _ in RECRUITERS["prolific"].parameters]
    query += [urlencode({"object": object_name})] if object_name else []
    code = {"code": offer.terms.completion_code, "code_type": "COMPLETED"}
    at_once = sum(each.people_at_once or 0 for each in conditions)
    limit = {"submissions_config": {"max_concurrent_submissions": at_once}}
    return {
        **(limit if all(each.people_at_once for each in conditions) else {}),
        "name": offer.title,
        "internal_name": f"viewchain {task.name} {object_name or ''}".strip(),
        "description": fill(offer.text[advert_key(task.name)], _figures(conditions, currency)),
        "external_study_url": f"{url.rstrip('/')}/{task.name}?{'&'.join(query)}",
        "prolific_id_option": "url_parameters",
        "completion_codes": [code | {"actions": [{"action": "MANUALLY_REVIEW"}]}],
        "total_available_places": places,
        "estimated_completion_time": max(1, round(offer.terms.minutes)),
        "reward": money.cents(offer.terms.base_pay),
        "device_compatibility": ["desktop", "tablet", "mobile"][: 1 if offer.desktop_only else 3],
        "filters": [
            {"filter_id": "approval_rate", "selected_range": {"lower": approval_rate, "upper": 100}}
        ],
    }


def _figures(conditions: list[Task], currency: str) -> dict[str, str]:
    """An advert must be true of every condition, so a figure that varies is given as a range."""
    each = [condition.figures(currency) for condition in conditions]
    figures = {}
    for key in each[0]:
        values = list(dict.fromkeys(own[key] for own in each))
        if len(values) > 1:
            values.sort(key=float)
        figures[key] = f"{values[0]}–{values[-1]}" if len(values) > 1 else values[0]
    return figures


def listing(api: ProlificApi, ledger: Ledger, study_id: str) -> Listing:
    """Match our sessions with Prolific's list, and record the approvals that it shows."""
    status = {(each.id, each.participant): each.status for each in api.submissions(study_id)}
    newly_approved = [
        account
        for key, account in _accounts_in(ledger, study_id).items()
        if status.get(key) == "APPROVED" and _could_be_approved(account.session)
    ]
    if newly_approved:
        ledger.note_approved(newly_approved)
    ours = _accounts_in(ledger, study_id)
    finished = {key for key, each in ours.items() if each.session.finished}
    return Listing(
        [(each, status[key]) for key, each in ours.items() if key in status],
        [each for key, each in ours.items() if key not in status and each.payee],
        sum(state == "AWAITING REVIEW" and key not in finished for key, state in status.items()),
    )


def approvable(found: Listing) -> list[Account]:
    return [
        each
        for each, status in found.listed
        if status == "AWAITING REVIEW" and each.session.finished
    ]


def approve(api: ProlificApi, ledger: Ledger, accounts: list[Account]) -> None:
    """Approve these submissions, which pays their base pay. Prolific pays that only once."""
    ledger.record_endings()  # First, so that no restore can make dropouts of them.
    for account in accounts:
        api.approve(account.session.row.submission)
    ledger.note_approved(accounts)


def payable(api: ProlificApi, ledger: Ledger, study_id: str, found: Listing) -> list[Account]:
    """What is owed, once the ledger has learnt of everything that Prolific has paid."""
    ledger.require_settled()
    totals = {}
    for account, status in found.listed:
        session = account.session
        # While a dropout's submission can still be approved, their base pay is undecided.
        undecided = not session.finished and status in ("RESERVED", "ACTIVE", "AWAITING REVIEW")
        if account.owed and not undecided and status != "REJECTED":
            totals[session.row.claim] = api.bonuses_paid(session.row.submission)
    ledger.note_paid_elsewhere(totals)

    marked = _TOTAL.search(api.study(study_id).get("internal_name") or "")
    if marked and int(marked[1]) > ledger.total_sent(study_id):
        raise InputError(
            f"more bonuses were sent for study {study_id} than this ledger knows of, as after "
            "a restore. Run this again once Prolific shows them. If it still refuses in an hour, "
            f"remove `{marked[0].strip()}` from the study's internal name on Prolific"
        )
    return [each for each in ledger.accounts() if each.session.row.claim in totals and each.owed]


def pay(api: ProlificApi, ledger: Ledger, study_id: str, accounts: list[Account]) -> Decimal:
    """Pay what these accounts are owed. Returns what Prolific charges, fees included."""
    charged = 0
    for start in range(0, len(accounts), MAX_BONUSES_A_CALL):
        group = accounts[start : start + MAX_BONUSES_A_CALL]
        (payout,) = ledger.reserve("api", [group])
        try:
            bulk = _set_up(api, study_id, group)
        except InputError:
            ledger.move(payout, State.RESERVED, State.RELEASED)
            raise
        ledger.move(payout, State.RESERVED, State.SENT)
        _send(api, ledger, study_id, payout, bulk["id"])
        charged += round(bulk["total_amount"])
    return money.from_cents(charged)


def reconcile(api: ProlificApi, ledger: Ledger) -> dict[str, State]:
    """Settle the API's open payouts as far as Prolific shows, and return their states."""
    states = {}
    for payout in ledger.unsettled():
        if payout.route != "api":
            continue
        states[payout.id] = State.RELEASED
        if payout.state == State.SENT:
            members = [each for each in ledger.members(payout.id) if each.payee]
            shown = [api.bonuses_paid(each.session.row.submission) >= each.paid for each in members]
            states[payout.id] = State.PAID if shown and all(shown) else State.SENT
        if states[payout.id] != payout.state:
            ledger.move(payout.id, State(payout.state), states[payout.id])
    return states


def _accounts_in(ledger: Ledger, study_id: str) -> dict[tuple[str, str], Account]:
    """By their submission and participant."""
    return {
        (each.session.row.submission, each.payee): each
        for each in ledger.accounts()
        if (each.session.row.recruiter, each.session.row.recruiter_study) == ("prolific", study_id)
    }


def _could_be_approved(session: Session) -> bool:
    return session.over and not session.approved


def _set_up(api: ProlificApi, study_id: str, group: list[Account]) -> Json:
    bulk = api.set_up_bonuses(
        study_id, bulk_lines((each.session.row.submission, each) for each in group)
    )
    cents = money.cents(sum((each.owed for each in group), Decimal(0)))
    if round(bulk.get("amount") or cents) != cents:
        raise InputError(f"Prolific read {cents} cents as {bulk['amount']}, so nothing was paid")
    return bulk


def _send(api: ProlificApi, ledger: Ledger, study_id: str, payout: str, bulk_id: str) -> None:
    try:
        name = _TOTAL.sub("", api.study(study_id).get("internal_name") or "")
        api.rename(study_id, f"{name} [bonuses sent: {ledger.total_sent(study_id)}]")
    except InputError:
        ledger.move(payout, State.SENT, State.FAILED)
        raise
    try:
        api.pay_bonuses(bulk_id)
    except Declined:
        ledger.move(payout, State.SENT, State.FAILED)
        raise
    except NoAnswer as error:
        raise NoAnswer(
            f"{error}\nPayout {payout} may or may not be paid. In a few minutes, run "
            "`viewchain prolific DIR reconcile`"
        ) from None
    ledger.move(payout, State.SENT, State.PAID)
