"""Publishes one robot's pose, joint states and task status."""

import math
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseStamped, PoseWithCovarianceStamped, Vector3Stamped
from moonyard_interfaces.msg import Contacts, Metrics, Observation, Power, RadioLinks, Zone, Zones
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Bool, Float64, Header, String
from tf2_msgs.msg import TFMessage

from moonyard import state
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.robots import Robot, parts
from moonyard.robots.description.urdf import write_urdf
from moonyard.robots.parts.power import PowerSystem
from moonyard.sensors.ros_messages import covariance
from moonyard.state import BodyState
from moonyard_ros.messages import (
    contact_messages,
    fill,
    fill_pose,
    power_message,
    radio_message,
    to_seconds,
)
from moonyard_ros.standard_messages import LATCHED, ros
from moonyard_ros.topics.publishers import LazyPublisher, Publishers
from moonyard_ros.topics.rover import RoverTopics
from moonyard_ros.topics.settings import TopicSettings

GOAL_PERIOD = 5.0
"""The simulated seconds after which the goal is stamped again. By default, tf remembers 10."""
FOOTPRINT = "base_footprint"


class RobotTopics:
    def __init__(
        self, publishers: Publishers, name: str, robot: Robot, settings: TopicSettings
    ) -> None:
        self._robot, self._base, self._settings = robot, robot.model.links[0].name, settings
        onboard, truth, self._is_privileged = (
            publishers.onboard,
            publishers.truth,
            publishers.privileged,
        )
        self._ground_truth = truth(Odometry, "ground_truth")
        self._wheels = RoverTopics(publishers, robot) if robot.is_mobile else None
        self._status_topics = list(_status_topics(publishers, robot))
        self._joint_states, self._tf = onboard(JointState, "joint_states"), onboard(TFMessage, "tf")
        self._contacts = truth(Contacts, "contacts")
        self._observation = truth(Observation, "observation")
        self._reward, self._outcome = truth(Float64, "reward"), truth(String, "outcome")
        self._terminated, self._truncated = truth(Bool, "terminated"), truth(Bool, "truncated")
        self._goal = onboard(PoseStamped, "goal", LATCHED)
        self._start = onboard(PoseWithCovarianceStamped, "initialpose", LATCHED)
        self._instruction = onboard(String, "instruction", LATCHED)
        self._zones, self._metrics = onboard(Zones, "zones", LATCHED), truth(Metrics, "metrics")
        self._sky = [onboard(Vector3Stamped, name) for name in ("sun_direction", "earth_direction")]
        self._last_goal: tuple[Any, float] = None, 0.0

        description = String(data=write_urdf(robot.model, name))
        onboard(String, "robot_description", LATCHED).publish(description)
        fixed = [
            ros.transform(Header(frame_id=joint.parent), joint.child, joint.origin)
            for joint in robot.model.joints
            if joint.kind == "fixed"
        ]
        if robot.is_mobile and all(link.name != FOOTPRINT for link in robot.model.links):
            below = state.Pose((0, 0, -robot.locomotion.ride_height))
            fixed.append(ros.transform(Header(frame_id=self._base), FOOTPRINT, below))
        onboard(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=fixed))

    def begin(self, robot_episode: RobotEpisode, stamp: Time) -> None:
        """Publish what the robot is told at the start of an episode."""
        start = PoseWithCovarianceStamped(header=Header(stamp=stamp, frame_id="map"))
        fill_pose(start.pose.pose, robot_episode.body.pose)
        start.pose.covariance = covariance([0] * 6)
        self._start.publish(start)
        self._instruction.publish(String(data=robot_episode.task.instruction))
        self._last_goal, zones = (None, 0.0), Zones(stamp=stamp)
        for name, (x, y, radius) in robot_episode.task.marked_zones.items():
            zones.zones.append(Zone(name=name, radius=float(radius)))
            fill(zones.zones[-1].centre, (x, y, robot_episode.task.world.height_at(x, y)))
        self._zones.publish(zones)

    def publish(self, robot_episode: RobotEpisode, stamp: Time) -> None:
        """Publish the robot's state. Call this after the reset and after every step."""

        def header(frame: str) -> Header:
            return Header(stamp=stamp, frame_id=frame)

        body, place, time = robot_episode.body, robot_episode.task.goal, to_seconds(stamp)
        if robot_episode.now.step and robot_episode.task.goal_moves and not self._is_privileged:
            place = self._last_goal[0]
        if place is not self._last_goal[0] or time > self._last_goal[1] + GOAL_PERIOD - 1e-6:
            goal, self._last_goal = PoseStamped(header=header("map")), (place, time)
            fill(goal.pose.position, place)
            self._goal.publish(goal)
        # A robot without wheel odometry has an `odom` frame that coincides with `map`.
        reckoned = self._wheels.publish(robot_episode, stamp) if self._wheels else body.pose
        joints, settings = self._robot.model.movable, self._settings

        def transforms() -> TFMessage:
            links = []
            if settings.publish_odom_frame and (self._wheels or self._is_privileged):
                links.append(ros.transform(header("odom"), self._base, reckoned))
            if settings.publish_map_frame and self._is_privileged:
                pose = body.pose
                if settings.planar_map_frame and self._wheels:
                    pose = state.Pose.from_angles((*pose.position[:2], 0), yaw=pose.heading)
                links.append(ros.transform(header("map"), "odom", pose @ reckoned.inverse()))
            for joint, position in zip(joints, body.joint_positions, strict=True):
                links.append(ros.transform(header(joint.parent), joint.child, joint.pose(position)))
            return TFMessage(transforms=links)

        self._tf.offer(transforms)
        self._ground_truth.offer(lambda: ros.ground_truth(header("map"), self._base, body))
        self._joint_states.offer(lambda: ros.joint_state(header(""), self._robot.joint_names, body))
        self._contacts.offer(lambda: Contacts(stamp=stamp, contacts=contact_messages(body)))
        for publisher, read in self._status_topics:
            publisher.offer(partial(read, body, header("map")))
        if robot_episode.task.world.settings.sky:
            for index, publisher in enumerate(self._sky):
                publisher.offer(partial(_direction, robot_episode, index, header("map")))
        self._observation.offer(lambda: _observation(robot_episode, stamp))
        self._metrics.offer(lambda: _metrics(robot_episode, stamp))
        self._reward.offer(lambda: Float64(data=robot_episode.reward))
        self._terminated.offer(lambda: Bool(data=robot_episode.terminated))
        self._truncated.offer(lambda: Bool(data=robot_episode.truncated))
        self._outcome.offer(lambda: String(data=robot_episode.outcome or ""))


def _observation(robot_episode: RobotEpisode, stamp: Time) -> Observation:
    state = robot_episode.observe()
    own = state[~robot_episode.task.column(robot_episode.robot, "privileged")]
    vectors = {"state": array("f", state.tobytes()), "visual_state": array("f", own.tobytes())}
    return Observation(stamp=stamp, step=robot_episode.now.step, **vectors)


def _metrics(robot_episode: RobotEpisode, stamp: Time) -> Metrics:
    metrics = robot_episode.task.episode_metrics()
    return Metrics(stamp=stamp, names=list(metrics), values=list(map(float, metrics.values())))


def _direction(robot_episode: RobotEpisode, index: int, header: Header) -> Vector3Stamped:
    now, message = robot_episode.now, Vector3Stamped(header=header)
    directions = robot_episode.task.world.sky.at(now.time, *now.body.pose.position[:2])
    fill(message.vector, directions[index] or ())
    return message


def _battery_state(system: PowerSystem, body: BodyState, header: Header) -> BatteryState:
    battery, capacity = body.battery, system.capacity / system.voltage
    power = battery.generated - battery.consumed
    if power < 0:
        status = BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
    elif battery.charge == 1:
        status, power = BatteryState.POWER_SUPPLY_STATUS_FULL, 0.0
    elif power:
        status = BatteryState.POWER_SUPPLY_STATUS_CHARGING
    else:
        status = BatteryState.POWER_SUPPLY_STATUS_NOT_CHARGING
    return BatteryState(
        header=Header(stamp=header.stamp),
        voltage=system.voltage,
        temperature=math.nan,
        current=power / system.voltage,
        charge=battery.charge * capacity,
        capacity=capacity,
        design_capacity=capacity,
        percentage=battery.charge,
        power_supply_status=status,
        power_supply_health=BatteryState.POWER_SUPPLY_HEALTH_GOOD,
        present=True,
    )


def _status_topics(
    publishers: Publishers, robot: Robot
) -> Iterator[tuple[LazyPublisher, Callable[[BodyState, Header], Any]]]:
    """Yield the publisher and the message builder of each topic that the robot's parts add."""
    onboard = publishers.onboard
    if robot.has("thrusters"):
        yield onboard(Float64, "fuel"), lambda body, _: Float64(data=body.fuel)
    if robot.has("rotor"):
        yield onboard(Float64, "collective"), lambda body, _: Float64(data=body.collective)
    if robot.has("bucket"):
        yield onboard(Float64, "payload"), lambda body, _: Float64(data=body.payload)
    if robot.has("power"):
        system = robot.part(parts.Power).system
        yield onboard(BatteryState, "battery_state"), partial(_battery_state, system)
        yield onboard(Power, "power"), lambda body, header: power_message(body, header.stamp)
    if robot.has("radio"):
        yield onboard(RadioLinks, "radio"), lambda body, header: radio_message(body, header.stamp)
    if robot.has("arm"):
        yield onboard(String, "holding"), lambda body, _: String(data=body.holding)
        yield (
            publishers.truth(PoseStamped, "ee_pose"),
            lambda body, header: PoseStamped(
                header=header, pose=fill_pose(Pose(), robot.arm.tool(body))
            ),
        )
