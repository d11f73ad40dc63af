"""Tests and intervals from each independent unit's part of an error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.resampling import Estimate, t_95


@dataclass(frozen=True)
class Statistic:
    """A number, with its sampling error expanded to the second order in the units' errors.

    The second order matters for the squared size of a map, whose first order vanishes with the map.

    Attributes
    ----------
    value : float
    linear : ndarray of shape (units,)
        Each unit's part of the error.
    quadratic : ndarray of shape (units, units)
        Each pair of units' part. The diagonal is 0.
    """

    value: float
    linear: Floats
    quadratic: Floats

    @classmethod
    def smooth(cls, value: float, linear: Floats) -> "Statistic":
        """Make a statistic whose error has only a first order."""
        return cls(value, linear, np.zeros((len(linear), len(linear))))

    @classmethod
    def squared_length(cls, vector: Floats, errors: Floats) -> "Statistic":
        """Estimate a vector's squared length, without the part that its noise adds.

        ``errors`` has each unit's part of the vector's error. Shape (units, len(vector)).
        """
        products = errors @ errors.T
        value = float(vector @ vector - np.trace(products))
        np.fill_diagonal(products, 0)
        return cls(value, 2 * errors @ vector, products)

    def minus(self, other: "Statistic", *, times: float = 1) -> "Statistic":
        return Statistic(
            self.value - times * other.value,
            self.linear - times * other.linear,
            self.quadratic - times * other.quadratic,
        )

    @property
    def quadratic_variance(self) -> float:
        return 2 * float(np.vdot(self.quadratic, self.quadratic))

    @property
    def error(self) -> float:
        """The standard error."""
        # The linear parts are taken at a noisy estimate, so they hold the quadratic variance twice.
        whole = float(self.linear @ self.linear) - self.quadratic_variance
        return max(whole, self.quadratic_variance, 1e-60) ** 0.5

    def estimate(self, units: float) -> Estimate:
        return Estimate.normal(self.value, self.error, units=units)

    def p_of_zero(self, units: float) -> float:
        """Test, on both sides, that the true value is 0."""
        from scipy.special import stdtr

        return float(2 * stdtr(units - 1, -abs(self.value) / self.error))

    def p_of_no_length(self, units: float) -> float:
        """Test that a `squared_length` is 0, by a scaled χ² with the same three moments."""
        from scipy.special import fdtrc

        variance = self.quadratic_variance
        if not variance:
            return 1.0
        third_moment = 8 * np.vdot(self.quadratic @ self.quadratic, self.quadratic)
        skewness = max(third_moment / variance**1.5, 0.1)
        freedom = 8 / skewness**2
        ratio = 1 + self.value / variance**0.5 * (2 / freedom) ** 0.5
        # F in place of χ², since the noise that was taken off is itself an estimate.
        return float(fdtrc(freedom, freedom * (units - 1), max(ratio, 0)))


def ratio_of(top: Statistic, bottom: Statistic, units: float) -> Estimate | None:
    """Estimate a ratio of quantities that are not negative, by Fieller's method.

    Returns None if the bottom may be 0, so that the ratio has no upper bound.
    """
    from scipy.optimize import brentq

    if bottom.estimate(units).low <= 0:
        return None

    def beyond_reach(ratio: float) -> float:
        gap = top.minus(bottom, times=ratio)
        return abs(gap.value) - t_95(units) * gap.error

    value = top.value / bottom.value
    far = 1e6 * (1 + abs(value))
    if min(beyond_reach(value - far), beyond_reach(value + far)) <= 0:
        return None
    low = brentq(beyond_reach, value - far, value)
    high = brentq(beyond_reach, value, value + far)
    return Estimate(value, low, high).within(0, np.inf)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p values so that the chance of any false finding among them is at most the level.

    Examples
    --------
    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    order = np.argsort(p_values, kind="stable")
    tests_left = len(order) - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * tests_left)
    return adjusted.clip(max=1).tolist()
