"""Whether the contest names the theory that made the data, and whether its intervals hold.

Run it as ``python -m benchmarks.confusion [--sets N] [--chains N] [--seed S]``.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from benchmarks import worlds
from benchmarks.worlds import OF_SHAPE, STRENGTHS, TRUTHS, World
from viewchain.app.cli.common import print_table, track
from viewchain.models.arrays import normalize
from viewchain.models.resampling import Estimate
from viewchain.models.rotations import FACES
from viewchain.models.steps.contest import Contest
from viewchain.simulations.views.fitting.theories import OF_WORDS
from viewchain.simulations.workers import Workers

_SETS_A_WORLD = 5
_BETAS = (2.0, 1.3, 4.0, 2.0)


@dataclass(frozen=True)
class Outcome:
    winner: str
    truth_tied: bool
    covered: list[tuple[str, bool]]  # by the interval of each parameter whose truth is known


def true_parameters(world: World) -> dict[str, float]:
    """Return those parameters of the true theory that the simulated people have too."""
    truths: dict[str, float] = {}
    if world.kind in ("ib", "other_naming"):
        truths["beta"] = world.beta
    if world.kind in ("ib", "other_naming", "one_word"):
        truths["sigma_p"] = worlds.SIGMA_P
    if TRUTHS[world.kind] in OF_WORDS:
        truths["naming_variance"] = world.model.naming_variance
    if world.kind in OF_SHAPE:
        turn = world.tilt.as_rotvec(degrees=True)
        truths |= dict(zip(("turn_x_deg", "turn_y_deg", "turn_z_deg"), turn, strict=True))
    if world.kind in ("equal faces", "tilted faces"):
        truths |= dict.fromkeys(FACES, 1 / 6)
    if world.kind == OF_SHAPE[-1]:
        truths |= dict(zip(FACES, normalize(worlds.SALIENCE), strict=True))
    return truths


def judge(world: World, contest: Contest) -> Outcome:
    truth = TRUTHS[world.kind]
    covered = []
    for name, value in true_parameters(world).items():
        estimate = contest.theories[truth].parameters[name].estimate
        assert isinstance(estimate, Estimate)
        group = "face weights" if name in FACES else "frame" if "turn" in name else name
        covered.append((group, estimate.covers(value)))
    return Outcome(contest.winner, truth in contest.tied, covered)


def outcomes(chains: int, people_known: bool, world: World) -> list[Outcome]:
    found = []
    for seed in range(_SETS_A_WORLD):
        data = world.data(chains, seed, people_known=people_known)
        found.append(judge(world, world.contest(data, with_other=world.kind == "other_naming")))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=10, help="for each row")
    parser.add_argument("--chains", type=int, default=500)
    parser.add_argument("--kind", action="append", choices=TRUTHS, help="by default, all")
    parser.add_argument("--people-unknown", action="store_true")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()

    rows = []
    coverage: dict[str, list[bool]] = {}
    cases = product(options.kind or TRUTHS, STRENGTHS.items())
    for number, (kind, (strength, share)) in enumerate(cases):
        first = World(kind, options.seed + 100 * number, share)
        several = [
            replace(first, seed=first.seed + n, beta=_BETAS[n % len(_BETAS)])
            for n in range(options.sets // _SETS_A_WORLD)
        ]
        work = partial(outcomes, options.chains, not options.people_unknown)
        batches = Workers(track=track).map(work, several, kind, pure_python=True)
        found = [outcome for batch in batches for outcome in batch]
        winners = Counter(each.winner for each in found)
        right = winners.pop(TRUTHS[kind], 0)
        others = ", ".join(f"{name} {count}" for name, count in winners.most_common())
        rows.append((kind, strength, right, sum(each.truth_tied for each in found), others))
        for name, covered in (pair for each in found for pair in each.covered):
            coverage.setdefault(name, []).append(covered)
    print_table(("Made by", "Bias", "Truth wins", "Wins or ties", "Other winners"), rows)
    print_table(
        ("Parameter", "Intervals", "Cover the truth"),
        ((name, len(each), f"{np.mean(each):.0%}") for name, each in coverage.items()),
    )


if __name__ == "__main__":
    main()
