"""Publishes the topics that belong to the whole instance and not to one robot."""

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose
from moonyard_interfaces import msg
from nav_msgs.msg import OccupancyGrid
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from moonyard.envs import EpisodeLoop
from moonyard.rendering.maps import shaded_map
from moonyard.robots import Robot
from moonyard.state import PropStates
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.world import World
from moonyard_ros.elevation_map import ROCK, fenced, slope_costs
from moonyard_ros.messages import fill, fill_pose, prop_messages
from moonyard_ros.standard_messages import LATCHED, occupancy_grid, ros
from moonyard_ros.topics.publishers import BURST, Publishers

TERRAIN_POINTS = 256
"""The number of points along each side of the cloud that shows the terrain in RViz."""


class InstanceTopics:
    def __init__(self, publishers: Publishers, robot: Robot) -> None:
        self._robot = robot
        self._clock = publishers.onboard(Clock, "clock", BURST)
        self._props = publishers.truth(msg.Props, "props")
        self._episode = publishers.truth(msg.Episode, "episode", LATCHED)
        self._hazard_map = publishers.truth(OccupancyGrid, "hazard_map", LATCHED)
        self._hazard_costs = publishers.truth(OccupancyGrid, "hazard_costs", LATCHED)
        self._terrain = publishers.truth(PointCloud2, "terrain", LATCHED)
        self.start = self.nanoseconds = 0
        """The clock's reading at the start of the episode and now, in nanoseconds."""
        self.episode = msg.Episode()

    @property
    def clock(self) -> float:
        """The clock's reading, in seconds."""
        return self.nanoseconds / 1e9

    def stamp(self, seconds: float) -> Time:
        """Return the stamp of a time since the start of the episode."""
        return ros.time(self.start + round(seconds * 1e9))

    def advance(self, seconds: float) -> None:
        """Advance the clock to a time since the start of the episode."""
        self.nanoseconds = self.start + round(seconds * 1e9)

    def restart(self, period: float) -> None:
        """Start an episode one control `period` later, so that no stamp belongs to two episodes."""
        self.start = self.nanoseconds = self.nanoseconds + round(period * 1e9)

    def show_clock(self) -> None:
        self._clock.offer(lambda: Clock(clock=ros.time(self.nanoseconds)))

    def begin(self, episode: EpisodeLoop, task: str, bundle: str) -> None:
        """Publish the latched topics of a new episode."""
        stamp = self.stamp(0)
        self.episode = msg.Episode(
            stamp=stamp,
            number=self.episode.number + 1,
            seed=episode.world.seed,
            bundle=bundle,
            task=task,
            instruction=next(iter(episode.robot_episodes.values())).task.instruction,
            robots=list(episode.robot_episodes),
            starts=[fill_pose(Pose(), body.pose) for body in episode.bodies],
            goals=[
                fill(Point(), robot_episode.task.goal)
                for robot_episode in episode.robot_episodes.values()
            ],
        )
        header = Header(stamp=stamp, frame_id="map")
        if self._robot.has("drive") and not self._hazard_map.is_withheld:
            hazards = HazardMap.survey(episode.world, self._robot)
            corner = hazards.x[0] - hazards.cell / 2, hazards.y[0] - hazards.cell / 2
            slopes = slope_costs(hazards.slope, hazards.slope_limit)
            self._hazard_map.publish(
                occupancy_grid(header, ROCK * hazards.occupied, hazards.cell, corner)
            )
            costs = fenced(np.where(hazards.too_tall, ROCK, slopes))
            self._hazard_costs.publish(occupancy_grid(header, costs, hazards.cell, corner))
        if episode.world.settings.terrain.surface and not self._terrain.is_withheld:
            self._terrain.publish(_terrain_cloud(header, episode.world))
        self._episode.publish(self.episode)

    def show_props(self, props: PropStates, stamp: Time) -> None:
        if props:
            number = self.episode.number
            self._props.offer(
                lambda: msg.Props(stamp=stamp, episode=number, props=prop_messages(props))
            )


def _terrain_cloud(header: Header, world: World) -> PointCloud2:
    axis = ((np.arange(TERRAIN_POINTS) + 0.5) / TERRAIN_POINTS - 0.5) * world.size
    x, y = np.meshgrid(axis, axis)
    colours = shaded_map(world, TERRAIN_POINTS)[::-1] @ np.array([1 << 16, 1 << 8, 1], np.uint32)
    points = np.dstack([x, y, world.height_at(x, y), np.zeros_like(x)]).astype(np.float32)
    points.view(np.uint32)[..., 3] = colours  # PCL packs RGB into the bits of a float.
    return ros.cloud(header, points.reshape(-1, 4), ("x", "y", "z", "rgb"))
