"""Serial-reproduction experiments in the browser, and Information Bottleneck models of them.

The names here are the few that a notebook needs. The rest are in `viewchain.models`,
`viewchain.experiments` and `viewchain.simulations`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewchain.experiments.dataset import join_datasets, read_dataset
    from viewchain.experiments.design.creation import create_study
    from viewchain.experiments.running.export import export_study
    from viewchain.models import Frontier, InputError, ib_curve
    from viewchain.simulations.views import analyze_views, fit_views, write_analysis, write_results

    __version__: str

__all__ = [
    "Frontier",
    "InputError",
    "__version__",
    "analyze_views",
    "create_study",
    "export_study",
    "fit_views",
    "ib_curve",
    "join_datasets",
    "read_dataset",
    "write_analysis",
    "write_results",
]

_HOMES = {
    "Frontier": "models",
    "InputError": "models",
    "analyze_views": "simulations.views",
    "create_study": "experiments.design.creation",
    "export_study": "experiments.running.export",
    "fit_views": "simulations.views",
    "ib_curve": "models",
    "join_datasets": "experiments.dataset",
    "read_dataset": "experiments.dataset",
    "write_analysis": "simulations.views",
    "write_results": "simulations.views",
}

if not TYPE_CHECKING:  # A type checker would take any name at all to be here.

    def __getattr__(name: str) -> Any:
        """Import each name when it is first used, so that quick commands start quickly."""
        if name == "__version__":
            return import_module("importlib.metadata").version("viewchain")
        if name not in _HOMES:
            raise AttributeError(f"module 'viewchain' has no attribute {name!r}")
        return getattr(import_module(f"viewchain.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
