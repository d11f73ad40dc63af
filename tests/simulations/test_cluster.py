"""A real Dask scheduler, with two worker processes that may not open the client's files."""

import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
import pytest
from distributed import Client

from benchmarks.processes import free_port
from benchmarks.simulated import write_dataset
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.design.creation import create_study
from viewchain.experiments.tasks.memory import Memory
from viewchain.experiments.tasks.naming import Naming
from viewchain.models import InputError, ViewModel
from viewchain.simulations.reporting import Drawing, save_figures
from viewchain.simulations.views.drawers import drawer_for
from viewchain.simulations.views.evidence import gather_names
from viewchain.simulations.views.naming_figures import viewspace
from viewchain.simulations.workers import Workers

BARRIER = """
import sys

def refuse(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and {folder!r} in str(arguments[0]):
        raise PermissionError("a worker has no way to the client's folder")

sys.addaudithook(refuse)
"""


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The client, the scheduler and the worker to kill. The other has a nanny, as by default."""
    (home := tmp_path / "client").mkdir()
    monkeypatch.chdir(home)
    port, started = free_port(), []
    address = f"tcp://127.0.0.1:{port}"

    def start(name, *arguments):
        (folder := tmp_path / name).mkdir()
        (folder / "barrier.py").write_text(BARRIER.format(folder=str(home)))
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0", "--preload", "barrier.py"]
        environment = os.environ | {"TMPDIR": str(folder)}
        started.append(
            psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        )
        return started[-1]

    def stop():
        for process in started:
            with suppress(psutil.NoSuchProcess):
                for each in [*process.children(recursive=True), process]:
                    each.kill()
            process.wait()

    with ExitStack() as stack:
        stack.callback(stop)
        scheduler = start("scheduler", "scheduler", "--port", str(port))
        start("steady", "worker", address, "--nthreads", "1")
        doomed = start(
            "doomed", "worker", address, "--nthreads", "1", "--no-nanny", "--name", "doomed"
        )
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield client, scheduler, doomed


def contents(folder):
    """Zip archives hold the time, so theirs are the arrays."""
    return {
        path.relative_to(folder): {name: array.tobytes() for name, array in np.load(path).items()}
        if path.suffix == ".npz"
        else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.mark.usefixtures("opengl")
def test_results_are_those_of_one_core_though_a_worker_dies(cluster, run, tmp_path, monkeypatch):
    (client, scheduler, doomed), home = cluster, tmp_path / "client"
    tasks = Memory(chains=30, iterations=6), Naming(views=150, names_per_view=3)
    write_dataset(home / "data", 0, {"shoe": tasks, "van": tasks})
    create_study(home / "study", ["teapot"])
    (home / "sizes.csv").write_text("item,size\n" + "".join(f"{n},{n}\n" for n in range(12)))
    rows = (f"{size},{n},w{n // size}\n" for size in (3, 4, 6) for n in range(12))
    (home / "names.csv").write_text("language,item,word\n" + "".join(rows))
    small = "--lattice-points 100 --fine-points 400 --bootstrap 100 --no-report"
    commands = [
        f"simulate data --beta 1.5 --beta 3 --sigma-s 0.2 --permutations 300 {small}",
        f"analyze data --rotations 100 {small}",
        "efficiency domain --features sizes.csv --variance 2 --naming names.csv --betas 50",
        "render study --object teapot --views 3 --size 64",
    ]

    def kill_at_work():
        while not done.is_set():
            workers = client.scheduler_info(n_workers=-1)["workers"]
            (worker,) = (address for address, each in workers.items() if each["name"] == "doomed")
            if client.processing([worker])[worker]:
                return doomed.kill()
            time.sleep(0.01)
        return None

    done = threading.Event()
    threading.Thread(target=kill_at_work, daemon=True).start()
    monkeypatch.setattr("viewchain.simulations.workers._CONNECT_S", 2)
    for number, command in enumerate(commands):
        run(*command.split(), "--out", f"there{number}", "--scheduler", client.scheduler.address)
        done.set()
        assert doomed.wait(5) == -9
        run(*command.split(), "--out", f"here{number}", "--jobs", 1)
        assert contents(home / f"there{number}") == contents(home / f"here{number}"), command

    workers = Workers(scheduler=client.scheduler.address)
    assert os.getpid() not in workers.map(lambda _: os.getpid(), range(3), "")
    with pytest.raises(PermissionError):
        workers.map(os.listdir, [str(home)], "")
    # Its MDS uses joblib itself, while other figures wait their turn.
    names = gather_names(read_dataset("data"), "shoe", ViewModel(lattice_points=50))
    draw = partial(viewspace, names, drawer_for(names.space))
    drawings = {n: Drawing(str(n), draw, ()) for n in range(2)}
    assert len(save_figures(drawings, home / "figures", workers)) == 2

    def lose_the_scheduler(results, *_):
        scheduler.kill()
        return results

    with pytest.raises(InputError, match="went away"):
        replace(workers, track=lose_the_scheduler).map(time.sleep, [5, 5], "")


def test_a_scheduler_that_is_not_there_is_named(run, data, tmp_path, monkeypatch):
    monkeypatch.setattr("viewchain.simulations.workers._CONNECT_S", 0.2)
    address = f"tcp://127.0.0.1:{free_port()}"
    said = run("analyze", data.folder, "--out", tmp_path, "--scheduler", address, fails=True)
    assert f"no Dask scheduler answers at {address}" in said
