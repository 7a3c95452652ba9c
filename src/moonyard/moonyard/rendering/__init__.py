"""Renders images and casts rays on the CPU, in the same way for every engine."""

from moonyard.rendering.renderer import Frame, render

__all__ = ["Frame", "render"]
