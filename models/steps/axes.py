"""The theory that memory is drawn to an object's faces, or to evenly spaced angles.

Each landmark j has a weight and a bump around it, and

    f_s(r) = background + Σ_j weight_j · bump_j(s)^selectivity · bump_j(r).

With no selectivity this is a fixed prior. With much, memory is drawn only to the landmark nearest
to the stimulus, as it is to a word's prototype under the theories of words. Shape thus has both
forms that words have, and words cannot win by their form alone.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from viewchain.models.arrays import Floats, normalize
from viewchain.models.rotations import FACES, axis_views, compose, even_views, inverse, matrices
from viewchain.models.spaces import SO3, Circle
from viewchain.models.steps.factors import WEIGHT_COUNT, Factor, Parameter, Shaped, describe_weights
from viewchain.models.steps.windows import Windows

CIRCLE_COUNTS = (2, 3, 4, 5, 6, 8)
# More angles than this all weigh the same. With weights of their own they could draw any curve,
# and would be no theory: eight come near the ceiling on people's memory for hue.
_MOST_WEIGHTED = 4
_FACE_POINTS = np.array(list(FACES.values()))
_NO_TURN = np.array(SO3.no_turn, float)
_NEGLIGIBLE = -30  # as a logarithm; products of smaller numbers are slow
_LOG_WEIGHT = Parameter(0, least=-10, most=10, spread=1.5, stride=1)
_TURN = Parameter(0, least=-4, most=4, spread=1, stride=0.15)  # radians
_SHARED = (
    *[Parameter(0.1, least=0, most=20, spread=3, stride=0.7)] * WEIGHT_COUNT,
    Parameter(0, least=-2.5, most=2.5, spread=1, stride=0.3),  # log sharpness, over the usual
    Parameter(0.3, least=0, most=10, spread=2, stride=0.7),  # selectivity
    Parameter(-3, least=-12, most=4, spread=3, stride=1),  # log background
)


@dataclass(frozen=True)
class _Landmarks(Shaped, ABC):
    """Its values are `_SHARED`, then the frame's turn, and then those of the landmarks' weights."""

    @abstractmethod
    def frames(self) -> Floats:
        """Return turns of the frame from which to choose a start, one a row."""

    @abstractmethod
    def log_bumps(self, own: Floats) -> tuple[Floats, Floats]:
        """From the values after `_SHARED`: log bumps (lattice, landmarks), and log weights."""

    def starts(self, surprise: Floats) -> Floats:
        """Start in the frame whose landmarks drew the most responses."""
        starts = np.tile(super().starts(surprise), (len(self.frames()), 1))
        starts[:, len(_SHARED) : len(_SHARED) + self.frames().shape[1]] = self.frames()
        bumps = (np.exp(self.log_bumps(each[len(_SHARED) :])[0]) for each in starts)
        return starts[[np.argmax([surprise @ each.sum(axis=1) for each in bumps])]]

    def factor(self, own: Floats) -> Floats:
        log_sharpness, selectivity, log_background = own[:3].tolist()
        log_bumps, log_weights = self.log_bumps(own[3:])
        log_bumps = log_bumps * math.exp(log_sharpness)
        log_odds = selectivity * log_bumps + log_weights
        log_odds -= log_odds.max(axis=1, keepdims=True)
        chosen = normalize(np.exp(log_odds.clip(_NEGLIGIBLE), dtype=np.float32))
        bumps = np.exp(log_bumps.clip(_NEGLIGIBLE), dtype=np.float32)
        background = math.exp(log_background) / bumps.shape[1]
        return self.windows.select(chosen @ bumps.T) + background


@dataclass(frozen=True)
class Faces(_Landmarks):
    """Six faces at right angles, in a fitted frame."""

    SHARPNESS = 6.0  # An SD of 23°, at which neighbouring bumps begin to meet.

    @property
    def parameters(self) -> Sequence[Parameter]:
        return [*_SHARED, *[_TURN] * 3, *[_LOG_WEIGHT] * len(FACES)]

    def frames(self) -> Floats:
        return _distinct_frames()

    def log_bumps(self, own: Floats) -> tuple[Floats, Floats]:
        faces = _FACE_POINTS @ matrices(SO3.move(_NO_TURN, own[:3]))
        return self.SHARPNESS * (self.windows.lattice @ faces.T - 1), own[3:]

    def describe(self, values: Floats) -> dict[str, Floats]:
        own = values[:, len(_SHARED) :]
        turns = dict(
            zip(("turn_x_deg", "turn_y_deg", "turn_z_deg"), -np.degrees(own[:, :3].T), strict=True)
        )
        weights = dict(zip(FACES, normalize(np.exp(own[:, 3:9])).T, strict=True))
        return _describe_shared(values, self.SHARPNESS, self.windows) | turns | weights


@dataclass(frozen=True)
class FacesAtRolls(Faces):
    """On SO(3): each face upright, upside down and on either side, with a weight for each roll.

    Roll has its own sharpness, which is near 0 if memory is drawn to faces at any roll.
    """

    @property
    def parameters(self) -> Sequence[Parameter]:
        roll_sharpness = Parameter(0.5, least=0, most=10, spread=2, stride=0.5)  # over position's
        return [
            *super().parameters,
            *[Parameter(0, least=-10, most=10, spread=3, stride=1.5)] * 3,
            roll_sharpness,
        ]

    def log_bumps(self, own: Floats) -> tuple[Floats, Floats]:
        landmarks = compose(axis_views(), SO3.move(_NO_TURN, own[:3]))
        # Column k of a basis gives part k of the turn from each landmark to a view.
        basis = compose(np.eye(4)[:, None], inverse(landmarks))
        x, y, z = (self.windows.lattice @ basis[:, :, part] for part in range(3))
        log_bumps = -2 * self.SHARPNESS * (x**2 + y**2 + own[12] * z**2)
        upright, sideways, upside_down = own[9:12]
        of_rolls = np.array([upright, sideways, upside_down, sideways])
        return log_bumps, (of_rolls[:, None] + own[3:9]).ravel()

    def describe(self, values: Floats) -> dict[str, Floats]:
        """Add how high a face's factor is at three rolls, over its mean at all rolls."""
        own = values[:, len(_SHARED) :]
        rolls = np.radians(np.arange(0, 360, 10))
        apart = np.sin((rolls - np.radians([[0], [90], [180], [270]])) / 2) ** 2
        sharpness = self.SHARPNESS * np.exp(values[:, WEIGHT_COUNT]) * own[:, 12]
        bumps = np.exp(-2 * sharpness[:, None, None] * apart)
        heights = np.einsum("dl,dlr->dr", np.exp(own[:, [9, 10, 11, 10]]), bumps)
        heights /= heights.mean(axis=1, keepdims=True)
        at_rolls = {
            "upright": heights[:, 0],
            "sideways": heights[:, 9],
            "upside_down": heights[:, 18],
        }
        return super().describe(values) | at_rolls


@dataclass(frozen=True)
class EvenAngles(_Landmarks):
    """On a circle: ``count`` evenly spaced angles, at a fitted offset."""

    count: int

    @property
    def is_weighted(self) -> bool:
        return self.count <= _MOST_WEIGHTED

    @property
    def sharpness(self) -> float:
        return Faces.SHARPNESS * (self.count / 4) ** 2

    @property
    def parameters(self) -> Sequence[Parameter]:
        weights = [_LOG_WEIGHT] * self.count if self.is_weighted else []
        return [*_SHARED, _TURN, *weights]

    def frames(self) -> Floats:
        return np.linspace(-np.pi, np.pi, 12, endpoint=False)[:, None] / self.count

    def starts(self, surprise: Floats) -> Floats:
        """Also start a third of the way round to each neighbour: unequal weights can mislead."""
        if not self.is_weighted:
            return super().starts(surprise)
        starts = np.tile(super().starts(surprise), (3, 1))
        starts[:, len(_SHARED)] += np.array([0, -1, 1]) * 2 * np.pi / self.count / 3
        return starts

    def log_bumps(self, own: Floats) -> tuple[Floats, Floats]:
        phases = own[0] + np.arange(self.count) * 2 * np.pi / self.count
        landmarks = np.array([np.cos(phases), np.sin(phases)])
        log_weights = own[1:] if self.is_weighted else np.zeros(self.count)
        return self.sharpness * (self.windows.lattice @ landmarks - 1), log_weights

    def describe(self, values: Floats) -> dict[str, Floats]:
        own = values[:, len(_SHARED) :]
        shares = normalize(np.exp(own[:, 1:]))
        weights = {f"weight_{number}": share for number, share in enumerate(shares.T, 1)}
        first = {"first_angle_deg": self.windows.space.degrees(own[:, 0])}
        return _describe_shared(values, self.sharpness, self.windows) | first | weights


def axes_candidates(windows: Windows) -> list[Factor]:
    """Return the candidates of this theory in the windows' space."""
    if isinstance(windows.space, Circle):
        return [EvenAngles(windows, count, settings={"count": count}) for count in CIRCLE_COUNTS]
    return [FacesAtRolls(windows) if windows.space == SO3 else Faces(windows)]


def _describe_shared(values: Floats, sharpness: float, windows: Windows) -> dict[str, Floats]:
    width = (sharpness * np.exp(values[:, WEIGHT_COUNT])) ** -0.5
    return describe_weights(values) | {
        "width_deg": windows.space.degrees(width),
        "selectivity": values[:, WEIGHT_COUNT + 1],
    }


@cache
def _distinct_frames() -> Floats:
    """Return rotation vectors of frames, each nearer to the object's own than its 23 twins are."""
    turns = np.vstack([_NO_TURN, even_views(2400)])
    own = np.abs(turns[:, 3]) >= np.abs(turns @ axis_views().T).max(axis=1) - 1e-9
    return SO3.offsets(_NO_TURN, turns[own])
