"""The mathematics of viewchain: arrays in, arrays out.

All that is named here checks its input. The modules behind it do not.
"""

from viewchain.models.comparison import Comparison
from viewchain.models.efficiency import Frontier
from viewchain.models.errors import InputError
from viewchain.models.ib import IBCurve, ib_curve
from viewchain.models.public.densities import fibonacci_lattice, histograms, kde, kernel
from viewchain.models.public.information import entropy, jsd, mutual_information
from viewchain.models.public.naming_systems import (
    complexity_accuracy,
    gaussian_meanings,
    gnid,
    least_informative_source,
    nid,
    reconstructions,
    rkk_encoder,
)
from viewchain.models.public.view_model import (
    lattice_naming,
    predict,
    simulate_chains,
    view_meanings,
    viewspace,
)
from viewchain.models.public.views import (
    angle_between,
    even_views,
    positions,
    random_views,
    roll,
    views_at,
)
from viewchain.models.spaces import SO3, SPHERE, Circle, Space
from viewchain.models.view_model import CircleModel, SO3Model, ViewModel

__all__ = [
    "SO3",
    "SPHERE",
    "Circle",
    "CircleModel",
    "Comparison",
    "Frontier",
    "IBCurve",
    "InputError",
    "SO3Model",
    "Space",
    "ViewModel",
    "angle_between",
    "complexity_accuracy",
    "entropy",
    "even_views",
    "fibonacci_lattice",
    "gaussian_meanings",
    "gnid",
    "histograms",
    "ib_curve",
    "jsd",
    "kde",
    "kernel",
    "lattice_naming",
    "least_informative_source",
    "mutual_information",
    "nid",
    "positions",
    "predict",
    "random_views",
    "reconstructions",
    "rkk_encoder",
    "roll",
    "simulate_chains",
    "view_meanings",
    "views_at",
    "viewspace",
]
