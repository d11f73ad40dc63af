"""The spaces that stimuli lie in: the sphere of view positions, whole views, and a circle."""

from viewchain.models.spaces.base import Space
from viewchain.models.spaces.circle import Circle
from viewchain.models.spaces.densities import count_cells, density, kde
from viewchain.models.spaces.so3 import SO3
from viewchain.models.spaces.sphere import SPHERE

__all__ = [
    "SO3",
    "SPHERE",
    "Circle",
    "Space",
    "count_cells",
    "density",
    "kde",
]
