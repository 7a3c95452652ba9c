"""Converts between moonyard's types and ROS messages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from moonyard_interfaces.msg import Contact as ContactMessage
from moonyard_interfaces.msg import (
    PhysicsParameters,
    Power,
    PropState,
    RadioLinks,
    RobotAction,
    RobotCommand,
    RobotLoads,
    RobotState,
    Wheels,
)

from moonyard import state
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.errors import MoonyardError
from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.robots.parts import Part
from moonyard.state import Battery, BodyState, Command, Contact, PropStates, WheelStates
from moonyard.world import Scenario
from moonyard.world.settings import Settings
from moonyard.world.soil import Soil

PHYSICS_KEYS = {
    key.removeprefix("physics.").replace(".", "_"): key
    for key in Settings(soil=Soil()).conditions()
    if key not in ("physics.step", "sun.irradiance")
}
"""The scenario key of each field of PhysicsParameters."""
FIELDS = {"Twist": "twist", "Wrench": "thrust"}
"""The field of `RobotCommand` that holds each type of command."""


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
    if physics.loose_soil and "soil" in scenario.document.distributions():
        # A soil that is chosen as a whole also has keys that the message lacks.
        soil = scenario.resolve(physics.seed)[0].soil
        drawn = {"soil": soil.model_dump(exclude_defaults=True) if soil else {}, **drawn}
    return scenario.pinned(drawn, "randomizer")


def to_seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def to_nanoseconds(stamp: Time) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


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


def contact_messages(body: BodyState) -> list[ContactMessage]:
    messages = [ContactMessage(link=one.link, other=one.other) for one in body.contacts]
    for message, contact in zip(messages, body.contacts, strict=True):
        fill(message.position, contact.position)
        fill(message.force, contact.force)
    return messages


def wheels_message(wheels: WheelStates, stamp: Time | None = None) -> Wheels:
    values = {name: getattr(wheels, name).tolist() for name in WheelStates._fields[1:]}
    return Wheels(stamp=stamp or Time(), names=list(wheels.names), **values)


def power_message(body: BodyState, stamp: Time | None = None) -> Power:
    return Power(stamp=stamp or Time(), **body.battery._asdict())


def radio_message(body: BodyState, stamp: Time | None = None) -> RadioLinks:
    return RadioLinks(stamp=stamp or Time(), **body.radio._asdict())


def loads_message(body: BodyState) -> RobotLoads:
    return RobotLoads(
        joint_efforts=body.joint_efforts.tolist(),
        contacts=contact_messages(body),
        lights=body.lights,
        wheels=wheels_message(body.wheels),
        payload=body.payload,
        power=power_message(body),
        radio=radio_message(body),
    )


def to_body_state(message: RobotState, loads: RobotLoads) -> BodyState:
    values = np.array([*_motion(message), *message.joint_positions, *message.joint_velocities])
    extras = {name: getattr(message, name) for name in ("fuel", "collective", "holding")}
    contacts = tuple(
        Contact(one.link, one.other, np.array(xyz(one.position)), np.array(xyz(one.force)))
        for one in loads.contacts
    )
    efforts, own = np.array(loads.joint_efforts), loads.wheels
    wheels = WheelStates(tuple(own.names), *map(np.array, (own.sinkage, own.slip, own.torque)))
    extras |= {"wheels": wheels, "payload": loads.payload, "lights": loads.lights}
    extras["battery"] = Battery(*attrgetter(*Battery._fields)(loads.power))
    extras["radio"] = state.RadioLinks(loads.radio.earth, loads.radio.lander)
    return BodyState.from_fields(values, joint_efforts=efforts, contacts=contacts, **extras)


def prop_messages(props: PropStates) -> list[PropState]:
    states = [PropState(name=name) for name in props]
    for message, row in zip(states, props.array.tolist(), strict=True):
        fill_pose(message.pose, Pose(row[:3], row[3:7]))
        fill(message.twist.linear, row[7:10])
        fill(message.twist.angular, row[10:])
    return states


def to_prop_states(states: Sequence[PropState]) -> PropStates:
    rows = [_motion(one) for one in states]
    return PropStates([one.name for one in states], np.array(rows, float).reshape(-1, 13))


def _motion(message: RobotState | PropState) -> tuple[float, ...]:
    pose, twist = to_pose(message.pose), message.twist
    return (*pose.position, *pose.orientation, *xyz(twist.linear), *xyz(twist.angular))


def action_message(name: str, command: Command) -> RobotAction:
    motors, controls = (list(map(float, values)) for values in (command.motors, command.controls))
    message = RobotAction(name=name, controls=controls, motors=motors)
    fill(message.wrench.force, command.wrench[:3])
    fill(message.wrench.torque, command.wrench[3:])
    return message


def part_values(part: Part, message: Any) -> list[float]:
    """Return the values of a part's controls, from a Twist or a Wrench."""
    return [attrgetter(control.name)(message) for control in part.controls]


def to_action(message: RobotCommand, robot: Robot) -> RobotAction:
    """Convert a command, whose twist is for the first part that takes one, to an action."""
    parts: dict[str, list[float]] = {}
    fields = dict(FIELDS)
    for part in robot.spans:
        if field := fields.pop(part.message, None):
            parts[part.name] = part_values(part, getattr(message, field))
        elif part.name == "gripper":
            parts[part.name] = [message.grip]
    controls = list(map(float, robot.values(**parts)))
    return RobotAction(
        name=message.name, controls=controls, motors=message.motors, wrench=message.wrench
    )


def to_command(message: RobotAction, robot: Robot) -> Command:
    controls, motors = list(message.controls), list(message.motors)
    if not np.isfinite(controls).all():
        raise MoonyardError("a command must be finite, with no NaN.")
    if len(controls) not in (0, len(robot.controls)):
        raise MoonyardError(f"controls: should be {', '.join(robot.controls)}, or be empty.")
    if robot.has("gripper") and robot.gripper.fingers and len(motors) == len(robot.motors) + 1:
        # Both fingers may be given a speed, although the second only follows the first.
        del motors[list(robot.motors).index(robot.gripper.fingers.motor.name) + 1]
    wrench = (*xyz(message.wrench.force), *xyz(message.wrench.torque))
    return replace(
        robot.command(*controls) if controls else Command(), motors=motors, wrench=wrench
    )
