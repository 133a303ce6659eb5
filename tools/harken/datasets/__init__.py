"""Labelled clips: folders with one sub-folder per label, and the data sets known by name."""

from harken.datasets.folders import Clip, Dataset, open_dataset
from harken.datasets.splits import SPLITS, Split

__all__ = ["SPLITS", "Clip", "Dataset", "Split", "open_dataset"]
