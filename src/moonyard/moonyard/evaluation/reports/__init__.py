"""Checking and picturing terrain: the report of `moonyard inspect`, and the gallery."""

from moonyard.evaluation.reports.terrain_page import write_report
from moonyard.evaluation.reports.terrain_statistics import TerrainStatistics

__all__ = ["TerrainStatistics", "write_report"]
