"""The time and memory of commands and pages, on simulated studies of several sizes."""

import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.filled_study import fill_study
from viewchain.app.cli.common import print_table
from viewchain.app.web import create_app
from viewchain.app.web.site import Site
from viewchain.experiments.design.creation import BUILT_IN
from viewchain.experiments.design.study import load_study
from viewchain.experiments.session.pilot import open_pilot
from viewchain.experiments.store.logins import log_in
from viewchain.experiments.store.opening import open_store

# Objects, and each one's share of the paper's 500 chains and 1,944 views.
SIZES = {"A tenth": (1, 0.1), "One object": (1, 1), "Ten times": (1, 10), "Eight objects": (8, 1)}
COMMANDS = (
    "--help",
    "status study",
    "payments study",
    "backup study",
    "export study --out data",
    "analyze data --out analysis",
    "simulate data --out fit",
    "efficiency views data --object camera --out efficiency",
    "learn iterate --learner nearest-neighbor --domain shepard --chains {chains} --out chains",
    "learn analyze chains --out again",
)
PAGES = ("/memory", "/dashboard", "/dashboard/people", "/dashboard/batches/2/kde.png")


def measure_command(command: str, folder: Path) -> str:
    """Memory is the peak of all the command's processes together."""
    start, peak = time.perf_counter(), 0
    arguments = [sys.executable, "-m", "viewchain", *command.split()]
    process = psutil.Popen(
        arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.02 + (time.perf_counter() - start) / 100)
    if process.returncode:
        sys.exit(f"{command} failed")
    return f"{time.perf_counter() - start:.1f} s, {peak / 1e9:.1f} GB"


def measure_pages(folder: Path) -> list[str]:
    study = load_study(folder)
    with open_store(folder) as store:
        site = Site.open(study, open_pilot(study, store.database, np.random.default_rng(0)))
    with site.store:
        with site.database.write() as connection:
            token = log_in(connection)
        client = create_app(site).test_client()
        with client.session_transaction("/dashboard") as session:
            session["_user_id"] = token

        def seconds(path: str) -> float:
            if client.get(path).status_code != 200:
                sys.exit(f"{path} did not load")
            return statistics.median(timeit.repeat(partial(client.get, path), number=1, repeat=9))

        return [f"{1000 * seconds(path):.0f} ms" for path in PAGES]


def run(options: Namespace) -> None:
    names, columns = sorted(path.stem for path in BUILT_IN.glob("*.ply")), []
    for objects, share in SIZES.values():
        with tempfile.TemporaryDirectory() as scratch:
            folder, chains = Path(scratch), round(20 * share * objects)
            fill_study(
                folder / "study",
                names[:objects],
                round(500 * share),
                round(1944 * share),
                options.seed,
            )
            timed = [measure_command(each.format(chains=chains), folder) for each in COMMANDS]
            columns.append(timed + measure_pages(folder / "study"))
    titles = [" ".join(command.split()[:2]) for command in COMMANDS] + list(PAGES)
    print_table(("", *SIZES), zip(titles, *columns, strict=True))
