"""Drawing a space: as a map of the sphere, or as curves against the angle of a circle."""

import logging

from experiments.dataset import DataSet
from experiments.dataset.angle_colors import AngleColors, read_angle_colors
from experiments.dataset.folder import find_table
from models import Circle, InputError, Space
from simulations.views.drawers.base import PANEL_HEIGHT, Band, Drawer
from simulations.views.drawers.circle import CircleDrawer
from simulations.views.drawers.sphere import SphereDrawer

__all__ = [
    "PANEL_HEIGHT",
    "Band",
    "CircleDrawer",
    "Drawer",
    "SphereDrawer",
    "caption_facts",
    "drawer_for",
    "find_colors",
]

_log = logging.getLogger("viewchain")


def drawer_for(space: Space, *, colors: AngleColors | None = None) -> Drawer:
    """Return what draws this space. ``colors`` go along the angle axis of a circle."""
    if isinstance(space, Circle):
        return CircleDrawer(space, colors)
    return SphereDrawer(space)


def find_colors(data: DataSet) -> tuple[AngleColors | None, str | None]:
    """Return a circle's colors, if it has a colors.csv, and the reason if that cannot be used."""
    if not (isinstance(data.space, Circle) and data.folder.is_dir()):
        return None, None
    path = find_table(data.folder, "colors.csv")
    if path is None:
        return None, None
    try:
        return read_angle_colors(path, data.space), None
    except InputError as error:
        # No number depends on the colors, so they are not worth the loss of a long run.
        _log.warning("The figures have no color strip: %s", error)
        return None, str(error).replace(str(path), path.name)


def caption_facts(drawer: Drawer, *, has_roll: bool) -> dict[str, bool]:
    """Return what the macros of figures take as ``space``."""
    return {
        "is_circle": isinstance(drawer, CircleDrawer),
        "has_colors": isinstance(drawer, CircleDrawer) and drawer.colors is not None,
        "has_roll": has_roll,
    }
