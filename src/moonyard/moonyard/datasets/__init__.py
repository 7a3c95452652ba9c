"""Recorded episodes and labelled pictures. docs/guides/datasets.md and docs/guides/perception.md are the manuals."""

from moonyard.datasets.recording.dataset import Dataset, open_dataset
from moonyard.datasets.recording.episode import Episode

__all__ = ["Dataset", "Episode", "open_dataset"]
