"""Converts between moonyard's types and ROS messages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from moonyard_interfaces.msg import PhysicsParameters, PropState, RobotCommand, RobotState

from moonyard.envs.episode import RobotEpisode
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.state import BodyState, Command, Pose, PropStates, Vector
from moonyard.world import Scenario
from moonyard.world.conditions import Soil
from moonyard.world.settings import Settings

PHYSICS_KEYS = {
    key.removeprefix("physics.").replace(".", "_"): key
    for key in Settings(soil=Soil()).conditions()
    if key not in ("physics.step", "sun.irradiance")
}
"""The scenario key of each field of PhysicsParameters."""
FIELDS = {
    "linear": "twist.",
    "angular": "twist.",
    "force": "thrust.",
    "torque": "thrust.",
    "grip": "",
}


def physics_message(seed: int, parameters: Mapping[str, Any]) -> PhysicsParameters:
    fields = {name: parameters[key] for name, key in PHYSICS_KEYS.items() if key in parameters}
    return PhysicsParameters(seed=seed, loose_soil="soil_cohesion" in fields, **fields)


def pinned(scenario: Scenario, physics: PhysicsParameters) -> Scenario:
    """Return the scenario with its ranges replaced by the values that the randomizer sampled."""
    drawn = {
        key: getattr(physics, name)
        for name, key in PHYSICS_KEYS.items()
        if physics.loose_soil or not key.startswith("soil.")
    }
    return scenario.pinned(drawn, "randomizer")


def to_seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def fill(message: Any, values: Vector) -> Any:
    """Set a message's x, y, z and, for a quaternion, w in place, to avoid building it twice."""
    for name, value in zip("xyzw", values, strict=False):
        setattr(message, name, float(value))
    return message


def xyz(message: Any) -> tuple[float, float, float]:
    return message.x, message.y, message.z


def fill_pose(message: geometry.Pose, pose: Pose) -> geometry.Pose:
    fill(message.position, pose.position)
    fill(message.orientation, pose.orientation)
    return message


def to_pose(message: geometry.Pose) -> Pose:
    return Pose(xyz(message.position), (*xyz(message.orientation), message.orientation.w))


def state_message(name: str, robot_episode: RobotEpisode) -> RobotState:
    body = robot_episode.body
    message = RobotState(
        name=name,
        joint_positions=body.joint_positions.tolist(),
        joint_velocities=body.joint_velocities.tolist(),
        fuel=body.fuel,
        collective=body.collective,
        holding=body.holding,
        observation=robot_episode.observe().tolist(),
        reward=robot_episode.reward,
        terminated=robot_episode.terminated,
        truncated=robot_episode.truncated,
        outcome=robot_episode.outcome or "",
    )
    fill_pose(message.pose, body.pose)
    fill(message.twist.linear, body.linear_velocity)
    fill(message.twist.angular, body.angular_velocity)
    return message


def to_body_state(message: RobotState) -> BodyState:
    values = np.array([*_motion(message), *message.joint_positions, *message.joint_velocities])
    extras = {name: getattr(message, name) for name in ("fuel", "collective", "holding")}
    return replace(BodyState.from_array(values), **extras)


def prop_messages(props: PropStates) -> list[PropState]:
    states = [PropState(name=name) for name in props]
    for message, row in zip(states, props.array.tolist(), strict=True):
        fill_pose(message.pose, Pose(row[:3], row[3:7]))
        fill(message.twist.linear, row[7:10])
        fill(message.twist.angular, row[10:])
    return states


def to_prop_states(states: Sequence[PropState]) -> PropStates:
    rows = [_motion(state) for state in states]
    return PropStates([state.name for state in states], np.array(rows, float).reshape(-1, 13))


def _motion(message: RobotState | PropState) -> tuple[float, ...]:
    pose, twist = to_pose(message.pose), message.twist
    return (*pose.position, *pose.orientation, *xyz(twist.linear), *xyz(twist.angular))


def command_message(name: str, command: Command, robot: Robot | None) -> RobotCommand:
    """Convert a command to a message. `robot` is needed only if the command has controls."""
    message = RobotCommand(name=name, motors=list(map(float, command.motors)))
    fill(message.wrench.force, command.wrench[:3])
    fill(message.wrench.torque, command.wrench[3:])
    for control, value in zip(robot.controls if robot else (), command.controls, strict=False):
        part, _, field = _path(control).rpartition(".")
        setattr(attrgetter(part)(message) if part else message, field, float(value))
    return message


def to_controls(message: RobotCommand, robot: Robot) -> list[float]:
    return [attrgetter(_path(control))(message) for control in robot.controls]


def to_command(message: RobotCommand, robot: Robot) -> Command:
    controls = to_controls(message, robot)
    if not np.isfinite(controls).all():
        raise MoonyardError("a command must be finite, with no NaN.")
    command = robot.command(*controls)
    wrench = (*xyz(message.wrench.force), *xyz(message.wrench.torque))
    return replace(command, motors=list(message.motors) or command.motors, wrench=wrench)


def _path(control: str) -> str:
    """Return the dotted path of the `RobotCommand` field that holds a control."""
    part = control.partition(".")[0]
    return FIELDS[part] + control
