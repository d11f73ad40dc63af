"""The files that the analysis of color naming writes."""

from pathlib import Path

from viewchain.experiments.dataset.wcs import chip_items
from viewchain.experiments.files.output import staged
from viewchain.simulations.color.evaluation import ColorEvaluation
from viewchain.simulations.efficiency.results import write_tables
from viewchain.simulations.workers import Workers


def write_color(
    found: ColorEvaluation,
    out: Path | str,
    report: bool = True,
    workers: Workers | None = None,
) -> None:
    """Write the tables; with ``report``, that and its figures."""
    with staged(Path(out), "color") as folder:
        numbers = found.details()
        write_tables(found.evaluation, chip_items(found.chips), numbers, folder)
        if report:  # Matplotlib is slow to import, and the tables do without it.
            from viewchain.simulations.color.report import write_report

            write_report(found, numbers, folder, workers or Workers())
