"""Motors, end stops and couplings in Gazebo. This module runs in the child process.

dartsim has no mimic joints, and its motors never leave an end stop that they have reached. Both are
therefore built here, from commands that are renewed before every physics update.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from moonyard.engines.gazebo import components
from moonyard.engines.gazebo.body_info import Coupling
from moonyard.engines.gazebo.messages import decode_effort
from moonyard.engines.gazebo.server import gzmath
from moonyard.robots.model import Joint

AT_STOP = 1e-4
"""The distance from an end stop within which a joint is on it, in rad or m."""
CORRECTION = 0.5
"""The fraction of a follower's position error that one physics update removes."""
SMOOTHING = 0.2
"""The weight of each update in the running mean of the load that followers put on a motor."""
SPARE_EFFORT = 3.0
"""The effort limit of a follower, as a multiple of what its leader can transmit to it."""


class JointHandle:
    """One movable joint."""

    def __init__(self, ecm: Any, entity: Any, joint: Joint, position: float) -> None:
        self.entity, self.joint, self._start = entity, joint, [position]
        self._bounds: tuple[float, float] | None = None
        entity.enable_position_check(ecm, True)
        entity.enable_velocity_check(ecm, True)
        if position:
            entity.reset_position(ecm, [position])

    def position(self, ecm: Any) -> float:
        return float((self.entity.position(ecm) or self._start)[0])  # unknown before an update

    def velocity(self, ecm: Any) -> float:
        return float(sum(self.entity.velocity(ecm) or ()))

    def effort(self, ecm: Any) -> float:
        wrench = components.joint_wrench(ecm, self.entity)
        return decode_effort(wrench, self.joint.axis, self.joint.kind == "prismatic")

    def drive(self, ecm: Any, speed: float, least: float, most: float) -> None:
        """Hold a speed for one update, with an effort from `least` to `most`."""
        if (least, most) != self._bounds:
            self._bounds = least, most
            self.entity.set_effort_limits(ecm, [gzmath.Vector2d(least, most)])
        self.entity.set_velocity(ecm, [speed])


class Motor:
    """A driven joint, with its end stops and the joints that mimic it."""

    def __init__(self, joint: JointHandle, followers: Sequence[JointHandle], step: float) -> None:
        self._joint, self.followers, self._step = joint, followers, step
        self._is_simple = not (followers or any(map(math.isfinite, joint.joint.limits)))
        self._load = 0.0
        """The part of the motor's effort that goes to its followers."""

    def apply(self, ecm: Any, speed: float, effort: float) -> None:
        if self._is_simple:
            return self._joint.drive(ecm, speed, -effort, effort)
        position, velocity = self._joint.position(ecm), self._joint.velocity(ecm)
        least, most = -effort, effort
        if self.followers:
            self._lead(ecm, position, velocity)
            if abs(self._load) > effort and self._load * speed > 0:  # a follower is blocked
                speed *= max(1 - abs(self._load) / max(effort, 1e-9), -1)
            else:
                least, most = min(least - self._load, 0), max(most - self._load, 0)
        low, high = self._joint.joint.limits
        ahead, step = position + 2 * velocity * self._step, self._step
        # A stop pushes one way with any effort. It lets go when the motor pulls the other way.
        if min(position, ahead) < low + AT_STOP and (speed <= 0 or position < low - AT_STOP):
            stop = (low - position) / step * (CORRECTION if position < low else 1)
            least, most = least if speed <= 0 else 0, math.inf
            speed = max(speed, stop) if speed <= 0 else stop
        elif max(position, ahead) > high - AT_STOP and (speed >= 0 or position > high + AT_STOP):
            stop = (high - position) / step * (CORRECTION if position > high else 1)
            least, most = -math.inf, most if speed >= 0 else 0
            speed = min(speed, stop) if speed >= 0 else stop
        return self._joint.drive(ecm, speed, least, most)

    def _lead(self, ecm: Any, position: float, velocity: float) -> None:
        """Drive each follower after the motor, and update the load that they put on it."""
        load = 0.0
        for follower in self.followers:
            assert follower.joint.mimic
            _, multiplier, offset = follower.joint.mimic
            error = multiplier * position + offset - follower.position(ecm)
            effort = SPARE_EFFORT * self._joint.joint.effort / max(min(abs(multiplier), 1), 0.01)
            speed = multiplier * velocity + CORRECTION * error / self._step
            follower.drive(ecm, speed, -effort, effort)
            load += multiplier * follower.effort(ecm)
        self._load += SMOOTHING * (load - self._load)


class Spring:
    """A coupling between undriven joints."""

    def __init__(self, coupling: Coupling, joints: Mapping[str, JointHandle], step: float) -> None:
        self._coupling, self._step = coupling, step
        self._terms = [(joints[name], weight) for name, weight in coupling.weights.items()]
        self.accumulated = 0.0

    def add_efforts(self, ecm: Any, efforts: dict[JointHandle, float]) -> None:
        _, offset, stiffness, damping, integral = self._coupling
        error = sum(weight * joint.position(ecm) for joint, weight in self._terms) - offset
        rate = sum(weight * joint.velocity(ecm) for joint, weight in self._terms)
        self.accumulated += error * self._step
        tension = stiffness * error + damping * rate + integral * self.accumulated
        for joint, weight in self._terms:
            efforts[joint] = efforts.get(joint, 0.0) - weight * tension
