"""The part of a report in which the reader turns the sphere, and slides through the iterations."""

import base64
import gzip
import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image

from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.arrays import Floats
from viewchain.models.rotations import FACES, face_views, points_at, views_at
from viewchain.simulations.reporting import data_url
from viewchain.simulations.views.evidence import Chains
from viewchain.simulations.views.maps import carry

_MODULES = ("quaternion.js", "keys.js", "controls.js", "viewer.js", "explorer.js")
_STEP_DEG = 3
_OBJECT_SIZE = 0.85  # of the sphere's


def explorer_object(
    name: str, chains: Chains, mesh: Mesh | None, layers: Mapping[str, Floats]
) -> dict[str, Any]:
    """``layers`` are KDEs by iteration. Thin last ones would set the scale, and are left out."""
    azimuth, elevation = np.arange(-180, 181, _STEP_DEG), np.arange(-90, 91, _STEP_DEG)
    positions = points_at(azimuth, elevation[:, None]).reshape(-1, 3)
    to_pixels = carry(chains.fine_lattice, positions, space=chains.space)
    count = len(chains.convergence.progress)
    sheets = {key: (to_pixels @ kdes[:count].T).T * kdes.shape[1] for key, kdes in layers.items()}

    def layer(title: str, sheet: Floats) -> dict[str, Any]:
        gray = (255 * np.sqrt(sheet / sheet.max())).round().astype(np.uint8)
        picture = data_url(Image.fromarray(gray.reshape(-1, len(azimuth))), "png", compress_level=3)
        return {"name": title, "most": float(sheet.max()), "picture": picture}

    return {
        "name": name,
        "nodes": chains.nodes.sizes[:count].tolist(),
        "layers": [layer(title, sheet) for title, sheet in sheets.items()],
        "mesh": mesh and base64.b64encode(gzip.compress(mesh.to_ply(), 3, mtime=0)).decode(),
    }


def explorer_values(objects: list[dict[str, Any]]) -> dict[str, Any]:
    """Return what explorer.html needs. With no objects, as on a circle, it shows nothing."""
    display, views = Display(), face_views()
    camera = {"distance": display.distance, "focal_length": _OBJECT_SIZE * display.focal_length}
    faces = [{"name": n, "position": at, "view": views[n].tolist()} for n, at in FACES.items()]
    script = "".join((files("viewchain.static") / module).read_text("utf-8") for module in _MODULES)
    peaks = [layer["most"] for each in objects for layer in each["layers"]]
    return {
        "explorer": {
            "objects": objects,
            "most": max(peaks, default=1),  # the top of the one scale that all of them share
            "display": display.model_dump() | camera,
            "faces": faces,
            "start": views_at(40, 25).tolist(),
        },
        "explorer_script": re.sub(r"(?m)^import .*\n", "", script),
    }
