"""The data set folder: the one thing that collection and analysis share. Knows no database."""

from viewchain.experiments.dataset.folder import DataSet, read_dataset
from viewchain.experiments.dataset.joining import join_datasets
from viewchain.experiments.dataset.memory import MemoryData
from viewchain.experiments.dataset.naming import NamingData
from viewchain.experiments.dataset.trials import Trials
from viewchain.experiments.dataset.view_lists import ViewList

__all__ = [
    "DataSet",
    "MemoryData",
    "NamingData",
    "Trials",
    "ViewList",
    "join_datasets",
    "read_dataset",
]
