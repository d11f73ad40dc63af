"""Drawing figures, and saving them as files and for a page."""

import io
import logging
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from viewchain.simulations.reporting import fonts
from viewchain.simulations.reporting.panels import Picture, cut_for_page
from viewchain.simulations.reporting.style import (
    DPI_IN_FILE,
    DPI_IN_PAGE,
    GRAY,
    SMALLEST_TEXT,
    STYLE,
)
from viewchain.simulations.workers import Workers

_ONE_AT_A_TIME = threading.Lock()  # Matplotlib's style is shared by a worker's threads.
_log = logging.getLogger("viewchain")

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn, perhaps in another process."""

    stem: str  # of its files
    draw: Callable[[], Figure]
    provenance: Sequence[str]


@dataclass(frozen=True)
class _Rendered:
    png: bytes
    pdf: bytes
    picture: Picture
    missing_characters: set[str]  # those that no installed font has


def save_figures(drawings: Mapping[K, Drawing], folder: Path, workers: Workers) -> dict[K, Picture]:
    """Write each figure as PDF and PNG, and return it in the form that a page shows.

    Parameters
    ----------
    drawings
        Each makes a `panel_figure`, or a plain figure. A plain one that is wider than half of
        `WIDTH` scrolls sideways on a phone.
    folder
        Where the files go.
    workers
        Who draws them.

    Returns
    -------
    dict
        Under the keys of ``drawings``, what the macro `figure` of parts.html takes.
    """
    folder.mkdir(exist_ok=True)
    results = workers.stream(_render, list(drawings.values()), "Drawing", pure_python=True)
    pictures = {}
    missing_characters: set[str] = set()
    for rendered, (key, drawing) in zip(results, drawings.items(), strict=True):
        (folder / f"{drawing.stem}.png").write_bytes(rendered.png)
        (folder / f"{drawing.stem}.pdf").write_bytes(rendered.pdf)
        pictures[key] = rendered.picture
        missing_characters |= rendered.missing_characters
    if missing_characters:
        _log.warning(fonts.missing_font_message(missing_characters))
    return pictures


def _render(drawing: Drawing) -> _Rendered:
    with _ONE_AT_A_TIME, matplotlib.rc_context(STYLE):
        with fonts.noting_missing_characters() as unusual:
            figure, pixels = _draw(drawing)
        with fonts.noting_missing_characters() as missing:
            if unusual:
                # A text gets its fonts when it is made, so the whole figure is made again.
                usual_families = matplotlib.rcParams["font.family"]
                matplotlib.rcParams["font.family"] = usual_families + fonts.families_with(unusual)
                figure, pixels = _draw(drawing)
                fonts.draw_as_outlines(figure, unusual)
            picture = cut_for_page(figure, pixels)
            pdf = _as_pdf(figure)
    png = io.BytesIO()
    pixels.save(png, "png", dpi=(DPI_IN_FILE, DPI_IN_FILE), compress_level=1)
    return _Rendered(png.getvalue(), pdf, picture, missing)


def _draw(drawing: Drawing) -> tuple[Figure, Image.Image]:
    figure = drawing.draw()
    # Figures travel without their report, so one of data that no person gave says so itself.
    if made := [kind for kind in ("simulated", "model-labelled") if kind in drawing.provenance]:
        stamp = f"{' and '.join(made)} data"
        figure.supxlabel(stamp, x=0.995, ha="right", size=SMALLEST_TEXT, color=GRAY)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return figure, Image.frombuffer("RGBA", size, pixels).convert("RGB")


def _as_pdf(figure: Figure) -> bytes:
    pdf = io.BytesIO()
    with matplotlib.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)  # The layout is done; with an engine, saving draws twice.
        figure.savefig(pdf, format="pdf", dpi=DPI_IN_PAGE, metadata={"CreationDate": None})
    return pdf.getvalue()
