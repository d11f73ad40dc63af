"""Recruiters, which differ only in what their links carry and where they send people back to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from urllib.parse import parse_qsl, urlencode, urlsplit

from viewchain.experiments.refusals import Refused


@dataclass(frozen=True)
class Identity:
    """Who a link says that someone is."""

    recruiter: str
    person: str
    # Known only to that person, so someone who has just their id cannot take over their session.
    submission: str | None = None
    study: str | None = None


@dataclass(frozen=True)
class Recruiter:
    name: str
    # The link's parameters and their patterns, in the order of Identity: person, submission, study.
    parameters: tuple[tuple[str, str], ...] = ()
    pays_base: bool = False  # on approving a finished submission
    fee_percent: Decimal = Decimal(0)  # a cautious guess, for a study that gives none
    least_hourly_pay: Mapping[str, Decimal] = field(default_factory=dict)  # by currency
    short_ids: bool = False  # there are so few that all could be tried against a hash

    def identify(self, query: Mapping[str, str]) -> Identity | None:
        """None if the link carries none of this recruiter's ids."""
        if not any(name in query for name, _ in self.parameters):
            return None
        values = [query.get(name, "").strip() for name, _ in self.parameters]
        for (name, pattern), value in zip(self.parameters, values, strict=True):
            if not re.fullmatch(pattern, value, re.ASCII):
                raise Refused("bad_link", f"{name} is missing or malformed")
        return Identity(self.name, *values)

    def exit_url(self, url: str | None, code: str, person: str) -> str | None:
        """Where a finished participant goes. ``url`` and ``code`` are the study's own."""
        if self.name == "prolific":
            return f"https://app.prolific.com/submissions/complete?{urlencode({'cc': code})}"
        if self.name == "sona" and url:
            parts = urlsplit(url)
            query = dict(parse_qsl(parts.query)) | {"survey_code": person}
            return parts._replace(query=urlencode(query)).geturl()
        return url


_OPAQUE = r"[0-9A-Za-z][\w-]{5,63}"
RECRUITERS = {
    recruiter.name: recruiter
    for recruiter in (
        Recruiter("link"),
        Recruiter(
            "prolific",
            (("PROLIFIC_PID", "[0-9a-f]{24}"), ("SESSION_ID", _OPAQUE), ("STUDY_ID", _OPAQUE)),
            pays_base=True,
            fee_percent=Decimal(50),
            least_hourly_pay={"USD": Decimal("8.00"), "GBP": Decimal("6.00")},
        ),
        Recruiter(
            "connect",
            (("participantId", _OPAQUE), ("assignmentId", _OPAQUE), ("projectId", _OPAQUE)),
            pays_base=True,
            fee_percent=Decimal(50),
            least_hourly_pay={"USD": Decimal("7.50")},
        ),
        Recruiter("sona", (("survey_code", r"\d{1,12}"),), short_ids=True),
    )
}
