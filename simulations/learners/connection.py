"""The settings of an endpoint, which can be made without the `remote` extra."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Connection:
    """How to reach an OpenAI-compatible endpoint."""

    base_url: str | None = None
    key_env: str | None = None  # the name of the variable that holds the key
    concurrency: int = 4
    timeout_s: float = 120
    request: Mapping[str, Any] = field(default_factory=dict)  # over our fields; None removes one
