"""Writing a world as SDF."""
