"""Reports: terrain statistics for `moonyard inspect`, the gallery, and evaluation scores."""

from moonyard.evaluation.reports.terrain_page import write_report
from moonyard.evaluation.reports.terrain_statistics import TerrainStatistics

__all__ = ["TerrainStatistics", "write_report"]
