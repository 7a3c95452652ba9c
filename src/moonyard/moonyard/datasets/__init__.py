"""Datasets of recorded episodes and of labelled images.

See docs/guides/datasets.md and docs/guides/perception.md.
"""

from moonyard.datasets.recording.dataset import Dataset, open_dataset
from moonyard.datasets.recording.episode import Episode

__all__ = ["Dataset", "Episode", "open_dataset"]
