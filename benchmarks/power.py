"""How many chains it takes to name the true theory 80% of the time.

Run it as ``python -m benchmarks.power [--released CHECKOUT] [--sets N]``. With a checkout of commit
f256559, its contest of held-out r is run on the same data sets.
"""

import argparse
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from app.cli.common import print_table
from benchmarks.worlds import STRENGTHS, TRUTHS, World, shared_world
from simulations.workers import Workers

KINDS = ("ib", "nameability", "frequency", "equal faces")
SIZES = (25, 50, 100, 200, 400, 800, 1600, 3200)
GOAL = 0.8
_OBJECTS = 4  # each with its own names, among which the data sets are shared out

Method = Callable[[World, int, int], list[str]]


def by_steps(world: World, chains: int, sets: int) -> list[str]:
    world = shared_world(world)
    return [world.contest(world.data(chains, seed)).winner for seed in range(sets)]


def by_densities(checkout: Path, world: World, chains: int, sets: int) -> list[str]:
    naming = world.without_memory.naming["object"]
    memories = [world.data(chains, seed).memory["object"] for seed in range(sets)]
    arrays = (
        (naming.views, naming.words, naming.counts),
        world.without_memory.canonical["object"].views,
        [(astuple(memory.nodes), memory.views) for memory in memories],
    )
    finished = subprocess.run(
        [sys.executable, Path(__file__).parent / "peers" / "density_contest.py"],
        input=pickle.dumps(arrays),
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.PIPE,
        check=True,
    )
    return finished.stdout.decode().split()


def success_rates(
    method: Method, kind: str, bias_share: float, sets: int, seed: int
) -> list[float]:
    """Return the share of data sets won by the truth at each size, until it is past the goal."""
    worlds = [World(kind, seed + number, bias_share) for number in range(_OBJECTS)]
    rates: list[float] = []
    for chains in SIZES:
        work = partial(_call, method, chains, sets // _OBJECTS)
        winners = np.concatenate(Workers().map(work, worlds, kind, pure_python=True))
        rates.append(float((winners == TRUTHS[kind]).mean()))
        if rates[-1] >= GOAL:
            break
    return rates


def chains_needed(rates: list[float]) -> float:
    """Interpolate to the goal. It is infinite if no size reaches it."""
    if rates[-1] < GOAL:
        return np.inf
    sizes = np.log(SIZES[: len(rates)])
    return float(np.exp(np.interp(GOAL, rates[-2:], sizes[-2:])))


def _call(method: Method, chains: int, sets: int, world: World) -> list[str]:
    return method(world, chains, sets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", type=Path, metavar="CHECKOUT")
    parser.add_argument("--sets", type=int, default=20, help="for each size")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    methods: dict[str, Method] = {"steps": by_steps}
    if options.released:
        methods["densities"] = partial(by_densities, options.released.resolve())

    rows = []
    for kind, (strength, share) in product(KINDS, STRENGTHS.items()):
        needed = []
        for name, method in methods.items():
            rates = success_rates(method, kind, share, options.sets, options.seed)
            needed.append(chains_needed(rates))
            at_sizes = ", ".join(f"{n}: {rate:.0%}" for n, rate in zip(SIZES, rates, strict=False))
            print(f"{kind}, {strength}, by {name}: {at_sizes}", flush=True)
        cells = [f"over {SIZES[-1]}" if np.isinf(each) else f"{each:.0f}" for each in needed]
        if options.released:
            bound = "over " if np.isinf(needed[1]) else ""
            cells.append(f"{bound}{min(needed[1], SIZES[-1]) / needed[0]:.1f}")
        rows.append((kind, strength, *cells))
    ratio = ["densities / steps"] if options.released else []
    print_table(("Truth", "Bias", *methods, *ratio), rows)


if __name__ == "__main__":
    main()
