"""The modes of one object's converged responses."""

from dataclasses import dataclass

import numpy as np

import models
from models import InputError, modes, sphere
from models.arrays import Floats
from models.rotations import FACES, azimuth_elevation
from simulations.views.evidence import Chains

MODES = 6
ROLL_SD = 0.5  # radians
_ROLL_SAMPLES = 100
_CLUSTERED = 0.42  # Evenly spread responses have a silhouette of about 0.36.
_AT_A_FACE_DEG = 20
_CELLS = 1000  # Responses are counted on a lattice of this size to be clustered.


@dataclass(frozen=True)
class Mode:
    centre: Floats  # of its cluster
    position: Floats  # where the cluster is densest
    weight: float
    roll: modes.RollDensity

    @property
    def face(self) -> str | None:
        near = [
            f
            for f, at in FACES.items()
            if sphere.angles_deg(np.array(at), self.position) < _AT_A_FACE_DEG
        ]
        return near[0] if near else None

    def view(self) -> Floats:
        """From its position, at its commonest roll."""
        angles = azimuth_elevation(self.position)
        at_zero = models.roll(models.views_at(*angles), FACES[modes.roll_axis(self.position)])
        return models.views_at(*angles, [*self.roll.peaks_deg, 0][0] - at_zero)

    def numbers(self) -> dict[str, object]:
        azimuth, elevation = azimuth_elevation(self.position)
        return {
            "position": self.position.tolist(),
            "azimuth_deg": float(azimuth),
            "elevation_deg": float(elevation),
            "face": self.face,
            "weight": self.weight,
            "roll_axis": modes.roll_axis(self.position),
            "roll_modes_deg": self.roll.peaks_deg,
        }


@dataclass(frozen=True)
class Landmarks:
    modes: list[Mode]  # heaviest first
    support: dict[int, float]  # the silhouette of each number of modes

    @property
    def best_count(self) -> int | None:
        """None if the responses fall into no clear clusters."""
        best = max(self.support, key=lambda count: self.support[count])
        return best if self.support[best] > _CLUSTERED else None


def find_landmarks(
    chains: Chains, count: int | None, roll_sd: float, rng: np.random.Generator
) -> Landmarks:
    """Cluster the pooled responses into ``count`` modes, or into as many as fit best."""
    views, nodes = chains.data.views[chains.pooled], chains.nodes[chains.pooled]
    points, lattice = models.positions(views), sphere.lattice(_CELLS)
    occupied, sizes = np.unique(sphere.snap(points, lattice), return_counts=True)
    cells, weights = lattice[occupied], sizes.astype(float)
    if len(cells) <= (count or min(modes.MODE_COUNTS)):
        raise InputError(f"the pooled responses lie in only {len(cells)} place(s)")
    counts = [k for k in sorted({*modes.MODE_COUNTS, count or MODES}) if k < len(cells)]
    centres = {k: modes.spherical_kmeans(cells, weights, k, rng) for k in counts}
    found = Landmarks([], {k: modes.silhouette(cells, weights, centres[k]) for k in counts})
    chosen = centres[count or found.best_count or min(MODES, counts[-1])]
    cluster, draws = modes.nearest(points, chosen), nodes.resample(rng, _ROLL_SAMPLES)
    for number in np.unique(cluster):
        inside = cluster == number
        position = modes.peak(points[inside], chosen[number])
        kernels = modes.roll_kernels(views[inside], position, roll_sd)
        roll = modes.roll_density(kernels, nodes.chains[inside], draws)
        found.modes.append(Mode(chosen[number], position, float(inside.mean()), roll))
    found.modes.sort(key=lambda mode: -mode.weight)
    return found
