"""viewchain's server beside the floor and Dallinger, all on loopback."""

import random
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

import numpy as np
import psutil

from benchmarks import contestants
from benchmarks.contestants import Contestant
from viewchain.app.cli.common import print_table

_PEER = "Dallinger", "PostgreSQL"
CLIENTS = 20
CROWD, HUMAN_PACE_S = 500, 15


@dataclass(frozen=True)
class Result:
    trials: int
    per_second: float
    cpu_ms: float  # of the server's own processes, a trial
    p99_ms: float  # of a trial; a participant's first includes their joining
    blank: int  # trials that came without a stimulus


def measure(
    starting: AbstractContextManager[Contestant], clients: int, seconds: float, pace_s: float = 0
) -> Result:
    """Clients work for ``seconds``, each waiting about ``pace_s`` between trials."""

    def trials() -> Iterator[bool]:
        while True:
            yield from contestant.participant()

    def client(number: int) -> list[tuple[float, bool]]:
        rng, work, done = random.Random(number), trials(), []
        wait = rng.uniform(0, pace_s)
        while time.perf_counter() + wait < start + seconds:
            time.sleep(wait)
            began, shown = time.perf_counter(), next(work)
            done.append((time.perf_counter() - began, shown))
            wait = pace_s * rng.uniform(0.5, 1.5)
        return done

    def cpu_seconds() -> float:
        parent = psutil.Process(contestant.server.process.pid)
        return sum(sum(each.cpu_times()[:2]) for each in [parent, *parent.children(recursive=True)])

    with starting as contestant, ThreadPoolExecutor(clients) as pool:
        time.sleep(3)  # for every worker to finish starting
        next(contestant.participant())
        start, cpu = time.perf_counter(), cpu_seconds()
        times, shown = np.array(
            [each for done in pool.map(client, range(clients)) for each in done]
        ).T
        elapsed, cpu = time.perf_counter() - start, cpu_seconds() - cpu
    p99 = 1000 * np.percentile(times, 99)
    return Result(
        len(times), len(times) / elapsed, 1000 * cpu / len(times), p99, int((shown == 0).sum())
    )


def run(options: Namespace) -> None:
    databases = {"SQLite": None} | (
        {"PostgreSQL": options.postgresql} if options.postgresql else {}
    )
    starters: dict[tuple[str, str], Callable[[], AbstractContextManager[Contestant]]] = {}
    if options.dallinger:
        starters[_PEER] = partial(contestants.dallinger, options.postgresql, options.dallinger)
    for database, url in databases.items():
        starters["Floor", database] = partial(contestants.floor, url)
        for chains in (500, 5000):
            starters[f"{chains} chains", database] = partial(contestants.viewchain, url, chains)

    # A machine's speed drifts, so the servers take turns, several times over.
    rounds = [
        {name: measure(start(), CLIENTS, options.seconds) for name, start in starters.items()}
        for _ in range(options.rounds)
    ]
    ranked = {
        name: sorted((r[name] for r in rounds), key=lambda r: r.per_second) for name in starters
    }
    results = {name: each[len(each) // 2] for name, each in ranked.items()}
    for database, url in databases.items():
        crowd = measure(contestants.viewchain(url, 500), CROWD, 4 * HUMAN_PACE_S, HUMAN_PACE_S)
        results[f"{CROWD} at a human pace", database] = crowd

    rows = []
    for name, result in results.items():
        row = [*name, f"{result.per_second:.1f}", f"{result.cpu_ms:.2f}", f"{result.p99_ms:.0f}"]
        row += [f"{result.blank} of {result.trials}", "", "", ""]
        if name in ranked:
            row[-3] = f"{ranked[name][0].per_second:.0f} to {ranked[name][-1].per_second:.0f}"
        if name[0].endswith("chains"):
            row[-2] = f"{result.cpu_ms / results['Floor', name[1]].cpu_ms:.2f}"
            row[-1] = (
                f"{result.per_second / results[_PEER].per_second:.1f}" if _PEER in results else ""
            )
        rows.append(row)
    figures = "Trials/s", "CPU ms", "p99 ms", "No stimulus", "Range of trials/s"
    print_table(("Server", "Database", *figures, "CPU / floor", "Speed / Dallinger"), rows)
