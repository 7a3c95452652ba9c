"""Rendered images with labels computed from the scene's geometry."""
