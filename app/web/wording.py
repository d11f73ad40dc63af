"""A study's own text, as safe HTML."""

import re

from markdown_it import MarkdownIt
from markupsafe import Markup

from experiments.batches import Batch
from experiments.tasks import Json

_MARKDOWN = MarkdownIt("js-default")  # This preset shows any HTML in the source as text.


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def instructions(text: dict[str, str], batch: Batch) -> Markup:
    """The task's instructions, with the figures of the design that the participant is under."""
    values: Json = dict(batch.task, currency=batch.design.currency)
    values["max_bonus"] = f"{batch.task.max_bonus:.2f}"
    values |= {k[:-2] + "s": f"{v / 1000:g}" for k, v in values.items() if k.endswith("_ms")}
    template = text[f"{batch.task.name}_instructions"]
    return markdown(re.sub(r"\{(\w+)\}", lambda m: str(values.get(m[1], m[0])), template))
