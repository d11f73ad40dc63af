"""Finding turns that leave an object looking the same."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import fibonacci_lattice
from viewchain.models.arrays import Floats

_UNSEEN = 0.03  # a distance, in radii, too small to tell two views apart by
_GRAY_WEIGHT = 0.3  # so a difference of 0.1 in gray counts as seen
_SHARE = 0.985  # of the surface that must land on itself


@dataclass(frozen=True)
class Symmetry:
    axis: Floats
    angle_deg: float


def find_symmetry(mesh: Mesh) -> Symmetry | None:
    """A turn after which the surface lies on itself. Mirror symmetry is harmless, and ignored."""
    places_and_grays = np.column_stack([mesh.vertices, _GRAY_WEIGHT * mesh.grays])
    surface = mesh.sample_surface(places_and_grays, 150_000)
    surface[:, :3] -= surface[:, :3].mean(axis=0)  # Every axis of symmetry passes through here.
    tree = KDTree(surface)

    def lands_on_itself(axis: Floats, angle: float, probes: int, slack: float) -> bool:
        turned = surface[:probes].copy()
        turned[:, :3] = Rotation.from_rotvec(axis * angle, degrees=True).apply(turned[:, :3])
        distances = tree.query(turned, distance_upper_bound=_UNSEEN)[0]
        return bool(np.isfinite(distances).mean() >= _SHARE - slack)

    principal = np.linalg.eigh(np.cov(surface[:, :3].T))[1].T
    # A shape as even as a cube has no principal axes, so its axes are searched for.
    for axis in [*np.eye(3), *principal, *fibonacci_lattice(2000)[:1000]]:
        for angle in (360 / 7, 72, 90, 120, 180):
            if lands_on_itself(axis, angle, 20, 0.1) and lands_on_itself(axis, angle, 4000, 0):
                return Symmetry(axis, angle)
    return None
