"""The calls that viewchain makes to Prolific's API, one at a time as Prolific asks."""

import os
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import urllib3

from viewchain.experiments import money
from viewchain.experiments.tasks import Json
from viewchain.models.errors import InputError

TIMEOUT_S = 60.0
MAX_BONUSES_A_CALL = 200


class Declined(InputError):
    """Prolific answered, and did not do it."""


class NoAnswer(InputError):
    """Prolific may or may not have done it."""


@dataclass(frozen=True)
class Submission:
    id: str
    participant: str
    status: str


class ProlificApi:
    def __init__(self) -> None:
        token = os.environ.get("PROLIFIC_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError("set PROLIFIC_TOKEN to an API token from your Prolific account")
        self._base = os.environ.get("PROLIFIC_API_URL", "https://api.prolific.com/api/v1").rstrip(
            "/"
        )
        self._http = urllib3.PoolManager(headers={"Authorization": f"Token {token}"})

    def draft(self, study: Json) -> Json:
        return self._call("POST", "studies", study)

    def study(self, study_id: str) -> Json:
        return self._call("GET", f"studies/{study_id}")

    def rename(self, study_id: str, internal_name: str) -> None:
        self._call("PATCH", f"studies/{study_id}", {"internal_name": internal_name})

    def publish(self, study_id: str) -> None:
        self._call("POST", f"studies/{study_id}/transition", {"action": "PUBLISH"})

    def submissions(self, study_id: str) -> list[Submission]:
        found, page, more = [], 0, True
        while more:
            page += 1
            query = f"?study={study_id}&ordering=started_at&page_size=200&page={page}"
            reply = self._call("GET", "submissions", query=query)
            found += [
                Submission(s["id"], s["participant_id"], s["status"]) for s in reply["results"]
            ]
            more = bool(((reply.get("_links") or {}).get("next") or {}).get("href"))
        return found

    def bonuses_paid(self, submission_id: str) -> Decimal:
        paid = self._call("GET", f"submissions/{submission_id}").get("bonus_payments") or []
        return money.from_cents(round(sum(paid)))

    def approve(self, submission_id: str) -> None:
        self._call("POST", f"submissions/{submission_id}/transition", {"action": "APPROVE"})

    def set_up_bonuses(self, study_id: str, lines: str) -> Json:
        """Pays nothing."""
        body = {"study_id": study_id, "csv_bonuses": lines.strip()}
        return self._call("POST", "submissions/bonus-payments", body)

    def pay_bonuses(self, bulk_id: str) -> None:
        """Pays again each time that it is called."""
        self._call("POST", f"bulk-bonus-payments/{bulk_id}/pay", parse=False)

    def _call(
        self, method: str, path: str, body: Json | None = None, query: str = "", parse: bool = True
    ) -> Any:
        # Only reading is ever retried.
        retries = urllib3.Retry(
            3, redirect=False, status_forcelist=(429, 502, 503), backoff_factor=0.5
        )
        try:
            reply = self._http.request(
                method,
                f"{self._base}/{path}/{query}",
                json=body,
                timeout=TIMEOUT_S,
                retries=method == "GET" and retries,
            )
            if 200 <= reply.status < 300:
                return reply.json() if parse else None
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise NoAnswer(f"no usable answer from Prolific to {path}: {error}") from None
        failure = Declined if reply.status in (400, 401, 403, 404) else NoAnswer
        said = reply.data[:500].decode(errors="replace")
        raise failure(f"Prolific answered {path} with {reply.status}: {said}")
