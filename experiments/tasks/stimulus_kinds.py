"""What a study shows: views of 3D objects, hues, or orientations.

A *view* is one stimulus, as a list of numbers: a quaternion, or one angle in degrees. The page
draws each kind with the module of its name in static/stimuli.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from viewchain.experiments.dataset.views import ANGLES, with_angles
from viewchain.experiments.stimuli.hues import wheel_colors
from viewchain.experiments.tasks.responses import Json
from viewchain.models.rotations import angle_between, even_views
from viewchain.models.spaces import SO3, Circle, Space

View = list[float]


@dataclass(frozen=True)
class StimulusKind(ABC):
    name: str  # as `stimulus` in study.toml
    plural: str  # in sentences
    space: Space

    @property
    def has_meshes(self) -> bool:
        """Whether a study's objects are meshes. Otherwise its one object has the kind's name."""
        return False

    def random_views(self, rng: np.random.Generator, count: int) -> list[View]:
        return self.space.sample(rng, count).tolist()

    @abstractmethod
    def even_views(self, count: int) -> list[View]:
        """Return views that are spread evenly over the space."""

    @abstractmethod
    def checked(self, view: View) -> View:
        """Return a page's view in its standard form. Raises `ValueError` if it is none."""

    @abstractmethod
    def error_deg(self, shown: View, given: View) -> float:
        """Return the angle between two views."""

    def random_probe(self, rng: np.random.Generator) -> Json:
        """Return how the controls are set when someone begins to answer."""
        return {"probe": self.random_views(rng, 1)[0]}

    def for_page(self) -> Json:
        """Return what the page needs in order to draw this kind."""
        return {"kind": self.name}

    def columns(self, prefix: str = "") -> tuple[str, ...]:
        """Return the columns of a view in a data set, such as ``stimulus_angle``."""
        return tuple(f"{prefix}_{column}" if prefix else column for column in self.space.columns)

    def cells(self, view: View, prefix: str = "") -> Json:
        return dict(zip(self.columns(prefix), view, strict=True))

    def table_columns(self) -> tuple[str, ...]:
        """Return `columns`, and any that `with_derived_cells` adds."""
        return self.columns()

    def with_derived_cells(self, rows: Iterable[Json]) -> Iterator[Json]:
        return iter(rows)

    def probe_columns(self) -> tuple[str, ...]:
        return self.columns("probe")

    def probe_cells(self, stimulus: Json) -> Json:
        return self.cells(stimulus["probe"], "probe")

    def other_tables(self) -> dict[str, list[Json]]:
        """Return the rows of any tables that describe the stimuli, by the names of their files."""
        return {}

    def description(self) -> Json:
        """Return what a data set's study.json says of the stimuli."""
        return {"stimulus": self.name}


@dataclass(frozen=True)
class _Views3D(StimulusKind):
    @property
    def has_meshes(self) -> bool:
        return True

    def even_views(self, count: int) -> list[View]:
        return even_views(count).tolist()

    def checked(self, view: View) -> View:
        length = math.hypot(*view)
        if len(view) != 4 or abs(length - 1) > 1e-3:
            raise ValueError("a view must be a unit quaternion")
        return [part / length for part in view]

    def error_deg(self, shown: View, given: View) -> float:
        return float(angle_between(shown, given))

    def table_columns(self) -> tuple[str, ...]:
        return (*self.columns(), *ANGLES)

    def with_derived_cells(self, rows: Iterable[Json]) -> Iterator[Json]:
        return with_angles(rows)


@dataclass(frozen=True)
class AngleKind(StimulusKind):
    """Stimuli on a circle."""

    space: Circle

    def even_views(self, count: int) -> list[View]:
        return [[step * self.space.period / count] for step in range(count)]

    def checked(self, view: View) -> View:
        if len(view) != 1 or not 0 <= view[0] <= self.space.period:
            raise ValueError(f"a view must be one angle, from 0 to {self.space.period:g}")
        return [view[0] % self.space.period]

    def error_deg(self, shown: View, given: View) -> float:
        return abs(math.remainder(given[0] - shown[0], self.space.period))

    def description(self) -> Json:
        return super().description() | {"period": self.space.period}


@dataclass(frozen=True)
class _Hues(AngleKind):
    def random_probe(self, rng: np.random.Generator) -> Json:
        # The wheel is turned anew each time, so that no hue can be remembered as a place.
        return super().random_probe(rng) | {"wheel_deg": rng.uniform(0, 360)}

    def for_page(self) -> Json:
        return super().for_page() | {"colors": list(wheel_colors().values())}

    def probe_columns(self) -> tuple[str, ...]:
        return (*super().probe_columns(), "wheel_deg")

    def probe_cells(self, stimulus: Json) -> Json:
        return super().probe_cells(stimulus) | {"wheel_deg": stimulus["wheel_deg"]}

    def other_tables(self) -> dict[str, list[Json]]:
        rows = [{"angle": angle, "srgb": color} for angle, color in wheel_colors().items()]
        return {"colors.csv": rows}


VIEWS_3D = _Views3D("3d", "3D objects", SO3)
HUES = _Hues("hue", "colors", Circle(360))
ORIENTATIONS = AngleKind("orientation", "lines", Circle(180))
STIMULUS_KINDS: dict[str, StimulusKind] = {
    kind.name: kind for kind in (VIEWS_3D, HUES, ORIENTATIONS)
}
