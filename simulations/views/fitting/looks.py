"""What the theory of shape is made from: a data set's mesh, or the colors of its circle."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from viewchain.experiments.dataset import DataSet
from viewchain.experiments.dataset.angle_colors import AngleColors
from viewchain.experiments.stimuli.appearance import color_appearance, mesh_appearance
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import SO3, Circle, InputError, Space, positions
from viewchain.models.arrays import Floats
from viewchain.simulations.views.pictures import find_mesh

Looks = Callable[[Floats], Mapping[str, Floats]]


def find_looks(data: DataSet, name: str, space: Space) -> Looks:
    """Return a function that measures the stimulus at each point of a lattice, or say why not."""
    if isinstance(space, Circle):
        if data.colors is None:
            raise InputError(data.unread.get("colors.csv", "there is no colors.csv"))
        return partial(_of_colors, data.colors)
    if mesh := find_mesh(data, name):
        return partial(_of_mesh, mesh, space)
    raise InputError(f"the data set has no mesh of {data.group(name).object} in objects/")


def _of_colors(colors: AngleColors, lattice: Floats) -> dict[str, Floats]:
    wheel = colors.circle.lattice(360)
    nearest = colors.circle.snap(lattice, wheel)
    return {name: values[nearest] for name, values in color_appearance(colors.at(wheel)).items()}


def _of_mesh(mesh: Mesh, space: Space, lattice: Floats) -> dict[str, Floats]:
    points = positions(lattice) if space == SO3 else lattice
    # On SO(3) many views share a position, and differ only in roll.
    _, first, place = np.unique(points.round(6) + 0, axis=0, return_index=True, return_inverse=True)
    return {name: values[place] for name, values in mesh_appearance(mesh, points[first]).items()}
