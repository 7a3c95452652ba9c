"""An expert that gets behind the crate and pushes. It is stateless, so it can label any state."""

import math
from typing import cast

import numpy as np

from moonyard.tasks.built_in.push.task import CRATE_SIDES, Push, relative
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.steering import driving

SPARE = 0.15
"""The margin that the robot keeps while driving around the crate, in metres."""
CONE = 0.7
"""The angle from directly behind the crate within which the robot keeps pushing, in radians."""


class PushExpert(Expert):
    def act(self) -> np.ndarray:
        task, pose = cast(Push, self.task), self.body.pose
        crate, goal = (complex(*relative(pose, p)) for p in (task.crate(self.now), task.goal))
        orbit = task.robot.radius + CRATE_SIDES[1] / math.sqrt(2) + SPARE
        return driving(task.robot, *pushing(crate, goal, orbit))


def pushing(crate: complex, goal: complex, orbit: float) -> tuple[float, float]:
    """Return the speed and turn commands. Positions are complex: ahead + i * left, in metres."""
    distance, bearing = abs(crate), float(np.angle(crate))
    astray = float(np.angle((goal - crate) / crate))
    """The angle around the crate between the robot and the ideal pushing position."""
    if distance < 0.75 * orbit and abs(bearing) < 0.45 and abs(astray) < CONE:
        turn = np.clip(1.5 * float(np.angle(goal - crate)), -0.4, 0.4) + 2.0 * bearing
        return 0.8, float(turn)
    tangent = (
        math.asin(orbit / distance) if distance > orbit else math.pi / 2 + 2 * (orbit - distance)
    )
    heading = math.remainder(bearing - float(np.clip(1.3 * astray, -tangent, tangent)), math.tau)
    speed = max(0.0, 1 - (heading / 0.9) ** 2)
    if abs(bearing) < 1.0:
        # A sharp turn close to the crate would sweep it aside, so the robot backs away as it turns.
        # The speed passes smoothly through zero, because wheels that keep reversing cannot steer.
        room = distance - 0.8 * orbit + max(0.0, 0.4 - abs(heading))
        speed = min(speed, max(-0.6, 5 * room))
    return speed, 1.5 * heading
