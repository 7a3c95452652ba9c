"""Grids of heights around a robot, which hold only the ground that its sensors have seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.soil.ground import DeformableGround
from moonyard.state import Moment
from moonyard.tasks.ground.height_scan import add_robots
from moonyard.tasks.ground.surface import around, surface_heights
from moonyard.tasks.ground.visibility import Visibility
from moonyard.tasks.readings import Reading
from moonyard.world import World


class ScanGrid(NamedTuple):
    """A level square of points that turns with the robot. Rows run forwards, and columns left."""

    name: str
    side: int
    spacing: float
    behind: float
    """The distance from the robot back to the first row, in m."""
    deviation: float

    @property
    def points(self) -> np.ndarray:
        """The points (k, 2), in metres ahead of and to the left of the robot."""
        first = self.behind, self.spacing * (self.side - 1) / 2
        return self.spacing * np.indices((self.side, self.side)).reshape(2, -1).T - first


def map_readings(grids: Sequence[ScanGrid]) -> tuple[Reading, ...]:
    """Return the readings of a `SensedMap`: each grid's heights, and then where each was seen."""
    heights = (Reading(f"{one.name}_heights", one.side**2, one.deviation, True) for one in grids)
    return *heights, *(Reading(f"{one.name}_seen", one.side**2, 0.0, True) for one in grids)


def map_shapes(grids: Sequence[ScanGrid]) -> dict[str, tuple[int, int]]:
    """Return the `Task.grids` of those readings."""
    kinds = "heights", "seen"
    return {f"{one.name}_{kind}": (one.side, one.side) for kind in kinds for one in grids}


class SensedMap:
    """One robot's map during one episode. All its grids have the same number of points.

    Args:
        world, robot: The episode's.
        grids: The points to report.
        cover: Each point reports the top of any rock, prop or robot within this many metres.
        reach: Ground that is further than this from a sensor is not mapped, in m.
    """

    def __init__(
        self, world: World, robot: Robot, grids: Sequence[ScanGrid], cover: float, reach: float
    ) -> None:
        self._world, self._robot, self._cover, self._side = world, robot, cover, grids[0].side
        self._points = np.concatenate([grid.points for grid in grids])
        self._visibility = Visibility(world, robot, reach)

    def track(self, history: Sequence[Moment]) -> None:
        """Take the sensors' views. Call this after every control step."""
        for moment in history[-1 if history[-2].step else -2 :]:
            self._visibility.look(moment)

    def scan(
        self, now: Moment, ground: DeformableGround, level: float | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the heights above the z of `level`, and 1 for each point that has been seen.

        By default the level is the mean of the heights that were seen. A point that has not been
        seen takes its height from the nearest that have.
        """
        if not now.step:
            self._visibility.look(now)
        x, y = around(now.body.pose, self._points)
        heights = surface_heights(self._world, x, y, self._cover, now.props, ground)
        add_robots(heights, x, y, self._cover, self._robot, now.others)
        seen = self._visibility.seen(x, y, now)
        heights -= heights.dot(seen) / max(seen.sum(), 1) if level is None else level
        _fill(heights.reshape(-1, self._side, self._side), seen.reshape(-1, self._side, self._side))
        return heights, seen


@compiled
def _fill(grids: np.ndarray, seen: np.ndarray) -> None:
    """Give each unseen point the mean of its neighbours, ring by ring from those that were seen."""
    side = grids.shape[1]
    for heights, own in zip(grids, seen):  # noqa: B905
        rings = np.where(own > 0, 0, 2 * side)
        heights *= own
        for ring in range(1, 2 * side):
            is_done = True
            for i in range(side):
                for j in range(side):
                    if rings[i, j] > ring:
                        total, count = 0.0, 0
                        for row in range(max(i - 1, 0), min(i + 2, side)):
                            for column in range(max(j - 1, 0), min(j + 2, side)):
                                if rings[row, column] < ring:
                                    total, count = total + heights[row, column], count + 1
                        if count:
                            heights[i, j], rings[i, j], is_done = total / count, ring, False
            if is_done:
                break
