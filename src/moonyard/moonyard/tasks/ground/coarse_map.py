"""A rover's map of a large area, such as an orbiter would give."""

import numpy as np

from moonyard.pose import Vector
from moonyard.robots import Robot
from moonyard.soil.traction import slope_limit_at
from moonyard.tasks.ground.hazard_map import MAX_CLEARANCE, HazardMap
from moonyard.world import World
from moonyard.world.site_map import SiteMap

CELL = 5.0
"""The spacing in m, which is that of the best elevation models of the Moon's poles."""
SIZE, MAX_CELLS = 1280.0, 384
"""The usual width in m, and the number of cells across beyond which they grow."""
SLOPE_SHARE = 0.75
"""The share of a rover's slope limit that the map allows, since it smooths the ground."""


class CoarseMap(SiteMap):
    """A map of slopes and sunlight around a place. It is shrunk and moved to fit into the world."""

    def __init__(
        self, world: World, robot: Robot, centre: Vector = (0, 0), size: float = SIZE
    ) -> None:
        size = min(size, world.size)
        cells = min(max(4 * round(size / CELL / 4), 8), MAX_CELLS)
        spare = (world.size - size) / 2
        super().__init__(world, size, cells, np.clip(centre[:2], -spare, spare))
        limit = SLOPE_SHARE * float(slope_limit_at(robot, world.settings, 0.0))
        is_inside = np.maximum(abs(self.x), abs(self.y)[:, None]) < world.size / 2 - self.cell
        blocked = (self.slope > limit) | ~is_inside
        clearance = np.where(blocked, -MAX_CLEARANCE, MAX_CLEARANCE)
        self.hazards = HazardMap(
            self.x, self.y, self.slope, limit, clearance, blocked, np.zeros_like(blocked)
        )
        """The slopes that are too steep. Rocks and small craters are not on the map."""

    def covers(self, x: float, y: float) -> bool:
        """Return whether a point is well inside the map, or as far inside as the world allows."""
        spare = (self._world.size - self.size) / 2
        return bool(abs(np.clip((x, y), -spare, spare) - self.centre).max() < self.size / 4)
