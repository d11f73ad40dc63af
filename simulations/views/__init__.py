"""From memory and naming data on 3D views to their analyses, and to the fitted view model."""

from viewchain.simulations.views.analysis.measures import Analysis, AnalysisOptions, analyze_views
from viewchain.simulations.views.analysis.results import write_analysis
from viewchain.simulations.views.comparison.measures import Comparisons, compare_conditions
from viewchain.simulations.views.evidence import build_model
from viewchain.simulations.views.fitting.fit import Fit, ObjectFit, fit_views
from viewchain.simulations.views.fitting.results import write_results

__all__ = [
    "Analysis",
    "AnalysisOptions",
    "Comparisons",
    "Fit",
    "ObjectFit",
    "analyze_views",
    "build_model",
    "compare_conditions",
    "fit_views",
    "write_analysis",
    "write_results",
]
