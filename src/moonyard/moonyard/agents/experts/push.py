"""Keeps copies of release 0.1.0's `examples/vision_language_agent.py` running."""

from moonyard.tasks.built_in.push.expert import pushing

__all__ = ["pushing"]
