"""Offers: what someone who joins a task is told and promised.

An offer is stored once and never changed. Each participant points to theirs, so the consent text
that they agreed to and the pay that they were promised outlive any edit.
"""

import time
from decimal import Decimal
from enum import StrEnum

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, select

from experiments.database import AnyRow
from experiments.recruiters import RECRUITERS
from experiments.settings import Question, Terms
from experiments.study import Study
from experiments.tables import gates, offers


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
            terms=getattr(recruitment, task),
        )


class Door(StrEnum):
    """Whether a task takes new participants. Those at work can always finish."""

    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


def all_offers(connection: Connection) -> dict[int, Offer]:
    return {row.id: Offer.model_validate(row.content) for row in connection.execute(select(offers))}


def get_offer(connection: Connection, offer_id: int) -> Offer:
    return Offer.model_validate(connection.scalar(select(offers.c.content).filter_by(id=offer_id)))


def store_offer(connection: Connection, offer: Offer) -> int:
    for offer_id, stored in all_offers(connection).items():
        if stored == offer:
            return offer_id
    values = {"content": offer.model_dump(mode="json"), "created_at": time.time()}
    return connection.execute(offers.insert().returning(offers.c.id), values).scalar_one()


def get_gate(connection: Connection, task: str) -> AnyRow:
    """A task's ``door`` and, once it is launched, its ``offer_id``, ``places`` and ``cap``."""
    return connection.execute(select(gates).filter_by(task=task)).one()


def set_gate(connection: Connection, task: str, **values: object) -> None:
    connection.execute(gates.update().where(gates.c.task == task), values)
