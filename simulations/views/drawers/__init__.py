"""Drawing a space: as a map of the sphere, or as curves against the angle of a circle."""

from viewchain.experiments.dataset.angle_colors import AngleColors
from viewchain.models import Circle, Space
from viewchain.simulations.views.drawers.base import PANEL_HEIGHT, Band, Drawer
from viewchain.simulations.views.drawers.circle import CircleDrawer
from viewchain.simulations.views.drawers.sphere import SphereDrawer

__all__ = [
    "PANEL_HEIGHT",
    "Band",
    "CircleDrawer",
    "Drawer",
    "SphereDrawer",
    "caption_facts",
    "drawer_for",
]


def drawer_for(space: Space, *, colors: AngleColors | None = None) -> Drawer:
    """Return what draws this space. ``colors`` go along the angle axis of a circle."""
    if isinstance(space, Circle):
        return CircleDrawer(space, colors)
    return SphereDrawer(space)


def caption_facts(drawer: Drawer, *, has_roll: bool) -> dict[str, bool]:
    """Return what the macros of figures take as ``space``."""
    return {
        "is_circle": isinstance(drawer, CircleDrawer),
        "has_colors": isinstance(drawer, CircleDrawer) and drawer.colors is not None,
        "has_roll": has_roll,
    }
