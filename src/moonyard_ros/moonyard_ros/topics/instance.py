"""Publishes the topics that belong to the whole instance and not to one robot."""

import array
import time

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, Pose
from moonyard_interfaces import msg
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from moonyard.envs import EpisodeLoop
from moonyard.rendering.maps import shaded_map
from moonyard.robots import Robot
from moonyard.state import PropStates
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.world import World
from moonyard_ros.messages import fill, fill_pose, prop_messages
from moonyard_ros.standard_messages import LATCHED, ros
from moonyard_ros.topics.lazy_publisher import BURST, LazyPublisher

TERRAIN_POINTS = 256
"""The number of points along each side of the cloud that shows the terrain in RViz."""
SLOW = 0.9
"""The real-time factor below which the diagnostics warn, when running in real time."""


class InstanceTopics:
    def __init__(self, node: Node, robot: Robot) -> None:
        self._name, self._robot = node.get_fully_qualified_name(), robot
        self._clock = LazyPublisher(node, Clock, "clock", BURST)
        self._diagnostics = LazyPublisher(node, DiagnosticArray, "/diagnostics")
        self._props = LazyPublisher(node, msg.Props, "props")
        self._episode = node.create_publisher(msg.Episode, "episode", LATCHED)
        self._hazard_map = node.create_publisher(OccupancyGrid, "hazard_map", LATCHED)
        self._terrain = node.create_publisher(PointCloud2, "terrain", LATCHED)
        self._start = self._now = 0
        """The clock's reading at the start of the episode and now, in nanoseconds."""
        self._last_report = time.monotonic(), 0
        self.episode = msg.Episode()

    @property
    def clock(self) -> float:
        """The clock's reading, in seconds."""
        return self._now / 1e9

    def stamp(self, seconds: float) -> Time:
        """Return the stamp of a time since the start of the episode."""
        return ros.time(self._start + round(seconds * 1e9))

    def tick(self, seconds: float) -> Time:
        """Advance the clock to a time since the start of the episode, and return its stamp."""
        self._now, stamp = self._start + round(seconds * 1e9), self.stamp(seconds)
        self._clock.offer(lambda: Clock(clock=stamp))
        return stamp

    def restart(self, period: float) -> Time:
        """Start an episode one control `period` later, so that no stamp belongs to two episodes."""
        self._start = self._now + round(period * 1e9)
        return self.tick(0)

    def begin(self, episode: EpisodeLoop, task: str, bundle: str, stamp: Time) -> None:
        """Publish the latched topics of a new episode."""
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
        if self._robot.has("drive"):
            self._hazard_map.publish(
                _occupancy(header, HazardMap.survey(episode.world, self._robot))
            )
        if episode.world.settings.terrain.surface:
            self._terrain.publish(_terrain_cloud(header, episode.world))
        self._episode.publish(self.episode)

    def show_props(self, props: PropStates, stamp: Time) -> None:
        if props:
            number = self.episode.number
            self._props.offer(
                lambda: msg.Props(stamp=stamp, episode=number, props=prop_messages(props))
            )

    def report(self, realtime: bool, failure: str) -> None:
        """Publish the real-time factor since the last report, or why the simulation has stopped."""
        (then, before), now = self._last_report, time.monotonic()
        self._last_report = now, self._now
        factor = (self._now - before) / 1e9 / (now - then)
        slow = realtime and factor < SLOW
        values = {
            "real_time_factor": f"{factor:.3f}",
            "episode": self.episode.number,
            "seed": self.episode.seed,
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if slow else DiagnosticStatus.OK,
            name=self._name,
            message="slower than real time" if slow else "real time" if realtime else "not paced",
            hardware_id="gazebo",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        if failure:
            status.level, status.message = DiagnosticStatus.ERROR, failure
        header = Header(stamp=ros.time(self._now))
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))


def _occupancy(header: Header, hazards: HazardMap) -> OccupancyGrid:
    cells = (100 * hazards.occupied).astype(np.int8)
    grid = OccupancyGrid(header=header, data=array.array("b", cells.tobytes()))
    grid.info.map_load_time, grid.info.resolution = header.stamp, hazards.cell
    grid.info.height, grid.info.width = cells.shape
    fill(
        grid.info.origin.position,
        (hazards.x[0] - hazards.cell / 2, hazards.y[0] - hazards.cell / 2),
    )
    return grid


def _terrain_cloud(header: Header, world: World) -> PointCloud2:
    axis = ((np.arange(TERRAIN_POINTS) + 0.5) / TERRAIN_POINTS - 0.5) * world.size
    x, y = np.meshgrid(axis, axis)
    colours = shaded_map(world, TERRAIN_POINTS)[::-1] @ np.array([1 << 16, 1 << 8, 1], np.uint32)
    points = np.dstack([x, y, world.height_at(x, y), np.zeros_like(x)]).astype(np.float32)
    points.view(np.uint32)[..., 3] = colours  # PCL packs RGB into the bits of a float.
    return ros.cloud(header, points.reshape(-1, 4), ("x", "y", "z", "rgb"))
