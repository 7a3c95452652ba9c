"""Layers that add to the height field: relief, dunes, channels and the outpost."""
