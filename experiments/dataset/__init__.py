"""The data set folder: the one thing that collection and analysis share. Knows no database."""

from experiments.dataset.folder import DataSet, MemoryData, NamingData, ViewList, read_dataset
from experiments.dataset.trials import Trials

__all__ = ["DataSet", "MemoryData", "NamingData", "Trials", "ViewList", "read_dataset"]
