"""Scoring an agent on held-out worlds. See docs/guides/evaluation.md."""
