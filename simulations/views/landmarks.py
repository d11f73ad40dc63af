"""The modes of one object's late responses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewchain import models
from viewchain.models import SPHERE, Circle, InputError, Space, modes
from viewchain.models.arrays import Floats, Ints
from viewchain.models.rotations import FACES, azimuth_elevation
from viewchain.simulations.views.evidence import Chains
from viewchain.simulations.views.places import face_at, place_numbers

MODES = 6  # of 3D views, as in the paper
_ROLL_SAMPLES = 100
_CLUSTERED = 0.42  # Evenly spread responses have a silhouette of about 0.36.
_CELLS = 1000  # Responses are counted on a lattice of this size to be clustered.
_PEAK_VARIANCES = {"sphere": 0.05, "circle": 0.0125}  # of the kernel that finds a mode's peak


@dataclass(frozen=True)
class Mode:
    space: Space  # the sphere, or a circle
    centre: Floats  # of its cluster
    position: Floats  # where the cluster is densest
    weight: float  # its share of the late responses
    roll: modes.RollDensity | None  # None if the views have no roll

    @property
    def face(self) -> str | None:
        """The face of a 3D object that it is at, if any."""
        return face_at(self.space, self.position)

    def view(self) -> Floats:
        """Return the 3D view from its position, at its commonest roll."""
        angles = azimuth_elevation(self.position)
        if not (self.roll and self.roll.peaks_deg):
            return models.views_at(*angles)
        at_zero = models.roll(models.views_at(*angles), FACES[modes.roll_axis(self.position)])
        return models.views_at(*angles, self.roll.peaks_deg[0] - at_zero)

    def numbers(self) -> dict[str, Any]:
        numbers = place_numbers(self.space, self.position) | {"weight": self.weight}
        if not isinstance(self.space, Circle):
            numbers["roll_axis"] = self.roll and modes.roll_axis(self.position)
            numbers["roll_modes_deg"] = self.roll.peaks_deg if self.roll else []
        return numbers


@dataclass(frozen=True)
class Landmarks:
    modes: list[Mode]  # the one with most responses first
    support: dict[int, float]  # on the sphere, the silhouette of each number of modes
    best_count: int | None  # None if the responses fall into no clear clusters

    def mode_of(self, points: Floats) -> Ints:
        """Return the number of the mode in whose region each point lies."""
        return modes.nearest(points, np.array([mode.centre for mode in self.modes]))


def find_landmarks(
    chains: Chains, count: int | None, roll_sd: float, rng: np.random.Generator
) -> Landmarks:
    """Cluster the pooled responses into ``count`` modes, or into as many as fit best."""
    space = chains.space if isinstance(chains.space, Circle) else SPHERE
    views = chains.data.views[chains.pooled]
    points = space.locate(views)
    lattice = space.lattice(_CELLS)
    occupied, sizes = np.unique(space.snap(points, lattice), return_counts=True)
    cells, weights = lattice[occupied], sizes.astype(float)
    if len(cells) <= (count or min(modes.MODE_COUNTS)):
        raise InputError(f"the pooled responses lie in only {len(cells)} place(s)")

    support: dict[int, float] = {}
    if isinstance(space, Circle):
        # Any cut of a circle into arcs has a high silhouette, so there the peaks are counted.
        centres = _reliable_peaks(chains)
        best_count = len(centres) or None
        if count or len(centres) < 2:
            centres = modes.spherical_kmeans(cells, weights, count or 2, rng)
    else:
        counts = [k for k in sorted({*modes.MODE_COUNTS, count or MODES}) if k < len(cells)]
        clusterings = {k: modes.spherical_kmeans(cells, weights, k, rng) for k in counts}
        support = {k: modes.silhouette(cells, weights, clusterings[k]) for k in counts}
        best = max(support, key=lambda k: support[k])
        best_count = best if support[best] > _CLUSTERED else None
        centres = clusterings[count or best_count or min(MODES, counts[-1])]

    found = []
    cluster = modes.nearest(points, centres)
    draws = chains.nodes.resample(rng, _ROLL_SAMPLES)
    for number in np.unique(cluster):
        inside = cluster == number
        variance = _PEAK_VARIANCES[space.name]
        position = modes.peak(points[inside], centres[number], space=space, variance=variance)
        roll = None
        if chains.has_roll:
            kernels = modes.roll_kernels(views[inside], position, roll_sd)
            members = np.flatnonzero(chains.pooled)[inside]
            roll = modes.roll_density(kernels, chains.nodes, members, draws)
        found.append(Mode(space, centres[number], position, float(inside.mean()), roll))
    found.sort(key=lambda mode: -mode.weight)
    return Landmarks(found, support, best_count)


def _reliable_peaks(chains: Chains) -> Floats:
    """Find the points of a circle at which the pooled density has a reliable peak."""
    lattice = chains.space.lattice(360).astype(np.float32)
    points = chains.points[chains.pooled].astype(np.float32)
    kernels = chains.space.kernel(points, lattice, _PEAK_VARIANCES["circle"])
    units = chains.nodes.units[chains.nodes.chains[chains.pooled]]
    return lattice[modes.reliable_peaks(kernels, units)].astype(float)
