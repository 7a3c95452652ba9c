"""Searching for failures, shrinking each to a small case, and running such cases again."""

BUDGET = 300
"""The most episodes for shrinking one failure by default, with the expert's."""
