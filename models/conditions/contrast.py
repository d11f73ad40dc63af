"""How two conditions differ in the strength of their bias, in its place, and in their noise."""

from dataclasses import dataclass

import numpy as np

from viewchain.models.arrays import Floats, Ints
from viewchain.models.conditions.balance import balance
from viewchain.models.conditions.field import BiasField
from viewchain.models.conditions.inference import Statistic, ratio_of
from viewchain.models.conditions.noise import measure_noise
from viewchain.models.resampling import LEVEL, Estimate
from viewchain.models.spaces import Space
from viewchain.models.steps.bias import BiasMap
from viewchain.models.steps.data import Steps

_PLACES = {"circle": 120, "sphere": 160}
_SMOOTHING_DEG = {"circle": 6, "sphere": 12}  # the kernel's SD
_MOST_UNITS = 400  # More are taken in as many groups.
_FEWEST_STEPS = 5  # near a place, for its mean to be drawn


@dataclass(frozen=True)
class Strength:
    """The root mean square of each smoothed bias, over the stimuli that both conditions share."""

    each_deg: tuple[Estimate, Estimate]
    difference_deg: Estimate  # the second less the first
    ratio: Estimate | None  # the second over the first; None if the first may be 0
    p_value: float  # of equal strengths


@dataclass(frozen=True)
class Place:
    """How alike the two biases are in where they pull, whatever their strengths."""

    similarity: Estimate | None  # their cosine, freed of noise; None if either bias may be 0
    p_value: float  # of one bias being a multiple of the other, by a factor that is not negative


@dataclass(frozen=True)
class Noise:
    """The SD of responses around their bias, along one dimension."""

    each_deg: tuple[Estimate, Estimate]
    ratio: Estimate  # the second over the first
    p_value: float  # of equal noise


@dataclass(frozen=True)
class Contrast:
    """Two conditions, compared. Intervals are of 95%, and no p value here is adjusted."""

    strength: Strength
    place: Place
    noise: Noise
    maps: tuple[BiasMap, BiasMap]
    difference: BiasMap  # the second less the first
    overlap: float  # of their stimuli, from 0 to 1
    units: float  # the independent ones in the condition that has fewer

    @property
    def p_values(self) -> dict[str, float]:
        return {
            "strength": self.strength.p_value,
            "place": self.place.p_value,
            "noise": self.noise.p_value,
        }

    @property
    def p_value(self) -> float:
        """Of no difference in strength, place or noise, by Bonferroni's correction."""
        return min(3 * min(self.p_values.values()), 1)

    @property
    def bias_p_value(self) -> float:
        """Of no difference in strength or place, whatever the noise."""
        return min(2 * min(self.strength.p_value, self.place.p_value), 1)


def contrast_conditions(first: BiasField, second: BiasField, *, same_people: bool) -> Contrast:
    """Compare two conditions.

    Parameters
    ----------
    first, second : BiasField
        From `measure_field`, in one space.
    same_people : bool
        Whether a participant's number means the same person in both. Someone who is in both is then
        one unit, so the comparison is within people as far as the data are.

    Returns
    -------
    Contrast

    Raises
    ------
    InputError
        If the conditions have too few stimuli in common.
    """
    space = first.steps.space
    first_weights, second_weights, overlap = balance(first.steps, second.steps)
    first_units, second_units = _shared_units(first.steps, second.steps, same_people=same_people)
    count = max(first_units.max(), second_units.max()) + 1
    one = _Weighted(first, first_weights, first_units, count)
    other = _Weighted(second, second_weights, second_units, count)
    units = min(first.steps.effective_units, second.steps.effective_units, _MOST_UNITS)

    first_map = one.smooth()
    second_map = other.smooth()
    difference = _Map(
        second_map.means - first_map.means,
        second_map.errors - first_map.errors,
        shares=(first_map.shares + second_map.shares) / 2,
        steps_near=np.minimum(first_map.steps_near, second_map.steps_near),
    )
    first_bias = first_map.as_vector(difference.shares)
    second_bias = second_map.as_vector(difference.shares)
    return Contrast(
        strength=_compare_strength(first_bias, second_bias, space, units),
        place=_compare_place(first_bias, second_bias, units),
        noise=_compare_noise(one.log_noise(), other.log_noise(), space, units),
        maps=(first_map.for_drawing(space), second_map.for_drawing(space)),
        difference=difference.for_drawing(space),
        overlap=overlap,
        units=units,
    )


@dataclass(frozen=True)
class _Vector:
    """A map as one vector, whose length is the map's root mean square."""

    values: Floats
    errors: Floats  # (units, len(values))

    def squared_length(self) -> Statistic:
        return Statistic.squared_length(self.values, self.errors)


@dataclass(frozen=True)
class _Map:
    means: Floats  # (places, coordinates)
    errors: Floats  # (units, places, coordinates)
    shares: Floats  # of the balanced stimuli, near each place
    steps_near: Floats

    def as_vector(self, shares: Floats) -> _Vector:
        roots = np.sqrt(shares)[:, None]
        errors = (self.errors * roots).reshape(len(self.errors), -1)
        return _Vector((self.means * roots).ravel(), errors)

    def for_drawing(self, space: Space) -> BiasMap:
        means = np.where(self.steps_near[:, None] < _FEWEST_STEPS, np.nan, self.means)
        errors = np.sqrt((self.errors**2).sum(axis=(0, 2)) / space.dimensions)
        return BiasMap(space, space.lattice(len(means)), means, errors)


@dataclass(frozen=True)
class _Weighted:
    """One condition, balanced against the other, with units that are numbered across both."""

    field: BiasField
    weights: Floats
    units: Ints
    unit_count: int

    def smooth(self) -> _Map:
        """Average the bias around evenly spaced places."""
        field = self.field
        space = field.steps.space
        places = space.lattice(_PLACES[space.name])
        variance = np.radians(_SMOOTHING_DEG[space.name]) ** 2
        nearness = space.kernel(field.steps.stimuli, places, variance)
        totals = (self.weights @ nearness).clip(1e-12)
        influence = nearness * self.weights[:, None] / totals

        means = influence.T @ (field.fitted + field.corrections)
        residuals = field.corrections / field.shrinkage[:, None]
        errors = np.stack([self._by_unit(influence * part[:, None]) for part in residuals.T], -1)
        return _Map(
            _along_surface(means, places),
            _along_surface(errors, places),
            shares=totals / totals.sum(),
            steps_near=(self.weights > 0) @ nearness,
        )

    def log_noise(self) -> Statistic:
        log_sd, errors = measure_noise(self.field, self.weights)
        return Statistic.smooth(log_sd, self._by_unit(errors))

    def _by_unit(self, errors: Floats) -> Floats:
        """Sum the steps' errors by unit, and widen them for having been fitted to these units."""
        from scipy.sparse import csr_array

        steps = len(self.units)
        members = csr_array(
            (np.ones(steps), (self.units, np.arange(steps))), shape=(self.unit_count, steps)
        )
        own_share = np.bincount(self.units, minlength=self.unit_count) / steps
        return ((members @ errors).T / np.sqrt(1 - own_share)).T


def _along_surface(vectors: Floats, places: Floats) -> Floats:
    return vectors - np.vecdot(vectors, places)[..., None] * places


def _shared_units(first: Steps, second: Steps, *, same_people: bool) -> tuple[Ints, Ints]:
    """Number the units of both conditions. Chains never belong to both."""
    if same_people and first.unit_kind == second.unit_kind == "people":
        ids = np.concatenate([first.participants, second.participants])
    else:
        ids = np.concatenate([first.units, second.units + first.units.max() + 1])
    numbers = np.unique(ids, return_inverse=True)[1] % _MOST_UNITS
    return numbers[: len(first)], numbers[len(first) :]


def _compare_strength(first: _Vector, second: _Vector, space: Space, units: float) -> Strength:
    first_square = first.squared_length()
    second_square = second.squared_length()
    gap = second_square.minus(first_square)
    first_size = _root(first_square.estimate(units))
    second_size = _root(second_square.estimate(units))
    # b − a = (b² − a²) / (a + b), so this interval leaves out 0 just when the test rejects.
    total = max(first_size.value + second_size.value, gap.error**0.5)
    difference = Estimate.normal(gap.value / total, gap.error / total, units=units)
    squared_ratio = ratio_of(second_square, first_square, units)
    return Strength(
        each_deg=(_in_degrees(first_size, space), _in_degrees(second_size, space)),
        difference_deg=_in_degrees(difference, space),
        ratio=_root(squared_ratio) if squared_ratio else None,
        p_value=gap.p_of_zero(units),
    )


def _compare_place(first: _Vector, second: _Vector, units: float) -> Place:
    squares = first.squared_length(), second.squared_length()
    # A bias that is not there has no place, so both must be shown before their places can differ.
    p_of_no_bias = max(square.p_of_no_length(units) for square in squares)
    if p_of_no_bias >= LEVEL or min(square.value for square in squares) <= 0:
        return Place(None, 1.0)
    one = _at_unit_length(first, squares[0].value)
    other = _at_unit_length(second, squares[1].value)
    value = Statistic.squared_length(other.values - one.values, other.errors - one.errors).value
    # An error that only lengthens a map is divided out again, so it adds no uncertainty.
    turning = _sideways_errors(other) - _sideways_errors(one)
    uncertainty = Statistic.squared_length(other.values - one.values, turning)
    distance = Statistic(value, uncertainty.linear, uncertainty.quadratic)
    # Between unit vectors, the squared distance is 2 − 2·cosine.
    similarity = Estimate.normal(1 - distance.value / 2, distance.error / 2, units=units)
    return Place(similarity.within(-1, 1), max(distance.p_of_no_length(units), p_of_no_bias))


def _at_unit_length(vector: _Vector, squared_length: float) -> _Vector:
    length = squared_length**0.5
    return _Vector(vector.values / length, vector.errors / length)


def _sideways_errors(vector: _Vector) -> Floats:
    direction = vector.values / np.linalg.norm(vector.values)
    return vector.errors - np.outer(vector.errors @ direction, direction)


def _compare_noise(first: Statistic, second: Statistic, space: Space, units: float) -> Noise:
    """Both statistics are logarithms."""
    gap = second.minus(first)
    first_sd = _in_degrees(_exp(first.estimate(units)), space)
    second_sd = _in_degrees(_exp(second.estimate(units)), space)
    return Noise((first_sd, second_sd), _exp(gap.estimate(units)), gap.p_of_zero(units))


def _ends(estimate: Estimate) -> Floats:
    return np.array([estimate.value, estimate.low, estimate.high])


def _root(estimate: Estimate) -> Estimate:
    return Estimate(*np.sqrt(_ends(estimate).clip(0)).tolist())


def _exp(estimate: Estimate) -> Estimate:
    # Noise that the data cannot bound must still be a finite number in a results file.
    return Estimate(*np.exp(_ends(estimate).clip(-20, 20)).tolist())


def _in_degrees(estimate: Estimate, space: Space) -> Estimate:
    return Estimate(*space.degrees(_ends(estimate)).tolist())
