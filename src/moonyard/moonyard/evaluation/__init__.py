"""Scoring agents on held-out worlds, searching for their failures, and checking robots."""
