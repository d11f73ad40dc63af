"""What the results say of how they came about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from viewchain.simulations.learners.domains import Domain
from viewchain.simulations.records import record


@dataclass(frozen=True)
class RunRecord:
    command: str = "learn"  # One command's results never replace another's.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    prompts: Mapping[str, Any] | None = None

    def summary(
        self, domain: Domain | None, notes: Sequence[str] = (), **results: Any
    ) -> dict[str, Any]:
        """The contents of summary.json."""
        hashes, parameters = (domain.hashes, domain.parameters()) if domain else ({}, {})
        notes = [*self.notes, *notes]
        if domain and domain.chips and not domain.english:
            notes.append("English alignment is left out; --english gives the human naming for it.")
        about = record({**hashes, **self.hashes}, {**self.parameters, **parameters})
        return about | {"notes": notes, **results, "prompts": self.prompts}
