"""The IB curve of the 330 color chips, against the textbook baseline and published solvers."""

import json
import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import textbook
from benchmarks.view_grid import timed
from viewchain.app.cli.common import print_table
from viewchain.experiments.dataset.wcs import read_wcs
from viewchain.models import ib_curve
from viewchain.models.arrays import Floats, normalize
from viewchain.models.efficiency import curve_betas
from viewchain.models.naming_systems import least_informative_source
from viewchain.simulations.color import ColorOptions

PEERS = {"embo": np.linspace(1.05, 1.25, 5), "dit": np.array([1.1])}  # what they finish in minutes


def against_textbook(source: Floats, meanings: Floats) -> tuple[list[str], bool]:
    betas = curve_betas()
    curve, ours = timed(lambda: ib_curve(source, meanings, betas))
    objective, theirs = timed(lambda: textbook.curve(source, meanings, betas))
    used = ((curve.objective - objective) / (0.001 * betas.clip(max=10))).max()
    return [f"{theirs:.1f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}", f"{used:.0%}"], used <= 1


def against_peer(
    name: str, venv: Path, source: Floats, meanings: Floats, threads: int
) -> list[str]:
    curve, ours = timed(lambda: ib_curve(source, meanings, PEERS[name]))
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            problem := Path(folder, "p.npz"), joint=source[:, None] * meanings, betas=PEERS[name]
        )
        command = [
            venv / "bin" / "python",
            Path(__file__).parent / "peers" / "ib_solvers.py",
            name,
            problem,
        ]
        limited = os.environ | {"OPENBLAS_NUM_THREADS": str(threads)}
        theirs = json.loads(subprocess.check_output(list(map(str, command)), env=limited))
    gaps = np.array(theirs["objective"]) - curve.objective
    seconds = theirs["seconds"]
    return [
        name,
        f"{seconds:.0f} s",
        f"{ours:.2f} s",
        f"{seconds / ours:,.0f}",
        f"{gaps.min():+.3f} to {gaps.max():+.3f}",
    ]


def run(options: Namespace) -> None:
    survey = read_wcs(options.wcs)
    answered = [each.counts for each in survey.languages if each.counts.any(axis=1).all()]
    source = np.mean([least_informative_source(normalize(each)) for each in answered], axis=0)
    meanings, uniform = ColorOptions().meanings(survey.chips), np.full(330, 1 / 330)
    cases = {
        "CIELAB, least informative": (source, meanings),
        "CIELUV with σ² = 500, uniform": (uniform, ColorOptions("luv", 500).meanings(survey.chips)),
    }
    with threadpool_limits(options.threads):
        rows = {name: against_textbook(*case) for name, case in cases.items()}
        header = "Case", "Textbook", "Ours", "Ratio", "F bound used"
        print_table(header, ([name, *row] for name, (row, _) in rows.items()))
        peers = list(PEERS) if options.peers else []
        print_table(
            ("Solver", "Theirs", "Ours", "Ratio", "Their F less ours, bits"),
            (
                against_peer(name, options.peers, source, meanings, options.threads)
                for name in peers
            ),
        )
    if not all(accurate for _, accurate in rows.values()):
        sys.exit("Outside the accuracy bound.")
