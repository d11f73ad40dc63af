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
from models.steps.contest import Ranking
from simulations.workers import Workers

KINDS = ("ib", "nameability", "frequency", "equal faces")
SIZES = (25, 50, 100, 200, 400, 800, 1600, 3200)
GOAL = 0.8
_OBJECTS = 4  # each with its own names, among which the data sets are shared out

Method = Callable[[World, int, int], list[str]]


def by_steps(world: World, chains: int, sets: int, *, without: str = "") -> list[str]:
    world = shared_world(world)
    contests = (world.contest(world.data(chains, seed)) for seed in range(sets))
    return [
        Ranking([name for name in each.theories if name != without], each.lead).winner
        for each in contests
    ]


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

    def needed(label: str, method: Method, kind: str, strength: str) -> float:
        rates = success_rates(method, kind, STRENGTHS[strength], options.sets, options.seed)
        at_sizes = ", ".join(f"{n}: {rate:.0%}" for n, rate in zip(SIZES, rates, strict=False))
        print(f"{kind}, {strength}, by {label}: {at_sizes}", flush=True)
        return chains_needed(rates)

    rows = []
    for kind, strength in product(KINDS, STRENGTHS):
        ours = {kind: needed("steps", by_steps, kind, strength)}
        if kind == "ib":  # The contest of densities did not have this close rival.
            label = "ib, with no `categories`"
            ours[label] = needed(label, partial(by_steps, without="categories"), kind, strength)
        theirs = np.nan
        if options.released:
            released = partial(by_densities, options.released.resolve())
            theirs = needed("densities", released, kind, strength)
        for label, chains in ours.items():
            rows.append(
                (label, strength, f"{chains:.0f}", f"{theirs:.0f}", f"{theirs / chains:.1f}")
            )
    print_table(("Truth", "Bias", "By steps", "By densities", "Ratio"), rows)
    print(f"inf: more than {SIZES[-1]:,} chains. No size under {SIZES[0]} is tried.")


if __name__ == "__main__":
    main()
