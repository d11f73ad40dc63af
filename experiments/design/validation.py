"""Checking one table of study.toml, and saying what is wrong in the file's own terms."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from viewchain.experiments.files.toml import unknown_key
from viewchain.models.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def validate(
    model: type[Model], table: Any, *, path: Path, at: str = "", other_keys: Collection[str] = ()
) -> Model:
    """Return a table as a model. Raises `InputError`, with a line for each mistake.

    ``at`` is the table's dotted name in the file. ``other_keys`` are those that it may also have,
    which the caller has taken out; a misspelt key may have meant one of them.
    """
    try:
        return model.model_validate(table)
    except ValidationError as invalid:
        lines = [f"{path}: {_explain(error, model, at, other_keys)}" for error in invalid.errors()]
        raise InputError("\n".join(lines)) from None


def require_table(value: Any, *, path: Path, at: str) -> dict[str, Any]:
    """Return a copy of what must be a table."""
    if not isinstance(value, dict):
        raise InputError(f"{path}: {at} must be a table, which begins with the line [{at}]")
    return dict(value)


def _explain(error: Any, model: Any, at: str, other_keys: Collection[str]) -> str:
    key = ".".join(filter(None, [at, *map(str, error["loc"])]))
    if error["type"] != "extra_forbidden":
        value = "" if isinstance(error["input"], dict) else f" is {error['input']!r:.60}"
        return f"{key}{value}: {error['msg'].removeprefix('Value error, ')}"
    *steps, _ = error["loc"]
    for step in steps:
        model = get_args(model)[0] if isinstance(step, int) else model.model_fields[step].annotation
    fields = [name for name in model.model_fields if name != "stimulus_kind"]
    return unknown_key(key, [*fields, *([] if steps else other_keys)])
