import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from viewchain import models
from viewchain.models import SO3

VIEWS = Rotation.random(2000, rng=0)


def test_the_lattice_covers_so3_evenly():
    lattice = SO3.lattice(1944)
    drawn = Rotation.random(400_000, rng=1).as_quat()
    nearest = SO3.snap(drawn, lattice)
    assert len(lattice) == 1944 and models.angle_between(drawn, lattice[nearest]).max() < 19
    volumes = np.bincount(nearest)
    assert volumes.std() / volumes.mean() < 0.08  # of which 0.07 is sampling noise
    assert len(SO3.lattice(1000)) >= 1000


def test_the_kernel_is_gaussian_in_the_geodesic_angle():
    angles = (VIEWS[0].inv() * VIEWS).magnitude()
    for sign in (1, -1):
        ours = SO3.kernel(sign * VIEWS[:1].as_quat(), VIEWS.as_quat(), 0.3)[0]
        assert ours == pytest.approx(np.exp(-(angles**2) / 0.6), abs=1e-9)


def test_the_table_finds_each_turned_view():
    turns = Rotation.random(5, rng=2)
    found = SO3.table_points()[SO3.table_rows(VIEWS.as_quat(), turns.as_quat())]
    for number, turn in enumerate(turns):
        assert models.angle_between(found[:, number], (VIEWS * turn).as_quat()).max() < 6.3


def test_the_null_on_so3_refits_to_turned_data():
    lattice, turns = SO3.lattice(500), Rotation.random(6, rng=3)
    counts = np.random.default_rng(0).poisson(5 * SO3.kernel(lattice[:2], lattice, 1)) * 1.0
    beliefs = SO3.kernel(lattice[[0, 1, 200, 300]], lattice, 0.5).reshape(2, 2, -1)
    comparison = models.Comparison(counts, lattice, lattice, 0.2, space=SO3)
    null = comparison.refitter(comparison.patterns(beliefs))(turns.as_quat())
    for turn, r in zip(turns, null, strict=True):
        turned = counts @ SO3.kernel(lattice, (Rotation.from_quat(lattice) * turn).as_quat(), 0.2)
        turned /= turned.sum(axis=1, keepdims=True)
        each = [np.corrcoef(turned.ravel(), comparison.model_kde(b).ravel())[0, 1] for b in beliefs]
        assert r == pytest.approx(max(each), abs=0.02)
