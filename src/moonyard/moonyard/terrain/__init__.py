"""Generate terrain as arrays and meshes. This package imports no simulator."""

from moonyard.terrain.grid import Grid
from moonyard.terrain.ground import Ground, Terrain
from moonyard.terrain.layer import Layer

__all__ = ["Grid", "Ground", "Layer", "Terrain"]
