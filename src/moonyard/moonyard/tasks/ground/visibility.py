"""The places on the ground that a robot's range sensors have had in view during an episode.

A place counts as seen once it has been within a sensor's range and field of view, with no ground,
rock or prop in between. That is worked out only for the places that are asked about.
"""

import bisect
import math
from typing import Any

import numpy as np

from moonyard.pose import Pose, floats
from moonyard.robots import Robot
from moonyard.robots.sensors import Lidar, Mounted, RgbdCamera, StereoCamera, frame
from moonyard.runtime.compiled import compiled, exact_kernel
from moonyard.runtime.vectors import Vec, add, get, norm, rotated, scaled
from moonyard.state import Moment
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.terrain.grid import height_of
from moonyard.world import World

CELL, MAX_SIZE = 0.2, 64.0
"""The spacing of the map's points, and its greatest width, in m. In a wider world it moves."""
TRAVEL, TURN = 0.2, math.radians(8)
"""A new view is taken once the robot has moved this far in m, or turned by this angle."""
GRAZING = 0.02
"""A line of sight may pass this far under the map's surface, in m, since the map is coarse."""
STEREO_RANGE = 100
"""A stereo camera measures depth out to this many baselines."""
IS_CAMERA, WIDE, LOW, HIGH, NEAREST, FARTHEST = range(7, 13)
"""The columns of a view after its pose. A camera's limits are tangents, and a lidar's angles."""


def range_sensors(robot: Robot) -> dict[str, Mounted]:
    """Return a robot's sensors that measure the shape of the ground, by name."""
    mounted = robot.settings.sensors.mounted().items()
    return {k: one for k, one in mounted if isinstance(one, Lidar | RgbdCamera | StereoCamera)}


class Visibility:
    """Records one robot's views. `reach` limits its sensors' ranges, in m."""

    def __init__(self, world: World, robot: Robot, reach: float) -> None:
        self._world, self._robot = world, robot
        self._limits = {frame(k): _limits(one, reach) for k, one in range_sensors(robot).items()}
        model = robot.model
        aiming = {j.name for k in self._limits for j in model.ancestry(k) if j.kind != "fixed"}
        self._aiming = np.array(model.rows(sorted(aiming)), np.int64)
        """The joints that move a sensor, such as a mast's."""
        self._mounts = {link: model.link_pose(link, Pose(), robot.home) for link in self._limits}
        self._views = np.empty((64, FARTHEST + 1))
        self._times: list[float] = []
        self._last: tuple[list[float], list[float], list[float]] | None = None
        self._centre = math.inf, math.inf
        self._size = min(world.size, MAX_SIZE)

    def look(self, now: Moment) -> None:
        """Take the sensors' views at a moment, unless the robot has hardly moved since the last."""
        pose, model = now.body.pose, self._robot.model
        position, orientation = list(floats(pose.position)), list(floats(pose.orientation))
        joints = now.body.joint_positions[self._aiming].tolist()
        if self._last and (
            now.time <= self._times[-1]
            or (
                math.dist(position, self._last[0]) < TRAVEL
                and 2 * math.dist(orientation, self._last[1]) < TURN
                and math.dist(joints, self._last[2]) < TURN
            )
        ):
            return
        self._last = position, orientation, joints
        for link, limits in self._limits.items():
            if len(self._times) == len(self._views):
                self._views = np.concatenate([self._views, self._views])
            if joints:
                eye = model.link_pose(link, pose, now.body.joint_positions)
            else:
                eye = pose @ self._mounts[link]
            self._views[len(self._times)] = *floats(eye.position), *eye.orientation, *limits
            self._times.append(now.time)

    def seen(self, x: np.ndarray, y: np.ndarray, now: Moment) -> np.ndarray:
        """Return 1 for each point near the robot that had been seen by `now`, and otherwise 0."""
        east, north, _ = floats(now.body.pose.position)
        if self._centre[0] == math.inf or (
            self._size < self._world.size and math.dist((east, north), self._centre) > MAX_SIZE / 4
        ):
            self._draw(east, north)
        views = self._views[: bisect.bisect(self._times, now.time)]
        place = *self._centre, self._size, self._top
        return _seen(x, y, views, self._heights, self._seen_by, self._tested, place)

    def _draw(self, east: float, north: float) -> None:
        """Start a map around a place. Its points lie on one lattice, wherever that place is."""
        world, most = self._world, (self._world.size - self._size) / 2
        east, north = (min(max(CELL * round(one / CELL), -most), most) for one in (east, north))
        self._centre = east, north
        axis = np.linspace(-0.5, 0.5, round(self._size / CELL) + 1) * self._size
        self._heights = world.height_at(east + axis, north + axis[:, None])
        for things in world.rocks_near(east, north, self._size / 2), outlines(world):
            _add_tops(self._heights, things, east, north, self._size)
        self._top = float(self._heights.max())
        self._seen_by = np.full(self._heights.shape, -1, np.int32)
        self._tested = np.zeros(self._heights.shape, np.int32)


def _limits(sensor: Any, reach: float) -> tuple[float, ...]:
    """Return the columns of a sensor's views from IS_CAMERA on."""
    if isinstance(sensor, StereoCamera):
        ranges = 0.0, min(STEREO_RANGE * sensor.baseline, reach)
    else:
        ranges = sensor.min_range, min(sensor.max_range, reach)
    if isinstance(sensor, Lidar):
        return 0.0, *map(math.radians, (sensor.fov / 2, sensor.lowest, sensor.highest)), *ranges
    wide = math.tan(math.radians(sensor.fov / 2))
    high = wide * sensor.height / sensor.width
    return 1.0, wide, -high, high, *ranges


@compiled
def _add_tops(heights: np.ndarray, things: np.ndarray, x: float, y: float, size: float) -> None:
    """Raise a map around (x, y) to the top of each rock or prop, within the circle around it."""
    last = len(heights) - 1
    for thing in things:
        u, v = ((thing.x - x) / size + 0.5) * last, ((thing.y - y) / size + 0.5) * last
        radius = thing.diameter / 2 / size * last
        for iy in range(max(math.ceil(v - radius), 0), min(math.floor(v + radius), last) + 1):
            for ix in range(max(math.ceil(u - radius), 0), min(math.floor(u + radius), last) + 1):
                if (ix - u) ** 2 + (iy - v) ** 2 <= radius**2:
                    heights[iy, ix] = max(heights[iy, ix], thing.top)


@compiled
def _seen(
    x: np.ndarray,
    y: np.ndarray,
    views: np.ndarray,
    heights: np.ndarray,
    seen_by: np.ndarray,
    tested: np.ndarray,
    place: tuple[float, float, float, float],
) -> np.ndarray:
    """`seen_by` keeps a view that shows each point, and `tested` how many of the first do not."""
    (east, north, size, top), last, seen = place, len(heights) - 1, np.zeros(len(x))
    for k in range(len(x)):
        u, v = ((x[k] - east) / size + 0.5) * last, ((y[k] - north) / size + 0.5) * last
        if not (0 <= u <= last and 0 <= v <= last):
            continue
        ix, iy = round(u), round(v)
        if not 0 <= seen_by[iy, ix] < len(views):
            point = (ix / last - 0.5) * size, (iy / last - 0.5) * size, heights[iy, ix]
            for index in range(len(views) - 1, tested[iy, ix] - 1, -1):
                way = add(add(get(views[index]), (east, north, 0.0), -1.0), point, -1.0)
                if _is_in_view(views[index], way) and _is_clear(heights, size, top, point, way):
                    seen_by[iy, ix] = index
                    break
            else:
                tested[iy, ix] = max(tested[iy, ix], len(views))
        seen[k] = 0 <= seen_by[iy, ix] < len(views)
    return seen


@exact_kernel(inline=True)
def _is_in_view(view: np.ndarray, way: Vec) -> bool:
    """`way` leads from a point to the sensor."""
    if not view[NEAREST] <= norm(way) <= view[FARTHEST]:
        return False
    x, y, z = rotated(view, scaled(way, -1.0), -1.0)
    if view[IS_CAMERA]:
        return abs(y) <= view[WIDE] * x and view[LOW] * x <= z <= view[HIGH] * x
    is_ahead = view[WIDE] >= math.pi or abs(math.atan2(y, x)) <= view[WIDE]
    return is_ahead and view[LOW] <= math.atan2(z, math.sqrt(x * x + y * y)) <= view[HIGH]


@exact_kernel(inline=True)
def _is_clear(heights: np.ndarray, size: float, top: float, point: Vec, way: Vec) -> bool:
    cells = math.sqrt(way[0] ** 2 + way[1] ** 2) / CELL
    for step in range(1, int(cells)):
        x, y, z = add(point, way, step / cells)
        if z > top and way[2] > 0:
            break
        if z + GRAZING < height_of(heights, size, x, y):
            return False
    return True
