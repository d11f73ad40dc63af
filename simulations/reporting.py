"""What all reports share: the look of figures, their files, and the page around them."""

import base64
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from PIL import Image

WIDTH = 7.2  # inches: a journal page's two columns
INK, ACCENT, GRAY = "#1c2430", "#24519b", "#9aa3b1"

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 300,
}


def save_figure(draw: Callable[[], Figure], stem: Path, provenance: Sequence[str]) -> str:
    """Write a figure as PDF and PNG, and return it as an address to put in a page.

    Figures travel without their report, so one of data that no person gave says so itself.
    """
    stem.parent.mkdir(exist_ok=True)
    png = stem.with_name(f"{stem.name}.png")
    with matplotlib.rc_context(_STYLE):
        figure = draw()
        if made := [kind for kind in ("simulated", "model-labelled") if kind in provenance]:
            figure.supxlabel(f"{' and '.join(made)} data", x=0.995, ha="right", size=6, color=GRAY)
        figure.savefig(png)
        figure.set_layout_engine("none")
        figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    with Image.open(png) as picture:
        return data_url(picture)


def data_url(picture: Image.Image) -> str:
    content = io.BytesIO()
    picture.save(content, "webp", quality=90, method=2)
    return "data:image/webp;base64," + base64.b64encode(content.getvalue()).decode()


def write_page(template: str, path: Path, **values: Any) -> None:
    """Write one HTML file that needs no other."""
    pages = Environment(
        loader=PackageLoader("simulations"), autoescape=True, undefined=StrictUndefined
    )
    path.write_text(pages.get_template(template).render(values), "utf-8")
