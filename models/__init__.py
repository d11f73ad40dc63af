"""The mathematics of viewchain: arrays in, arrays out."""

from models.chains import simulate_chains
from models.comparison import Comparison
from models.efficiency import Frontier
from models.errors import InputError
from models.ib import IBCurve, ib_curve, reconstructions
from models.information import entropy, jsd, mutual_information
from models.naming_systems import (
    complexity_accuracy,
    gaussian_meanings,
    gnid,
    least_informative_source,
    nid,
)
from models.rkk import rkk_encoder
from models.rotations import angle_between, even_views, positions, random_views, roll, views_at
from models.semantics import lattice_naming, view_meanings, viewspace
from models.spaces import SO3, SPHERE, Circle, Space, histograms, kde, kernel
from models.view_model import CircleModel, SO3Model, ViewModel, predict

fibonacci_lattice = SPHERE.lattice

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
