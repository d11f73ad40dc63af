"""Offers: what someone who joins a task is told and promised.

An offer is stored once and never changed. Each participant points to theirs, so the consent text
that they agreed to and the pay that they were promised outlive any edit. A change to the fields of
`Offer` or `Terms` needs a migration of the stored offers.
"""

import time
from decimal import ROUND_CEILING, Decimal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, select

from viewchain.experiments.database.connection import add
from viewchain.experiments.database.tables import offers
from viewchain.experiments.design.recruiters import RECRUITERS
from viewchain.experiments.design.settings import Question, Terms
from viewchain.experiments.design.study import Study
from viewchain.experiments.design.wording import general_text
from viewchain.experiments.tasks import Json


class Offer(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str
    consent: str
    debrief: str
    text: dict[str, str]
    questions: tuple[Question, ...]
    recruiter: str
    desktop_only: bool
    fee_percent: Decimal
    terms: Terms

    @classmethod
    def of(cls, study: Study, task: str) -> "Offer":
        """What the study folder now says."""
        recruitment = study.settings.recruitment
        fee = recruitment.fee_percent
        return cls(
            title=study.settings.title,
            consent=study.consent,
            debrief=study.debrief,
            text=study.text,
            questions=study.settings.questions,
            recruiter=recruitment.recruiter,
            desktop_only=recruitment.desktop_only,
            fee_percent=RECRUITERS[recruitment.recruiter].fee_percent if fee is None else fee,
            terms=study.tasks[task].terms,
        )


def hourly_pay(offer: Offer, *, minutes: float) -> Decimal:
    """Return the base pay for an hour, if the task takes so long."""
    return round(offer.terms.base_pay * 60 / Decimal(str(minutes)), 2)


def underpayment(offer: Offer, currency: str, *, minutes: float) -> str | None:
    """Say how the base pay for so long falls short of the recruiter's minimum, if it does."""
    minimums = RECRUITERS[offer.recruiter].least_hourly_pay
    # A recruiter states its minimum only in the currencies that it pays in.
    least = minimums.get(currency, min(minimums.values(), default=Decimal(0)))
    enough = (least * Decimal(str(minutes)) / 60).quantize(Decimal("0.01"), ROUND_CEILING)
    if offer.terms.base_pay >= enough:
        return None
    return (
        f"pays {hourly_pay(offer, minutes=minutes)} {currency} an hour for {minutes:.0f} minutes, "
        f"and {offer.recruiter.capitalize()} asks for at least {least}; raise base_pay to {enough}"
    )


def all_offers(connection: Connection) -> dict[int, Offer]:
    return {row.id: _read(row.content) for row in connection.execute(select(offers)).all()}


def get_offer(connection: Connection, offer_id: int) -> Offer:
    return _read(connection.execute(select(offers.c.content).filter_by(id=offer_id)).scalar_one())


def store_offer(connection: Connection, offer: Offer) -> int:
    for offer_id, stored in all_offers(connection).items():
        if stored == offer:
            return offer_id
    return add(connection, offers, content=offer.model_dump(mode="json"), created_at=time.time())


def _read(content: Json) -> Offer:
    """Texts that a later release has added take their defaults."""
    return Offer.model_validate(content | {"text": general_text() | content["text"]})
