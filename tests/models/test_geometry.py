import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

from viewchain.models import SPHERE, histograms, rotations, spaces


@pytest.fixture
def views():
    return Rotation.random(200, rng=1).as_quat()


def uniformity_p(views):
    """The least p of tests on turn angle, position and roll, each against its law on SO(3)."""
    turns = Rotation.from_quat(views)
    position = turns.inv().apply([0, 0, 1])
    return min(
        stats.kstest(turns.magnitude(), lambda angle: (angle - np.sin(angle)) / np.pi).pvalue,
        *(stats.kstest(axis, "uniform", (-1, 2)).pvalue for axis in position.T),
        stats.kstest(turns.as_euler("ZXY")[:, 0], "uniform", (-np.pi, 2 * np.pi)).pvalue,
    )


def test_random_views_are_uniform_and_uniform_euler_angles_are_not():
    rng = np.random.default_rng(0)
    assert uniformity_p(rotations.random_views(rng, 20_000)) > 0.01
    euler = Rotation.from_euler("xyz", rng.uniform(-np.pi, np.pi, (2000, 3))).as_quat()
    assert uniformity_p(euler) < 1e-6


def test_even_views_cover_so3_better_than_random_ones():
    probes = Rotation.random(3000, rng=0).as_quat()

    def widest_gap(views):
        return rotations.angle_between(probes[:, None], views).min(axis=1).max()

    even = rotations.even_views(1944)
    assert uniformity_p(even) > 0.5
    assert widest_gap(even) < 18 < widest_gap(Rotation.random(1944, rng=0).as_quat())
    assert widest_gap(even[:100]) < 70


def test_angles_and_positions_agree_with_scipy(views):
    turns = Rotation.from_quat(views)
    expected = np.degrees((turns[:100].inv() * turns[100:]).magnitude())
    assert rotations.angle_between(views[:100], -views[100:]) == pytest.approx(expected)
    assert rotations.matrices(views) == pytest.approx(turns.as_matrix())
    assert rotations.positions(views) == pytest.approx(turns.inv().apply([0, 0, 1]))


def test_azimuth_elevation_and_roll_rebuild_the_view(views):
    azimuth, elevation = rotations.azimuth_elevation(rotations.positions(views))
    rebuilt = rotations.views_at(azimuth, elevation, rotations.roll(views))
    assert rotations.angle_between(views, rebuilt).max() < 1e-4
    assert rotations.points_at(azimuth, elevation) == pytest.approx(rotations.positions(views))


def test_roll_is_anticlockwise_from_upright():
    assert rotations.roll(Rotation.from_euler("z", 30, degrees=True).as_quat()) == pytest.approx(30)
    assert rotations.roll(Rotation.from_euler("y", 70, degrees=True).as_quat()) == pytest.approx(0)


def test_kernel_width_is_a_variance():
    a, b = np.array([[1.0, 0, 0]]), np.array([[0, 1.0, 0]])
    assert SPHERE.kernel(a, b, 0.2)[0, 0] == pytest.approx(np.exp(-2 / (2 * 0.2)))


def test_interpolation_is_barycentric():
    coarse, fine = SPHERE.lattice(324), SPHERE.lattice(1600)
    weights = SPHERE.interpolation(coarse, fine).toarray()
    assert (weights >= 0).all() and (weights > 0).sum(axis=1).max() == 3
    assert weights.sum(axis=1) == pytest.approx(1)
    # The blend of a triangle's corners lies on the point's own ray.
    assert np.abs(np.cross(weights @ coarse, fine)).max() < 1e-9
    assert SPHERE.interpolation(coarse, coarse).toarray() == pytest.approx(np.eye(324), abs=1e-9)


def test_kde_sums_kernels_at_snapped_points(views):
    lattice, points = SPHERE.lattice(400), rotations.positions(views)
    groups = np.arange(200) % 2
    snapped = lattice[np.linalg.norm(points[1::2, None] - lattice, axis=2).argmin(axis=1)]
    expected = np.exp(-((snapped[:, None] - lattice) ** 2).sum(axis=2) / 0.025).sum(axis=0)
    density = spaces.kde(histograms(points, groups, lattice), lattice, 0.0125)
    assert density[1] == pytest.approx(expected / expected.sum())
