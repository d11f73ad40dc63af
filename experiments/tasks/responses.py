"""What a page sends back for a trial, and a task's judgement of it."""

import json
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

Json = dict[str, Any]
Milliseconds = Annotated[float, Field(ge=0)]

# Why an answer is not passed on, however good it is.
TOO_SOON = "too soon"  # it came before its trial could have been shown, and earns nothing
STRETCHED = "stretched"  # the page froze, and a timed phase went on too long


def encode_json(value: Any) -> str:
    """Return JSON. A task may use NumPy's numbers and arrays, which its ``rng`` gives."""
    return _ENCODER.encode(value)


def plain(value: Any) -> Any:
    """Return a NumPy number or array as Python's own, for a JSON encoder."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a task's data must be fit for JSON, and {type(value).__name__} is not")


_ENCODER = json.JSONEncoder(default=plain)


class Response(BaseModel):
    """What every response has. A task adds its own fields, and so checks what its page sends."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    response_ms: Milliseconds
    input: Literal["mouse", "touch", "pen", "keyboard", "mixed", "simulated"]


@dataclass(frozen=True)
class Verdict:
    """A task's judgement of one response.

    Attributes
    ----------
    response : dict
        The response as checked, which is stored.
    payload : dict or None
        What the chain's next participant gets. None rejects the response.
    credit : float
        The share of the trial's bonus that is earned. It is kept within 0 and 1.
    feedback : dict
        What the page is told, such as the size of the error.
    """

    response: Json
    payload: Json | None
    credit: float
    feedback: Json = field(default_factory=dict)

    @property
    def hit(self) -> bool:
        return self.payload is not None
