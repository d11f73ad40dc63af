"""The view model, fitted to memory and naming data."""

from simulations.views.fit import Fit, ObjectFit, fit_views
from simulations.views.results import write_results

__all__ = ["Fit", "ObjectFit", "fit_views", "write_results"]
