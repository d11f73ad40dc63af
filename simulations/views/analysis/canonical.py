"""The views that people call typical, against those that memory drifts to."""

from dataclasses import dataclass

import numpy as np

from viewchain import models
from viewchain.experiments.dataset import ViewList
from viewchain.models import Circle, Space
from viewchain.models.arrays import Floats, normalize
from viewchain.models.resampling import Z_95, p_value
from viewchain.models.rotations import azimuth_elevation
from viewchain.models.spaces import density
from viewchain.simulations.views.evidence import Chains

VARIANCE = 0.05  # Canonical views are few, so both KDEs are wider than the memory KDE.


@dataclass(frozen=True)
class CanonicalViews:
    data: ViewList
    space: Space
    lattice: Floats
    kde: Floats
    memory_kde: Floats | None  # of the late responses, which is the prior only if the chains mix
    numbers: dict[str, object]


def compare_canonical(
    canonical: ViewList, chains: Chains | None, space: Space, lattice: Floats, turns: Floats
) -> CanonicalViews:
    """Set the canonical views against the late responses, and against random ``turns``."""
    kde = density(canonical.views, lattice, VARIANCE, space=space)
    shares = {
        kind: {"canonical": _share(flags)} for kind, flags in _kinds(canonical.views, space).items()
    }
    if chains is None:
        return CanonicalViews(canonical, space, lattice, kde, None, dict(shares))

    pool = normalize(np.bincount(chains.nodes.iterations, chains.pooled).astype(float))
    for kind, flags in _kinds(chains.data.views, space).items():
        means = chains.nodes.means(flags)
        share = float(means @ pool)
        reach = Z_95 * float(np.sqrt(pool @ chains.nodes.covariance(flags) @ pool))
        shares[kind]["seeds"] = {"share": float(means[0])}
        shares[kind]["memory"] = {
            "share": share,
            "interval": [max(share - reach, 0), min(share + reach, 1)],
        }
    if not chains.has_roll:
        shares.pop("upside_down", None)

    late = density(chains.data.views[chains.pooled], lattice, VARIANCE, space=space)
    table = late[space.snap(space.table_points(), lattice)] * len(lattice)
    rows = space.table_rows(space.locate(canonical.views), np.vstack([space.no_turn, turns]))
    met = table[rows].mean(axis=0)
    agreement = {
        "r": float(np.corrcoef(kde, late)[0, 1]),
        "jsd": float(models.jsd(kde, late)),
        "memory_density": float(met[0]),
        "p_value": p_value(met[0], met[1:]),
    }
    return CanonicalViews(canonical, space, lattice, kde, late, {**agreement, **shares})


def _kinds(views: Floats, space: Space) -> dict[str, Floats]:
    """The two kinds of view that the paper finds in memory, but not among canonical views."""
    if isinstance(space, Circle):
        return {}
    steep = np.abs(azimuth_elevation(models.positions(views))[1]) > 45
    inverted = ~steep & (np.abs(models.roll(views)) > 135)
    return {"top_or_bottom": steep.astype(float), "upside_down": inverted.astype(float)}


def _share(flags: Floats) -> dict[str, object]:
    """With Wilson's interval, which holds at a share of 0."""
    count, share, extra = len(flags), float(flags.mean()), Z_95**2 / len(flags)
    reach = Z_95 * np.sqrt((share * (1 - share) + extra / 4) / count)
    ends = (share + extra / 2 + np.array([-reach, reach])) / (1 + extra)
    return {"share": share, "interval": ends.clip(0, 1).tolist()}
