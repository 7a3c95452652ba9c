"""Publishes the maps of the ground. In a streamed world, the fine ones follow the first robot."""

import math

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from moonyard.envs import EpisodeLoop
from moonyard.rendering.maps import shaded_map
from moonyard.robots import Robot
from moonyard.tasks.ground.coarse_map import CoarseMap
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.world.world import Region
from moonyard_ros.elevation_map import ROCK, fenced, slope_costs
from moonyard_ros.standard_messages import LATCHED, occupancy_grid, ros
from moonyard_ros.topics.publishers import LazyPublisher, Publishers

TERRAIN_POINTS = 256
"""The number of points along each side of the cloud that shows the terrain in RViz."""
WINDOW, STRIDE = 64.0, 8.0
"""The width of a moving map, and the distance from its middle at which the robot moves it, in m."""


class MapTopics:
    def __init__(self, publishers: Publishers, robot: Robot) -> None:
        self._robot = robot
        self._hazard_map = publishers.truth(OccupancyGrid, "hazard_map", LATCHED)
        self._hazard_costs = publishers.truth(OccupancyGrid, "hazard_costs", LATCHED)
        self._terrain = publishers.truth(PointCloud2, "terrain", LATCHED)
        self._coarse_costs = publishers.onboard(OccupancyGrid, "coarse_costs", LATCHED)
        self._coarse_heights = publishers.onboard(PointCloud2, "coarse_heights", LATCHED)
        self._coarse_sunlight = publishers.onboard(OccupancyGrid, "coarse_sunlight", LATCHED)

    def begin(self, episode: EpisodeLoop, stamp: Time) -> None:
        self._world, self._first = episode.world, next(iter(episode.robot_episodes.values()))
        self._window: list[float] | None = None
        self._region: tuple[float, float] | None = None
        self._sunlight: np.ndarray | None = None
        self._coarse: CoarseMap | None = None
        self.publish(stamp)

    def publish(self, stamp: Time) -> None:
        """Publish the maps that the robot has not been sent yet, or has driven out of."""
        world, task, now = self._world, self._first.task, self._first.now
        header, here = Header(stamp=stamp, frame_id="map"), list(now.body.pose.position[:2])
        if self._robot.is_mobile:
            if self._window is None or (world.tiles and math.dist(here, self._window) > STRIDE):
                self._window = here
                self._publish_hazards(header)
            if given := task.coarse_maps(now):
                coarse, sunlight = given
                self._publish_coarse(header, coarse)
                if sunlight is not self._sunlight:
                    self._sunlight = sunlight
                    _send(self._coarse_sunlight, header, (100 * sunlight).round(), coarse.hazards)
            elif world.tiles and not (self._coarse and self._coarse.covers(*here)):
                self._publish_coarse(header, CoarseMap(world, self._robot, here))
        if world.settings.terrain.surface and not self._terrain.is_withheld:
            side = world.tiles.side if world.tiles else math.inf
            if self._region is None or math.dist(here, self._region) > side:
                region = world.region(*here)
                self._region = region.x, region.y
                self._terrain.publish(_terrain_cloud(header, region))

    def _publish_hazards(self, header: Header) -> None:
        if self._hazard_map.is_withheld:
            return
        world, robot = self._world, self._robot
        if world.tiles:  # Every window has its cells on the same lattice.
            cell = robot.locomotion.limits.cell
            centre = cell * np.round(np.divide(self._window or 0, cell))
            hazards = HazardMap.survey(
                world, robot, centre, 2 * cell * min(round(WINDOW / cell / 2), 512)
            )
        else:
            hazards = HazardMap.survey(world, robot)
        costs = np.where(hazards.too_tall, ROCK, slope_costs(hazards.slope, hazards.slope_limit))
        _send(self._hazard_map, header, ROCK * hazards.occupied, hazards)
        _send(self._hazard_costs, header, costs if world.tiles else fenced(costs), hazards)

    def _publish_coarse(self, header: Header, coarse: CoarseMap) -> None:
        if coarse is not self._coarse:
            self._coarse, hazards = coarse, coarse.hazards
            costs = slope_costs(hazards.slope, hazards.slope_limit)
            _send(self._coarse_costs, header, np.where(hazards.occupied, ROCK, costs), hazards)
            points = np.dstack([*np.meshgrid(coarse.x, coarse.y), coarse.heights])
            self._coarse_heights.publish(
                ros.cloud(header, points.reshape(-1, 3).astype(np.float32))
            )


def _send(publisher: LazyPublisher, header: Header, cells: np.ndarray, grid: HazardMap) -> None:
    corner = grid.x[0] - grid.cell / 2, grid.y[0] - grid.cell / 2
    publisher.publish(occupancy_grid(header, cells, grid.cell, corner))


def _terrain_cloud(header: Header, region: Region) -> PointCloud2:
    world = region.world
    axis = ((np.arange(TERRAIN_POINTS) + 0.5) / TERRAIN_POINTS - 0.5) * world.size
    x, y = np.meshgrid(axis, axis)
    colours = shaded_map(world, TERRAIN_POINTS)[::-1] @ np.array([1 << 16, 1 << 8, 1], np.uint32)
    points = np.dstack([x + region.x, y + region.y, world.height_at(x, y), np.zeros_like(x)])
    points = points.astype(np.float32)
    points.view(np.uint32)[..., 3] = colours  # PCL packs RGB into the bits of a float.
    return ros.cloud(header, points.reshape(-1, 4), ("x", "y", "z", "rgb"))
