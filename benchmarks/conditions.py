"""How often the comparison of conditions finds a difference that is there, and one that is not.

Run it as ``python -m benchmarks.conditions [--sets N] [--only TEXT] [--hue FOLDER]``. The people
are those of `planted`: they differ from one another, guess, and move a share of the way to the
nearest landmark. That bias jumps at the borders, so no smooth curve fits it exactly.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks import planted
from viewchain.app.cli.common import print_table, track
from viewchain.experiments.dataset import DataSet, MemoryData, Trials, read_dataset
from viewchain.experiments.dataset.conditions import Group
from viewchain.models import SO3, Circle, Space
from viewchain.models.arrays import Floats
from viewchain.models.resampling import LEVEL
from viewchain.simulations.views.comparison.measures import compare_conditions
from viewchain.simulations.workers import Workers

_LANDMARK_SPACING_DEG = 90  # on a circle
_TRIALS_EACH = 50


@dataclass(frozen=True)
class Change:
    """How one condition's people differ from the usual ones."""

    pull: float = 1
    noise: float = 1
    turn_deg: float = 0  # of the landmarks
    lapse_rate: float = planted.People.lapse_rate


@dataclass(frozen=True)
class Design:
    """A study with 3,000 steps and 60 people in each condition, unless it says otherwise."""

    space: Space = SO3
    chains: int = 300
    length: int = 10
    pull: float = 0.25
    noise_deg: float = 9
    from_trials: bool = False  # Stimuli are uniform, and there is no margin.
    within_people: bool = False  # for trials
    people_known: bool = True

    def data(self, changes: list[Change], seed: int) -> DataSet:
        """Simulate a condition for each change, called a, b and so on."""
        rng = np.random.default_rng(seed)
        data = planted.dataset(space=self.space)
        people = self.chains * self.length // _TRIALS_EACH
        traits = rng.lognormal(0, planted.People.differences, (2, len(changes) * people, 1))
        for number, change in enumerate(changes):
            condition = "abcdefgh"[number]
            key = f"object/{condition}"
            data.groups[key] = Group("object", condition, condition)
            if self.from_trials:
                first_person = 0 if self.within_people else number * people
                who = first_person + np.arange(people * _TRIALS_EACH) // _TRIALS_EACH
                data.trials[key] = self._trials(change, who, traits, rng)
            else:
                data.memory[key] = self._chains(change, number * people, rng)
        return data

    def _remember(self, change: Change, rng: np.random.Generator) -> planted.Remember:
        share = self.pull * change.pull
        noise_deg = self.noise_deg * change.noise
        turn = Rotation.from_rotvec(np.full(3, change.turn_deg / 3**0.5), degrees=True)
        to_faces = planted.toward_positions(turn.apply(planted.AXES), share)

        def of_views(stimuli: Floats, pull: Floats, noise: Floats) -> Floats:
            errors = noise * rng.normal(0, np.radians(noise_deg), (len(stimuli), 3))
            errors += pull * to_faces(stimuli, rng)
            return (Rotation.from_quat(stimuli) * Rotation.from_rotvec(errors)).as_quat()

        def of_angles(stimuli: Floats, pull: Floats, noise: Floats) -> Floats:
            half = _LANDMARK_SPACING_DEG / 2
            to_landmark = half - (stimuli - change.turn_deg + half) % _LANDMARK_SPACING_DEG
            errors = noise * rng.normal(0, noise_deg, stimuli.shape) + pull * share * to_landmark
            return (stimuli + errors) % 360

        return of_views if self.space == SO3 else of_angles

    def _chains(self, change: Change, first_person: int, rng: np.random.Generator) -> MemoryData:
        people = planted.People(lapse_rate=change.lapse_rate, trials=_TRIALS_EACH)
        remember = self._remember(change, rng)
        memory = planted.run_chains(self.space, remember, rng, self.chains, self.length, people)
        if not self.people_known:
            return planted.without_people(memory)
        who = memory.nodes.participants
        nodes = replace(memory.nodes, participants=np.where(who < 0, who, who + first_person))
        return replace(memory, nodes=nodes)

    def _trials(
        self, change: Change, who: np.ndarray, traits: Floats, rng: np.random.Generator
    ) -> Trials:
        stimuli = self.space.sample(rng, len(who))
        responses = self._remember(change, rng)(stimuli, traits[0, who], traits[1, who])
        lapses = rng.random(len(who)) < change.lapse_rate
        responses[lapses] = self.space.sample(rng, lapses.sum())
        return Trials(stimuli, responses, who, np.full(len(who), -1), planted.SIMULATED)


SAME = Change()
CHANGES = {
    "none": SAME,
    "pull × 1.4": Change(pull=1.4),
    "noise × 1.4": Change(noise=1.4),
    "turned 10°": Change(turn_deg=10),
    "both × 1.4": Change(pull=1.4, noise=1.4),
}
_CIRCLE = Design(Circle())
SCENARIOS: dict[str, tuple[Design, list[Change]]] = {
    **{f"3D chains, {name}": (Design(), [SAME, each]) for name, each in CHANGES.items()},
    **{f"circle chains, {name}": (_CIRCLE, [SAME, each]) for name, each in CHANGES.items()},
    "circle chains, noise 14° × 1.4": (replace(_CIRCLE, noise_deg=14), [SAME, Change(noise=1.4)]),
    "circle chains, no pull in one": (_CIRCLE, [SAME, Change(pull=0)]),
    "circle chains, no pull in either": (_CIRCLE, [Change(pull=0)] * 2),
    "circle chains, none, three conditions": (_CIRCLE, [SAME, SAME, SAME]),
    "3D chains, none, 10 people each": (Design(chains=50), [SAME, SAME]),
    "3D chains, none, strong and noisy": (Design(), [CHANGES["both × 1.4"]] * 2),
    "3D chains, both × 1.4, 10,000 steps": (
        Design(chains=500, length=20),
        [SAME, CHANGES["both × 1.4"]],
    ),
    "3D trials, none": (Design(from_trials=True), [SAME, SAME]),
    "circle trials, guesses 4% to 20%": (
        replace(_CIRCLE, from_trials=True),
        [SAME, Change(lapse_rate=0.2)],
    ),
    "circle trials, none, within people": (
        replace(_CIRCLE, from_trials=True, within_people=True),
        [SAME, SAME],
    ),
}


def outcomes(data: DataSet, before: Change, after: Change) -> dict[str, float]:
    """Say what was reported of the first pair, and whether each interval has the true value."""
    comparisons = compare_conditions(data).pairs
    first = comparisons[0]
    strength = first.contrast.strength.ratio
    similarity = first.contrast.place.similarity
    noise = first.contrast.noise.ratio
    found: dict[str, float] = {
        "any": min(min(each.adjusted.values()) for each in comparisons) < LEVEL
    }
    found |= {aspect: aspect in first.differs_in for aspect in first.contrast.p_values}
    if strength and before.pull:
        found["strength ratio"] = strength.value
        found["covers strength"] = strength.covers(after.pull / before.pull)
    if similarity:
        found["similarity"] = similarity.value
        if after.turn_deg == before.turn_deg and after.pull:
            found["covers similarity"] = similarity.covers(1)
    if after.lapse_rate == before.lapse_rate:
        found["covers noise"] = noise.covers(after.noise / before.noise)
    return found | {"noise ratio": noise.value}


def simulated(design: Design, changes: list[Change], seed: int) -> dict[str, float]:
    return outcomes(design.data(changes, seed), changes[0], changes[1])


def halves(data: DataSet, seed: int) -> dict[str, float]:
    """Compare random halves of the people in a data set's trials.csv."""
    (trials,) = data.trials.values()
    people = np.random.default_rng(seed).permutation(np.unique(trials.participants))
    divided = planted.dataset(space=data.space)
    for condition, half in zip("ab", np.array_split(people, 2), strict=True):
        own = np.isin(trials.participants, half)
        divided.groups[condition] = Group("object", condition, condition)
        divided.trials[condition] = Trials(
            trials.stimuli[own],
            trials.responses[own],
            trials.participants[own],
            trials.chains[own],
            trials.provenance,
        )
    return outcomes(divided, SAME, SAME)


_SHARES = (
    "any",
    "strength",
    "place",
    "noise",
    "covers strength",
    "covers similarity",
    "covers noise",
)
_MEANS = ("strength ratio", "similarity", "noise ratio")


def _mean(results: list[dict[str, float]], column: str) -> str:
    values = [each[column] for each in results if column in each]
    return format(np.mean(values), ".1%" if column in _SHARES else ".2f") if values else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=200, help="for each row")
    parser.add_argument("--only", default="", help="the rows whose names have this text")
    parser.add_argument("--hue", type=Path, help="a data set of real people, with trials.csv")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    runs: dict[str, Callable[[int], dict[str, float]]] = {
        name: partial(simulated, *scenario) for name, scenario in SCENARIOS.items()
    }
    if options.hue:
        runs["real people, random halves"] = partial(halves, read_dataset(options.hue))
    workers = Workers(options.jobs, track)
    rows = []
    for number, (name, run) in enumerate(runs.items()):
        if options.only in name:
            first_seed = options.seed + number * options.sets
            seeds = range(first_seed, first_seed + options.sets)
            results = workers.map(run, seeds, name[:24], pure_python=True)
            rows.append((name, *(_mean(results, column) for column in (*_SHARES, *_MEANS))))
    print_table(("Data", *_SHARES, *_MEANS), rows)


if __name__ == "__main__":
    main()
