"""Every answer to a memory chain, passed on or not, from trials.csv."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from experiments.dataset.folder import by_object
from experiments.dataset.names import fold
from experiments.dataset.tables import MISSING, read_table
from experiments.dataset.views import QUATERNION, read_quaternions
from models.arrays import Floats

_STIMULUS = [f"stimulus_{column}" for column in QUATERNION]


@dataclass(frozen=True)
class Attempts:
    stimuli: Floats  # (attempts, 4)
    errors_deg: Floats
    rejected: np.ndarray


def read_attempts(path: Path) -> dict[str, Attempts]:
    """By each object's folded name. Practice, fillers and excluded people are left out."""
    needed = ("task", "object", "kind", "status", "error_deg", *_STIMULUS)
    table = read_table(path, needed, ["excluded"])

    def among(column: str, *values: str) -> np.ndarray:
        return np.array([cell.casefold() in values for cell in table.cells[column]], bool)

    table = table.only(
        among("task", "memory")
        & among("kind", "chain")
        & among("status", "accepted", "rejected")
        & ~table.switches("excluded")
        & ~among(_STIMULUS[0], *MISSING)  # erased with a withdrawn consent
    )
    stimuli, errors = read_quaternions(table, _STIMULUS), table.numbers("error_deg")
    rejected = among("status", "rejected")
    return {
        fold(name): Attempts(stimuli[rows], errors[rows], rejected[rows])
        for name, rows in by_object(table)
    }
