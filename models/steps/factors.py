"""What a theory must provide to be fitted, and how its factor f acts on a response.

Someone who *samples* a belief answers with ``noise · f^γ``, so the factor both moves and narrows
their errors. Someone who reports their belief's *centre* is only moved. Fitting the first to the
second picks the wrong theory, and the wrong β. So every theory gets both: the weight γ, and a shift
toward the centre of ``percept · f``, for a narrow and a wide percept.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewchain.models.arrays import Floats
from viewchain.models.steps.likelihood import Pull
from viewchain.models.steps.windows import Windows

_FLOOR = 1e-4  # of a factor's mean, so that no response is ruled out
_STEP = 3e-3  # for derivatives
WEIGHT_COUNT = 3  # γ, and the shifts for the two percepts

Setting = int | float | str


class Parameter(NamedTuple):
    """A number that is fitted."""

    start: float
    least: float
    most: float
    # The SD of a weak normal prior around `start`. It keeps a value tame where the data are silent.
    spread: float = np.inf
    stride: float = np.inf  # the most that it may change in one update


@dataclass(frozen=True)
class Factor:
    """One candidate of a theory. This base class has nothing to fit, and by default no pull.

    A theory is a list of candidates. ``settings`` holds what they differ in, such as β.
    """

    settings: Mapping[str, Setting] = field(default_factory=dict, kw_only=True)
    fixed_pull: Pull = field(default=Pull(), kw_only=True)

    @property
    def parameters(self) -> Sequence[Parameter]:
        return ()

    @property
    def has_local_optima(self) -> bool:
        """If so, each fold must find its own start, or it would learn from held-out steps."""
        return False

    def starts(self, surprise: Floats) -> Floats:
        """Choose rows of first values, from how many more responses each cell had than expected."""
        return np.array([[parameter.start for parameter in self.parameters]])

    def pull(self, values: Floats) -> Pull:
        return self.fixed_pull

    def derivatives(self, values: Floats) -> list[Pull]:
        """Return the pull's derivative by each parameter."""
        return []

    def describe(self, values: Floats) -> dict[str, Floats]:
        """Turn rows of values into the quantities that are reported, by name."""
        return {}


@dataclass(frozen=True)
class Table(Factor):
    """A factor that is known, so that only the weights of its pull are fitted."""

    windows: Windows
    log_factor: Floats  # a table of the windows

    @classmethod
    def of(cls, windows: Windows, factor: Floats, **settings: Setting) -> "Table":
        """From f, as a value for each response or a row of them for each stimulus."""
        floor = max(_FLOOR * float(factor.mean()), 1e-30)
        table = np.log(windows.select(factor) + floor, dtype=np.float32)
        return cls(windows, table - table[:, :1], settings=settings)

    @cached_property
    def parameters(self) -> Sequence[Parameter]:
        spread = 10 / max(float(self.log_factor.std()), 1e-3)
        return [Parameter(0, least=0, most=np.inf, spread=spread)] * WEIGHT_COUNT

    def pull(self, values: Floats) -> Pull:
        gamma, narrow, wide = values.tolist()
        shift = narrow * self._shifts[0] + wide * self._shifts[1]
        return Pull(tilt=gamma * self.log_factor, shift=shift)

    def derivatives(self, values: Floats) -> list[Pull]:
        return [Pull(tilt=self.log_factor), *(Pull(shift=shift) for shift in self._shifts)]

    def describe(self, values: Floats) -> dict[str, Floats]:
        return describe_weights(values)

    @cached_property
    def _shifts(self) -> Floats:
        return self.windows.belief_centres(np.exp(self.log_factor))


@dataclass(frozen=True)
class Shaped(Factor):
    """A factor whose shape is fitted too. Its values are the pull's weights, and then its own."""

    windows: Windows

    def factor(self, own: Floats) -> Floats:
        """Return f, as a table of the windows."""
        raise NotImplementedError

    @property
    def has_local_optima(self) -> bool:
        return True

    def pull(self, values: Floats) -> Pull:
        return self._table(values).pull(values[:WEIGHT_COUNT])

    def derivatives(self, values: Floats) -> list[Pull]:
        table = self._table(values)
        here = table.pull(values[:WEIGHT_COUNT])
        derivatives = table.derivatives(values[:WEIGHT_COUNT])
        for step in _STEP * np.eye(len(values))[WEIGHT_COUNT:]:
            moved = zip(self.pull(values + step), here, strict=True)
            derivatives.append(Pull(*((after - before) / _STEP for after, before in moved)))
        return derivatives

    def _table(self, values: Floats) -> Table:
        factor = self.factor(values[WEIGHT_COUNT:])
        return Table(self.windows, np.log(factor / factor[:, :1]))


def describe_weights(values: Floats) -> dict[str, Floats]:
    """Report γ, and the share of the way to the belief's centre by which responses are shifted."""
    return {"gamma": values[:, 0], "shift": values[:, 1] + values[:, 2]}
