"""Writing a report as one HTML file."""

import base64
import io
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image


def data_url(picture: Image.Image, kind: str, **options: Any) -> str:
    """Return an address that holds the whole picture, in a format such as "png"."""
    content = io.BytesIO()
    picture.save(content, kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def write_page(template: str, path: Path, **values: Any) -> None:
    """Write one HTML file that needs no other."""
    pages = Environment(
        loader=PackageLoader("viewchain.simulations"), autoescape=True, undefined=StrictUndefined
    )
    pages.globals["layout_script"] = (files("viewchain.static") / "report-layout.js").read_text(
        "utf-8"
    )
    path.write_text(pages.get_template(template).render(values), "utf-8")
