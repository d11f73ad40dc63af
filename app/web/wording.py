"""A study's own text, as safe HTML."""

from markdown_it import MarkdownIt
from markupsafe import Markup

_MARKDOWN = MarkdownIt("js-default")  # This preset shows any HTML in the source as text.


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))
