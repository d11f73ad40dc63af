"""The data set folder: the one thing that collection and analysis share. Knows no database."""

from experiments.dataset.folder import DataSet, read_dataset
from experiments.dataset.memory import MemoryData
from experiments.dataset.naming import NamingData
from experiments.dataset.trials import Trials
from experiments.dataset.view_lists import ViewList

__all__ = ["DataSet", "MemoryData", "NamingData", "Trials", "ViewList", "read_dataset"]
