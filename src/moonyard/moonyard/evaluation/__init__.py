"""Scoring an agent on worlds that it has never seen. docs/guides/evaluation.md is the manual."""
