"""Searching for failures, shrinking each to a small case, and running such cases again."""
