import io

import numpy as np
import pytest
from PIL import Image

from tests.browser.test_tasks import overlap
from viewchain.experiments.design.creation import BUILT_IN
from viewchain.experiments.design.study import load_study
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.experiments.stimuli.offscreen import render_views


@pytest.mark.usefixtures("opengl")
@pytest.mark.parametrize(
    ("name", "display"),
    [
        ("shoe", {}),
        ("grand_piano", {}),
        ("van", {"field_of_view_deg": 60, "light": [1, -0.2, 0.6], "ambient": 0.3}),
    ],
)
def test_the_browser_draws_what_pyrender_draws(serve, visitor, tmp_path, name, display):
    mesh = Mesh.read(BUILT_IN / f"{name}.ply")
    url = serve(display=display, edit=lambda folder: load_study(folder).add_object("shoe", mesh))
    person = visitor(viewport={"width": 1400, "height": 900}, device_scale_factor=2)
    person.begin(f"{url}/naming")
    # On whole pixels, so that the screenshot is the canvas itself and not a resampling.
    person.page.evaluate(
        "canvas.style.cssText = 'position:fixed;inset:100px 0;width:400px;height:400px'"
    )
    seen, views = [], []
    for number in range(1, 4):
        person.page.wait_for_selector(f"#count:text-is('Trial {number} of 72')")
        person.wait("respond")
        seen.append(person.picture())
        views.append(person.trial["stimulus"]["view"])
        person.choose("top")

    for ours, png in zip(seen, render_views(mesh, Display(**display), 800, views), strict=True):
        theirs = np.array(Image.open(io.BytesIO(png)), dtype=float)
        print(f"{name}: IoU {overlap(ours, theirs):.4f}")
        assert overlap(ours, theirs) >= 0.99
        assert np.abs(ours - theirs)[theirs < 240].mean() < 6
