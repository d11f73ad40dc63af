"""What all reports share: the look of figures, their files, and the page around them."""

import base64
import io
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from simulations.workers import Workers

WIDTH = 7.2  # inches: a journal page's two columns
INK, ACCENT, GRAY = "#1c2430", "#24519b", "#9aa3b1"
WARM = "#c8501e"
_DPI, _DPI_IN_PAGE = 300, 200

_ONE_AT_A_TIME = threading.Lock()  # Matplotlib's style is shared by a worker's threads.

K = TypeVar("K", bound=Hashable)

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": _DPI,
    "figure.dpi": _DPI,
}


@dataclass(frozen=True)
class Drawing:
    stem: str  # of its files
    draw: Callable[[], Figure]
    provenance: Sequence[str]


def save_figures(drawings: Mapping[K, Drawing], folder: Path, workers: Workers) -> dict[K, str]:
    """Write each as PDF and PNG, and return it as an address to put in a page."""
    folder.mkdir(exist_ok=True)
    rendered = workers.stream(_render, list(drawings.values()), "Drawing", pure_python=True)
    addresses = {}
    for (png, pdf, address), (key, drawing) in zip(rendered, drawings.items(), strict=True):
        (folder / f"{drawing.stem}.png").write_bytes(png)
        (folder / f"{drawing.stem}.pdf").write_bytes(pdf)
        addresses[key] = address
    return addresses


def _render(drawing: Drawing) -> tuple[bytes, bytes, str]:
    png, pdf = io.BytesIO(), io.BytesIO()
    with _ONE_AT_A_TIME, matplotlib.rc_context(_STYLE):
        figure = drawing.draw()
        # Figures travel without their report, so one of data that no person gave says so itself.
        if made := [kind for kind in ("simulated", "model-labelled") if kind in drawing.provenance]:
            figure.supxlabel(f"{' and '.join(made)} data", x=0.995, ha="right", size=6, color=GRAY)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
        matplotlib.rcParams["figure.constrained_layout.use"] = False
        figure.set_layout_engine(None)  # The layout is done; with an engine, saving draws twice.
        figure.savefig(pdf, format="pdf", dpi=_DPI_IN_PAGE, metadata={"CreationDate": None})
    picture = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    picture.save(png, "png", dpi=(_DPI, _DPI), compress_level=1)
    width, height = (side * _DPI_IN_PAGE // _DPI for side in size)
    smaller = picture.resize((width, height), Image.Resampling.HAMMING)
    return png.getvalue(), pdf.getvalue(), data_url(smaller, "webp", quality=85, method=1)


def data_url(picture: Image.Image, kind: str, **options: Any) -> str:
    content = io.BytesIO()
    picture.save(content, kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def write_page(template: str, path: Path, **values: Any) -> None:
    """Write one HTML file that needs no other."""
    pages = Environment(
        loader=PackageLoader("simulations"), autoescape=True, undefined=StrictUndefined
    )
    path.write_text(pages.get_template(template).render(values), "utf-8")
