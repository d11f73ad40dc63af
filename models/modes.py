"""Where responses gather, and at which rolls."""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, Ints, normalize, unit
from viewchain.models.resampling import Nodes
from viewchain.models.rotations import FACES, positions, roll
from viewchain.models.spaces import Space

MODE_COUNTS = range(2, 13)
ROLLS_DEG = np.arange(-179, 181)
_RESTARTS, _UPDATES = 30, 25
_STEEP = np.sqrt(0.5)  # the height of a position 45° above the object
_PEAK_Z = 3.4  # Six flat roll densities show a peak among them about one time in twenty.


@dataclass(frozen=True)
class RollDensity:
    """At each of `ROLLS_DEG`, relative to uniform."""

    density: Floats
    errors: Floats
    peaks_deg: list[int]  # highest first


def spherical_kmeans(points: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Floats:
    """The ``k`` centres that are closest to weighted unit vectors, from the best of many starts."""
    centres: Floats = np.empty((_RESTARTS, k, points.shape[1]))
    odds = np.tile(weights, (_RESTARTS, 1))
    for new in range(k):  # k-means++
        centres[:, new] = points[(odds / rng.exponential(size=odds.shape)).argmax(axis=1)]
        odds = weights * (1 - (centres[:, : new + 1] @ points.T).max(axis=1))
    for _ in range(_UPDATES):
        closeness = centres @ points.T
        members = closeness == closeness.max(axis=1, keepdims=True)
        centres = unit(members @ (weights[:, None] * points) + 1e-9 * centres)
    return centres[((centres @ points.T).max(axis=1) @ weights).argmax()]


def silhouette(points: Floats, weights: Floats, centres: Floats) -> float:
    """How much nearer points are to their own cluster than to the next, from −1 to 1."""
    cluster = np.unique(nearest(points, centres), return_inverse=True)[1]
    members = np.eye(cluster.max() + 1)[cluster] * weights[:, None]
    totals = np.sqrt((2 - 2 * points @ points.T).clip(0)) @ members
    own, sizes = (np.arange(len(points)), cluster), members.sum(axis=0)
    within, between = totals[own] / np.maximum(sizes[cluster] - 1, 1), totals / sizes
    between[own] = 2
    widths = 1 - within / between.min(axis=1)
    widths /= np.maximum(1 - widths, 1)
    return float(np.average(widths * (sizes[cluster] > 1), weights=weights))


def nearest(points: Floats, centres: Floats) -> Ints:
    return (points @ centres.T).argmax(axis=1)


def peak(points: Floats, start: Floats, *, space: Space, variance: float) -> Floats:
    """The densest place near ``start``. Stray responses pull a centroid away from it."""
    for _ in range(50):
        start = unit(space.kernel(start, points, variance) @ points)
    return start


def roll_axis(position: Floats) -> str:
    """The face that points up at roll 0. From above or below, the top cannot."""
    return "front" if abs(position[1]) > _STEEP else "top"


def roll_kernels(views: Floats, position: Floats, sd: float) -> Floats:
    """A wrapped normal, of ``sd`` radians, at each view's roll. Shape (views, `ROLLS_DEG`)."""
    turns = np.radians(np.arange(360) + 360 * np.arange(-3, 3)[:, None])
    bell = np.exp(-(turns**2) / (2 * sd**2)).sum(axis=0)
    rolls = roll(views, FACES[roll_axis(position)]).round().astype(int)
    return (bell / bell.mean())[(ROLLS_DEG - rolls[:, None]) % 360]


def roll_density(kernels: Floats, nodes: Nodes, inside: np.ndarray, draws: Floats) -> RollDensity:
    """Average the `roll_kernels` of the nodes ``inside`` a mode. ``draws`` resample the chains."""
    chains = nodes.chains[inside]
    errors = (normalize(draws[:, chains] + 1e-9) @ kernels).std(axis=0)
    peaks = reliable_peaks(kernels, nodes.units[chains])
    return RollDensity(
        density=kernels.mean(axis=0),
        errors=errors * np.sqrt(nodes.few_people_factor),
        peaks_deg=ROLLS_DEG[peaks].tolist(),
    )


def reliable_peaks(kernels: Floats, units: Ints) -> list[int]:
    """Find the peaks of the mean of circular kernels on which independent units agree."""
    peaks = []
    for top, trough in circular_peaks(kernels.mean(axis=0)):
        votes = np.bincount(units, kernels[:, top] - kernels[:, trough])
        if votes.sum() > _PEAK_Z * np.linalg.norm(votes):
            peaks.append(top)
    return peaks


def mode_rolls(views: Floats) -> Floats:
    """Return each view's roll in degrees, by the axis that `roll_axis` gives for its position."""
    steep = np.abs(positions(views)[:, 1]) > _STEEP
    return np.where(steep, roll(views, FACES["front"]), roll(views))


def circular_peaks(density: Floats) -> list[tuple[int, int]]:
    """Each local maximum of a circular density, highest first, with the trough that sets it off."""
    size, peaks = len(density), []
    tops = np.flatnonzero((density > np.roll(density, 1)) & (density >= np.roll(density, -1)))
    for top in tops[np.argsort(-density[tops])]:
        troughs = []
        for way in (1, -1):
            path = (top + way * np.arange(size)) % size
            path = path[np.maximum.accumulate(density[path]) <= density[top]]
            troughs.append(int(path[density[path].argmin()]))
        peaks.append((int(top), max(troughs, key=lambda at: density[at])))
    return peaks
