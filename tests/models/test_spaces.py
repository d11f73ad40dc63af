import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

from viewchain import models
from viewchain.models import SO3, SPHERE, Circle, InputError

SPACES = [SPHERE, SO3, Circle(), Circle(180)]


def points(space, seed, count=200):
    return space.locate(space.sample(np.random.default_rng(seed), count))


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_an_offset_is_as_long_as_the_distance_and_leads_to_its_end(space):
    starts, ends = points(space, 0), points(space, 1)
    offsets = space.offsets(starts, ends)
    assert np.linalg.norm(offsets, axis=1) == pytest.approx(space.distance(starts, ends))
    assert space.distance(space.move(starts, offsets), ends).max() < 1e-6


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_snapping_finds_the_nearest_point_of_an_even_lattice(space):
    lattice, some = space.lattice(300), points(space, 0)
    distances = space.distance(some[:, None], lattice)
    assert (space.snap(some, lattice) == distances.argmin(axis=1)).all()
    assert distances.min(axis=1).max() < space.spacing(len(lattice))


def test_offsets_on_so3_are_turns_on_the_screen():
    starts, ends = Rotation.random(50, rng=0), Rotation.random(50, rng=1)
    expected = (ends * starts.inv()).as_rotvec()
    assert SO3.offsets(starts.as_quat(), ends.as_quat()) == pytest.approx(expected)
    rolled = SO3.offsets(models.views_at(40, 20, 10), models.views_at(40, 20, 25))
    assert np.degrees(rolled) == pytest.approx([0, 0, 15])


@pytest.mark.parametrize("period", [360, 180, 7.5])
def test_a_circle_wraps_at_its_period(period):
    circle = Circle(period)
    near_the_end, past_it = circle.locate(np.array([[0.95 * period], [1.05 * period]]))
    assert circle.angles_deg(near_the_end, past_it) == pytest.approx(0.1 * period)
    assert circle.angles(past_it) == pytest.approx(0.05 * period)
    turned = circle.table_rows(near_the_end[None], np.array([[0.3 * period]]))
    assert circle.angles(circle.table_points()[turned[0, 0]]) == pytest.approx(0.25 * period)
    between = circle.interpolation(circle.lattice(10), near_the_end[None]).toarray()[0]
    assert between == pytest.approx([0.5, *[0] * 8, 0.5])


def test_the_kernel_of_a_circle_is_von_mises():
    circle = Circle()
    expected = stats.vonmises.pdf(np.radians(np.arange(360)), 1 / 0.05)
    found = models.kernel(circle.lattice(1), circle.lattice(360), 0.05, space=circle)[0]
    assert found == pytest.approx(expected / expected[0])


def test_a_space_is_never_guessed_from_a_shape():
    with pytest.raises(InputError, match="give space=SO3"):
        models.kernel(points(SO3, 0), points(SO3, 1), 0.1)
    with pytest.raises(InputError, match="above 0"):
        Circle(0)
