"""Why a participant's request is turned down. A refused request changes nothing."""

from typing import Literal

Reason = Literal[
    "invalid",  # the request is malformed
    "unknown",  # nobody has this token
    "missing",  # no such trial or task
    "no_bots",  # the task is live
    # Each of the rest has a text of its name in text.toml.
    "elsewhere",  # a later page load has taken over
    "bad_link",
    "desktop_only",
    "taken",  # this person has done it
    "ineligible",
    "withdrawn",  # this person has withdrawn their consent
    "busy",  # all the work that is left, or every place, is promised to others
    "full",
    "paused",
    "closed",
]


class Refused(Exception):
    def __init__(self, reason: Reason, detail: str = ""):
        super().__init__(detail or reason)
        self.reason = reason
