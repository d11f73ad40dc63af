"""What the figures of an analysis and of a fit show."""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

from tests.simulations.small_data import of_3d_views
from viewchain.experiments.dataset import read_dataset
from viewchain.models import SO3, SPHERE, Circle, InputError, ViewModel
from viewchain.models.projection import project
from viewchain.simulations.reporting import WARM, shortened
from viewchain.simulations.reporting.style import STYLE
from viewchain.simulations.views import AnalysisOptions, analyze_views, fit_views, naming_figures
from viewchain.simulations.views.analysis import figures
from viewchain.simulations.views.drawers import drawer_for
from viewchain.simulations.views.fitting import model_figures

QUICK = AnalysisOptions(bootstrap=100, rotations=100, lattice_points=100, fine_points=400)
MAPS = drawer_for(SPHERE)


@pytest.fixture(autouse=True)
def _style():
    with matplotlib.rc_context(STYLE):
        yield


@pytest.fixture(scope="module")
def views():
    return of_3d_views(with_roll=True)


@pytest.fixture(scope="module")
def found(views):
    return analyze_views(views, QUICK).objects["object"]


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def test_raw_and_smoothed_names_are_labelled_apart(views, found):
    labels = texts(naming_figures.nameabilities(found.names, MAPS))
    assert {"Nameability of raw names", "Nameability of smoothed names"} <= labels
    assert "Nameability" not in labels

    model = ViewModel((3,), (0.005,), (0.4,), lattice_points=100, fine_points=400)
    fit = fit_views(views, model, permutations=0, bootstrap=0).objects["object"].densities
    assert "Entropy of raw names, bits" in texts(figures.entropy(found.entropy))
    assert "Entropy of smoothed names, bits" in texts(model_figures.single_chains(fit, MAPS))


def test_the_heat_map_of_names_has_a_color_bar(found):
    heat_map = naming_figures.distributions(found.names, MAPS, None).axes[0]
    assert heat_map.images[0].colorbar.ax.get_xlabel() == "Share of names"


def test_long_words_do_not_overprint_in_the_viewspace(found):
    words = [f"seen from three quarters ${n}$" for n in range(len(found.names.data.words))]
    names = replace(found.names, data=replace(found.names.data, words=words))
    figure = naming_figures.viewspace(names, MAPS)
    figure.draw_without_rendering()
    commonest = {shortened(words[word]) for word in names.on_lattice.argmax(axis=1)}
    labelled = [axes for axes in figure.axes if any("seen" in t.get_text() for t in axes.texts)]
    assert len(labelled) == 3
    for axes in labelled:
        shown = [text for text in axes.texts if text.get_visible()]
        assert len(shown) >= 6 and {text.get_text() for text in shown} >= commonest
        boxes = [text.get_window_extent() for text in shown]
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
        assert all(axes.bbox.x0 <= box.x0 and box.x1 <= axes.bbox.x1 for box in boxes)


def test_no_step_is_marked_when_convergence_is_untested(found):
    def marked(verdict):
        chains = replace(
            found.chains, convergence=replace(found.chains.convergence, verdict=verdict)
        )
        steps = [
            SimpleNamespace(jsd=tests.jsd, errors=tests.errors, p=0 * tests.p)
            for tests in found.divergences
        ]
        lines = [line for axes in figures.convergence(chains, steps).axes for line in axes.lines]
        return sum(len(line.get_xdata()) for line in lines if line.get_color() == WARM)

    assert marked("drifting") > 0
    assert marked("untested") == 0


def test_a_shift_on_a_circle_is_in_signed_degrees_of_its_period():
    circle = Circle(180)
    points = circle.lattice(12)
    moved = circle.locate(circle.angles(points)[:, None] - 5)
    offsets = circle.offsets(points, moved)
    axes = Figure().subplots()
    drawer_for(circle).shifts(axes, points, offsets, band=(2 * offsets, 0 * offsets))
    assert axes.lines[-1].get_ydata() == pytest.approx(-5)
    assert axes.collections[0].get_paths()[0].vertices[:, 1].min() == pytest.approx(-10)
    assert axes.get_xlim() == (0, 180)


@pytest.mark.parametrize("space", [SPHERE, SO3])
def test_a_shift_on_a_map_points_to_where_it_leads(space):
    drawer = drawer_for(space)
    starts = drawer.examples()[:1]
    offsets = 0.05 * space.offsets(starts, drawer.examples()[1:2])
    axes = Figure().subplots()
    drawer.shifts(axes, starts, offsets)
    end = space.move(starts, offsets)
    x, y = project(SPHERE.locate(end) if space == SO3 else end)
    arrows = axes.collections[0]
    assert [*(arrows.X + arrows.U), *(arrows.Y + arrows.V)] == pytest.approx([*x, *y], abs=0.005)


@pytest.mark.parametrize("space", [SPHERE, Circle()])
def test_a_density_can_have_a_band(space):
    lattice = space.lattice(100)
    density = (1 + 0.9 * lattice[:, 0]) / 100
    plain, banded = Figure().subplots(2)
    bands = [None, (0.8 * density, 1.2 * density)]
    drawer_for(space).densities([plain, banded], lattice, [density] * 2, bands=bands)
    assert len(banded.collections) == len(plain.collections) + 1


def test_a_chain_that_crosses_zero_is_not_drawn_across_the_circle():
    circle = Circle(180)
    axes = Figure().subplots()
    drawer_for(circle).paths(axes, circle.locate(np.array([[[175.0]], [[5.0]]])))
    assert axes.lines[0].get_xdata() == pytest.approx(
        [175, 185, np.nan, -5, 5, np.nan], nan_ok=True
    )


def test_colors_go_along_the_angle_axis(tmp_path):
    (tmp_path / "canonical.csv").write_text("object,angle\nline,170")
    assert read_dataset(tmp_path, period=180).colors is None
    (tmp_path / "colors.csv").write_text("angle,srgb\n0,#FF0000\n90,0000ff\n")
    data = read_dataset(tmp_path, period=180)
    axes = Figure().subplots()
    drawer_for(data.space, colors=data.colors).frame(axes)
    (strip,) = axes.findobj(LineCollection)
    assert "colors.csv" in data.hashes
    assert strip.get_colors()[[0, 90, -1], :3].tolist() == [[1, 0, 0], [0, 0, 1], [1, 0, 0]]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("0,#FF0000\n1,red\n", "colors.csv, line 3: srgb is 'red'"),
        ("north,#FF0000\n", "colors.csv, line 2: angle is 'north'"),
        ("0,#FF0000\n360,#00FF00\n", "colors.csv, line 3: the angle 0 already has another color"),
        ("", "colors.csv has no rows"),
    ],
)
def test_bad_colors_are_refused(tmp_path, rows, problem):
    (tmp_path / "canonical.csv").write_text("object,angle\nhue,170")
    (tmp_path / "colors.csv").write_text("angle,srgb\n" + rows)
    with pytest.raises(InputError, match=problem):
        read_dataset(tmp_path, period=360)
