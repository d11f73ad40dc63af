"""The spaces that stimuli lie in: the sphere of view positions, whole views, and a circle."""

from models.spaces.base import Space
from models.spaces.circle import Circle
from models.spaces.densities import count_cells, density, kde
from models.spaces.so3 import SO3
from models.spaces.sphere import SPHERE

__all__ = [
    "SO3",
    "SPHERE",
    "Circle",
    "Space",
    "count_cells",
    "density",
    "kde",
]
