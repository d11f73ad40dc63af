"""From a learner's name on the command line to the learner."""

from importlib.util import find_spec

from viewchain.experiments.files.names import fold
from viewchain.models import InputError
from viewchain.simulations.learners.base import Learner
from viewchain.simulations.learners.connection import Connection
from viewchain.simulations.learners.neighbor import NearestNeighbor


def open_learner(name: str, connection: Connection | None = None) -> Learner:
    """``hf:MODEL[@REVISION]``, ``openai:MODEL`` or ``nearest-neighbor``."""
    kind, _, model = name.strip().partition(":")
    if fold(name) in ("nearest neighbor", "nearest neighbour"):
        return NearestNeighbor()
    if kind.lower() == "hf" and model:
        _require("local", "torch", "transformers")
        from viewchain.simulations.learners.local import LocalModel

        return LocalModel(model)
    if kind.lower() == "openai" and model:
        _require("remote", "openai")
        from viewchain.simulations.learners.endpoint import Endpoint

        return Endpoint(model, connection or Connection())
    raise InputError(
        f"there is no learner called {name!r}; give hf:MODEL, hf:MODEL@REVISION, openai:MODEL or "
        "nearest-neighbor"
    )


def _require(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(
            f"this learner needs viewchain's extra `{extra}`: pip install {' '.join(modules)}"
        )
