import pytest

from benchmarks.simulated import write_dataset
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.tasks.memory import Memory
from viewchain.experiments.tasks.naming import Naming


@pytest.fixture(scope="package")
def data(tmp_path_factory):
    """The bots' data on one object, at the paper's size."""
    return read_dataset(
        write_dataset(tmp_path_factory.mktemp("data"), 0, {"shoe": (Memory(), Naming())})
    )
