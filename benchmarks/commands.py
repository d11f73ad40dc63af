"""The time and memory of `analyze` and `simulate`, on eight simulated objects at the paper's size.

Run it as ``python -m benchmarks.commands [--seed S]``.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from app.cli.common import print_table
from benchmarks.simulated import write_dataset
from experiments.study import BUILT_IN
from experiments.tasks import Canonical, Memory, Naming

COMMANDS = ("analyze", "simulate", "simulate --object shoe --space so3")


def measure(command: str, data: Path, out: Path) -> tuple[str, str, str]:
    """Memory is the peak of all the command's processes together."""
    start, peak = time.perf_counter(), 0
    arguments = [sys.executable, "-m", "app", *command.split(), str(data), "--out", str(out)]
    process = psutil.Popen(arguments, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.2)
    if process.returncode:
        sys.exit(f"{command} failed")
    return command, f"{time.perf_counter() - start:.0f} s", f"{peak / 1e9:.1f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027, help="for the simulated data")
    tasks = {
        mesh.stem: (Memory(), Naming(), Canonical()) for mesh in sorted(BUILT_IN.glob("*.ply"))
    }
    with tempfile.TemporaryDirectory() as scratch:
        data = write_dataset(Path(scratch, "data"), parser.parse_args().seed, tasks)
        shutil.copytree(BUILT_IN, data / "objects")
        rows = [measure(each, data, Path(scratch, str(n))) for n, each in enumerate(COMMANDS)]
    print_table(("Command", "Time", "Memory"), rows)


if __name__ == "__main__":
    main()
