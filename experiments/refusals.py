"""Why a participant's request is turned down. A refused request changes nothing."""

from typing import Literal

Reason = Literal[
    "invalid",  # the request is malformed
    "unknown",  # nobody has this token
    "missing",  # no such trial, task or object
    "elsewhere",  # a later page load has taken over
    "full",  # no work is left
]


class Refused(Exception):
    def __init__(self, reason: Reason, detail: str = ""):
        super().__init__(detail or reason)
        self.reason = reason
