"""The settings of an endpoint, which can be made without the `remote` extra."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from viewchain.models import InputError
from viewchain.simulations import defaults


@dataclass(frozen=True)
class Connection:
    """How to reach an OpenAI-compatible endpoint."""

    base_url: str | None = None
    key_env: str | None = None  # the name of the variable that holds the key
    concurrency: int = defaults.CONCURRENCY
    timeout_s: float = defaults.TIMEOUT_S
    request: Mapping[str, Any] = field(default_factory=dict)  # over our fields; None removes one

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= defaults.MAX_CONCURRENCY:
            raise InputError(f"concurrency must be from 1 to {defaults.MAX_CONCURRENCY}")
        if not self.timeout_s >= defaults.MIN_TIMEOUT_S:
            raise InputError(f"the timeout must be at least {defaults.MIN_TIMEOUT_S} s")
