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

from benchmarks.worlds import STRENGTHS, TRUTHS, World, shared_world
from viewchain.app.cli.common import print_table
from viewchain.models.steps.contest import Ranking
from viewchain.simulations.workers import Workers

KINDS = ("ib", "nameability", "frequency", "equal faces")
SIZES = (25, 50, 100, 200, 400, 800, 1600, 3200)
GOAL = 0.8
_OBJECTS = 4  # each with its own names, among which the data sets are shared out

# For each data set, the winner under each of some labels.
Method = Callable[[World, int, int], list[dict[str, str]]]


def by_steps(
    world: World, chains: int, sets: int, *, people_known: bool = True
) -> list[dict[str, str]]:
    world = shared_world(world)
    winners = []
    for seed in range(sets):
        contest = world.contest(world.data(chains, seed, people_known=people_known))
        # The contest of densities does not have `categories`, which is IB's closest rival.
        same_rivals = [name for name in contest.theories if name != "categories"]
        winners.append(
            {"steps": contest.winner, "same rivals": Ranking(same_rivals, contest.lead).winner}
        )
    return winners


def by_densities(checkout: Path, world: World, chains: int, sets: int) -> list[dict[str, str]]:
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
    return [{"densities": winner} for winner in finished.stdout.decode().split()]


def success_rates(method: Method, worlds: list[World], sets: int) -> dict[str, list[float]]:
    """Return the share of data sets that the truth wins at each size, until that meets the goal."""
    truth = TRUTHS[worlds[0].kind]
    rates: dict[str, list[float]] = {}
    for chains in SIZES:
        work = partial(method, chains=chains, sets=sets // len(worlds))  # type: ignore[call-arg]
        batches = Workers().map(work, worlds, truth, pure_python=True)
        winners = [each for batch in batches for each in batch]
        for label in winners[0]:
            rates.setdefault(label, []).append(float(np.mean([w[label] == truth for w in winners])))
        if all(each[-1] >= GOAL for each in rates.values()):
            break
    return rates


def chains_needed(rates: list[float]) -> float:
    """Interpolate to where the rate stays at the goal. It is infinite if no size gets there."""
    if rates[-1] < GOAL:
        return np.inf
    short = [number for number, rate in enumerate(rates) if rate < GOAL]
    if not short:
        return SIZES[0]
    around = slice(short[-1], short[-1] + 2)
    return float(np.exp(np.interp(GOAL, rates[around], np.log(SIZES[around]))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", type=Path, metavar="CHECKOUT")
    parser.add_argument("--sets", type=int, default=20, help="for each size")
    parser.add_argument("--kind", action="append", choices=KINDS, help="by default, all")
    parser.add_argument("--people-unknown", action="store_true", help="hold out chains instead")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    methods: list[Method] = [partial(by_steps, people_known=not options.people_unknown)]
    if options.released:
        methods.append(partial(by_densities, options.released.resolve()))

    rows = []
    for kind, (strength, share) in product(options.kind or KINDS, STRENGTHS.items()):
        worlds = [World(kind, options.seed + number, share) for number in range(_OBJECTS)]
        needed = {}
        for method in methods:
            for label, rates in success_rates(method, worlds, options.sets).items():
                shown = ", ".join(f"{n}: {rate:.0%}" for n, rate in zip(SIZES, rates, strict=False))
                print(f"{kind}, {strength}, {label}: {shown}", flush=True)
                needed[label] = chains_needed(rates)
        rows.append((kind, strength, *(f"{chains:.0f}" for chains in needed.values())))
    print_table(("Truth", "Bias", *needed), rows)
    print(f"inf: more than {SIZES[-1]:,} chains. No size under {SIZES[0]} is tried.")


if __name__ == "__main__":
    main()
