"""Simulated chains and names with a known structure, made quickly enough to make hundreds.

They follow the experiment, not the fitted model: each step is one noisy person, who sometimes
guesses, and a response outside the margin is asked for again.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import softmax

from viewchain import models
from viewchain.experiments.dataset import DataSet, MemoryData, NamingData, ViewList
from viewchain.models import SO3, Circle, Space
from viewchain.models.arrays import Floats, unit
from viewchain.models.resampling import Nodes
from viewchain.models.rotations import FACES, azimuth_elevation, matrices

SIMULATED = frozenset({"simulated"})
AXES = np.array(list(FACES.values()))
# From stimuli to the turn, as a rotation vector in the object's frame, by which memory drifts.
Bias = Callable[[Floats, np.random.Generator], Floats]
# From stimuli, and their people's factors on the bias and on the noise, to responses.
Remember = Callable[[Floats, Floats, Floats], Floats]
_MARGIN = np.radians(45)


@dataclass(frozen=True)
class People:
    noise_deg: float = 9
    lapse_rate: float = 0.04
    differences: float = 0.3  # the SD of the logarithms of their pull and their noise
    trials: int = 105
    overlap: float = 2  # in iterations: how far one person's trials spread; 0 is shallowest first
    alone: bool = False  # Each makes whole chains, and shares none.


def chains(
    bias: Bias,
    rng: np.random.Generator,
    count: int = 500,
    length: int = 20,
    people: People = People(),
) -> MemoryData:
    """Chains of 3D views, whose every step is the bias plus normal noise."""

    def remember(stimuli: Floats, pull: Floats, noise: Floats) -> Floats:
        turn = rng.normal(0, np.radians(people.noise_deg), (len(stimuli), 3)) * noise
        turn += pull * bias(stimuli, rng)
        return (Rotation.from_quat(stimuli) * Rotation.from_rotvec(turn)).as_quat()

    return run_chains(SO3, remember, rng, count, length, people)


def circle_chains(
    circle: Circle,
    bias_deg: Callable[[Floats], Floats],
    rng: np.random.Generator,
    count: int = 200,
    length: int = 15,
    people: People = People(),
) -> MemoryData:
    """The same on a circle, with a bias in degrees for each angle."""

    def remember(stimuli: Floats, pull: Floats, noise: Floats) -> Floats:
        errors = pull * bias_deg(stimuli) + noise * rng.normal(0, people.noise_deg, stimuli.shape)
        return (stimuli + errors) % circle.period

    return run_chains(circle, remember, rng, count, length, people)


def run_chains(
    space: Space,
    remember: Remember,
    rng: np.random.Generator,
    count: int,
    length: int,
    people: People,
) -> MemoryData:
    times = np.sort(np.arange(length) + rng.normal(0, people.overlap + 0.01, (count, length)))
    who = times.ravel().argsort().argsort().reshape(count, length) // people.trials
    if people.alone:
        who = np.tile(np.arange(count)[:, None] * length // people.trials, length)
    pull, noise = rng.lognormal(0, people.differences, (2, who.max() + 1, 1))
    views = np.empty((count, length + 1, len(space.columns)))
    views[:, 0] = space.sample(rng, count)
    for step in range(length):
        waiting = np.arange(count)
        while len(waiting):
            stimuli, person = views[waiting, step], who[waiting, step]
            responses = remember(stimuli, pull[person], noise[person])
            lapses = rng.random(len(waiting)) < people.lapse_rate
            responses[lapses] = space.sample(rng, lapses.sum())
            views[waiting, step + 1] = responses
            errors = space.distance(space.locate(stimuli), space.locate(responses))
            waiting = waiting[errors > _MARGIN]
    chain, iteration = np.indices((count, length + 1)).reshape(2, -1)
    nodes = Nodes(chain, iteration, np.column_stack([np.full(count, -1), who]).ravel())
    return MemoryData(nodes, views.reshape(count * (length + 1), -1), SIMULATED)


def turn_toward(views: Floats, targets: Floats) -> Floats:
    """The turn that takes each view's position to its target."""
    here = models.positions(views)
    angles = np.arccos(np.vecdot(here, targets).clip(-1, 1))
    return unit(np.cross(targets, here) + 1e-12) * angles[:, None]


def toward_positions(
    centres: Floats, pull: Floats | float = 0.35, *, reach: Floats | float = 0
) -> Bias:
    """To the nearest of some positions, at any roll.

    Each may have its own ``pull``, and a ``reach`` that is added to its cosine with the stimulus.
    """
    pulls = np.broadcast_to(pull, len(centres))

    def bias(views: Floats, rng: np.random.Generator) -> Floats:
        nearest = (models.positions(views) @ centres.T + reach).argmax(axis=1)
        return pulls[nearest, None] * turn_toward(views, centres[nearest])

    return bias


def toward_views(centres: Floats, rolls_deg: list[float], pull: float = 0.35) -> Bias:
    """To the nearest of some positions at these rolls."""
    landmarks = models.views_at(*azimuth_elevation(centres), np.c_[rolls_deg]).reshape(-1, 4)

    def bias(views: Floats, rng: np.random.Generator) -> Floats:
        nearest = Rotation.from_quat(landmarks[np.abs(views @ landmarks.T).argmax(axis=1)])
        return pull * (Rotation.from_quat(views).inv() * nearest).as_rotvec()

    return bias


def observer(lattice: Floats, factors: Floats, variance: float = 0.1) -> Bias:
    """To the mean of a percept times a factor: one for all views, or a row for each."""
    rows = np.broadcast_to(factors, (len(lattice), len(lattice)))

    def bias(views: Floats, rng: np.random.Generator) -> Floats:
        percepts = models.kernel(models.positions(views), lattice, variance)
        return turn_toward(views, unit(percepts * rows[percepts.argmax(axis=1)] @ lattice))

    return bias


def scattered(rng: np.random.Generator, count: int) -> Floats:
    """Positions that are well apart, but in no regular figure."""
    even = Rotation.random(rng=rng).apply(models.fibonacci_lattice(count))
    return unit(even + rng.normal(0, 0.08, even.shape))


def names(
    centres: Floats,
    rng: np.random.Generator,
    roll_words: float = 0,
    views: int = 1944,
    *,
    salience: Floats | None = None,
) -> NamingData:
    """Nine names a view, from one to three words for each centre.

    With ``roll_words``, "upright" and "upside down" join them, with that much appeal at best.
    """
    named = models.even_views(views)
    appeal = 8 * (models.positions(named) @ centres.T - 1) + rng.normal(0, 0.3, len(centres))
    if salience is not None:
        appeal += np.log(salience)
    synonyms = 1 + np.arange(len(centres)) % 3
    odds = np.repeat(np.exp(appeal) / synonyms, synonyms, axis=1)
    odds = np.column_stack([odds, np.full((views, 4), 0.02)])
    if roll_words:
        up = matrices(named)[:, 1, 1:2] * [1, -1]
        odds = np.column_stack([odds, roll_words * np.exp(4 * (up - 1))])
    counts = rng.multinomial(9, softmax(np.log(odds), axis=1)).astype(float)
    return NamingData(named, [f"word {n + 1}" for n in range(counts.shape[1])], counts, SIMULATED)


def circle_names(circle: Circle, prototypes_deg: Floats, rng: np.random.Generator) -> NamingData:
    """Twenty names for each of 180 angles, from a word for each prototype."""
    angles = np.arange(180)[:, None] * circle.period / 180
    closeness = circle.locate(angles) @ circle.locate(prototypes_deg[:, None]).T
    counts = rng.multinomial(20, softmax(6 * closeness, axis=1)).astype(float)
    return NamingData(angles, [f"word {n + 1}" for n in range(counts.shape[1])], counts, SIMULATED)


def typical_views(centres: Floats, rng: np.random.Generator, count: int = 100) -> ViewList:
    """Upright views around some positions."""
    points = unit(rng.choice(centres, count) + rng.normal(0, 0.18, (count, 3)))
    return ViewList(models.views_at(*azimuth_elevation(points)), SIMULATED)


def dataset(
    memory: MemoryData | None = None,
    naming: NamingData | None = None,
    canonical: ViewList | None = None,
    *,
    space: Space = SO3,
) -> DataSet:
    """Of one object, called "object"."""
    tables: list[dict] = [{"object": rows} if rows else {} for rows in (memory, naming, canonical)]
    return DataSet(Path("planted"), tables[0], tables[1], tables[2], {}, space=space)


def without_people(memory: MemoryData) -> MemoryData:
    """The same chains, as if their table had no participant column."""
    return replace(memory, nodes=replace(memory.nodes, participants=np.full(len(memory.views), -1)))
