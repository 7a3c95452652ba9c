"""Processes and jobs: workers, signals, temporary folders, optional libraries and users' code."""
