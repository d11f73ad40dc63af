"""A study's own text, as safe HTML."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from experiments.batches import Batch
from experiments.study import fill

_MARKDOWN = MarkdownIt("js-default")  # This preset shows any HTML in the source as text.


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def instructions(text: dict[str, str], batch: Batch) -> Markup:
    """The task's instructions, with the figures of the design that the participant is under."""
    figures = batch.task.figures(batch.design.currency)
    return markdown(fill(text[f"{batch.task.name}_instructions"], figures))
