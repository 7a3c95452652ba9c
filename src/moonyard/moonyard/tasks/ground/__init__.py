"""Terrain queries for tasks: heights, hazards and safe places."""
