"""Views as rotations: unit quaternions ``(x, y, z, w)``, one or any stack of them."""

import numpy as np
from numpy.typing import ArrayLike

from viewchain.models import checks, rotations
from viewchain.models.arrays import Floats


def random_views(rng: np.random.Generator, count: int) -> Floats:
    """Draw views independently and uniformly on SO(3).

    Parameters
    ----------
    rng : numpy.random.Generator
    count : int

    Returns
    -------
    ndarray of shape (count, 4)
    """
    return rotations.random_views(rng, checks.whole(count, "count", least=0))


def even_views(count: int) -> Floats:
    """Spread views evenly over SO(3), in such an order that the first few cover it too.

    Parameters
    ----------
    count : int

    Returns
    -------
    ndarray of shape (count, 4)
    """
    return rotations.even_views(checks.whole(count, "count", least=0))


def views_at(azimuth: ArrayLike, elevation: ArrayLike, roll: ArrayLike = 0) -> Floats:
    """Return the views with these angles.

    Parameters
    ----------
    azimuth : array_like
        Degrees from the object's front toward its own left.
    elevation : array_like
        Degrees above its horizon.
    roll : array_like
        Degrees anticlockwise from upright, on the screen.

    Returns
    -------
    ndarray of shape (..., 4)
    """
    return rotations.views_at(
        checks.finite(azimuth, "azimuth"),
        checks.finite(elevation, "elevation"),
        checks.finite(roll, "roll"),
    )


def angle_between(first: ArrayLike, second: ArrayLike) -> Floats:
    """Return the geodesic angle between views.

    Parameters
    ----------
    first, second : array_like of shape (..., 4)

    Returns
    -------
    ndarray of shape (...)
        Degrees, from 0 to 180.

    Examples
    --------
    >>> round(float(angle_between(views_at(0, 0), views_at(90, 0))))
    90
    """
    return rotations.angle_between(
        checks.quaternions(first, "first"), checks.quaternions(second, "second")
    )


def positions(views: ArrayLike) -> Floats:
    """Return each view's place on the sphere: the camera's direction in the object's frame.

    Parameters
    ----------
    views : array_like of shape (..., 4)

    Returns
    -------
    ndarray of shape (..., 3)
    """
    return rotations.positions(checks.quaternions(views, "views"))


def roll(views: ArrayLike, axis: ArrayLike = rotations.FACES["top"]) -> Floats:
    """Return how far an axis of the object is turned anticlockwise from the screen's up.

    Parameters
    ----------
    views : array_like of shape (..., 4)
    axis : array_like of shape (3,)
        A unit vector in the object's frame. With the default, 0 is upright.

    Returns
    -------
    ndarray of shape (...)
        Degrees, from −180 to 180.
    """
    direction = checks.unit_vectors(axis, "axis", coordinates=3)
    return rotations.roll(checks.quaternions(views, "views"), direction)
