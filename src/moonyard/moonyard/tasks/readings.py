"""The segments of an observation vector, and those that several tasks have in common."""

from typing import NamedTuple

import numpy as np

from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.state import BodyState, Moment


class Reading(NamedTuple):
    """A named segment of the observation vector.

    Attributes:
        name: The segment's name.
        size: The number of values in it.
        deviation: The typical noise on each value, in that value's units. The scenario's
            `sensing` section scales it.
        privileged: Whether it is left out when `observations="visual"`. Set it for readings of the
            robot's surroundings, which camera images replace.
    """

    name: str
    size: int
    deviation: float
    privileged: bool = False


@compiled
def bounded(values: np.ndarray, error: np.ndarray | None, bound: float) -> np.ndarray:
    """Add noise, clip and convert to float32. This is compiled because it runs at every step."""
    if error is not None:
        values = values + error
    return np.minimum(np.maximum(values, -bound), bound).astype(np.float32)


MOTION = (
    Reading("linear_velocity", 3, 0.01),
    Reading("angular_velocity", 3, 0.01),
    Reading("up", 3, 0.005),
)


def motion(body: BodyState) -> tuple[np.ndarray, ...]:
    """Return the values of the MOTION readings, in the robot's base frame."""
    axes = body.pose.rotation
    return body.linear_velocity.dot(axes), body.angular_velocity.dot(axes), axes[2]


def seen_from(frame: Pose, pose: Pose) -> np.ndarray:
    """Return a pose's position, x axis and z axis in another frame, as an array (9,)."""
    local = frame.inverse() @ pose
    (xx, _, zx), (xy, _, zy), (xz, _, zz) = local.rotation.tolist()
    return np.array((*local.position.tolist(), xx, xy, xz, zx, zy, zz))


def progress_readings(robot: Robot) -> tuple[Reading, ...]:
    """Return the readings of what an agent itself knows: its last action, and the time left."""
    return Reading("last_action", len(robot.controls), 0.0), Reading("time_left", 1, 0.0)


def progress(robot: Robot, latest: Moment, time_limit: float) -> list[float]:
    """Return the values of `progress_readings`. The time left is a fraction of the limit."""
    controls = latest.command.controls
    action = robot.action(controls).tolist() if len(controls) else [0.0] * len(robot.controls)
    return [*action, 1 - latest.time / time_limit]
